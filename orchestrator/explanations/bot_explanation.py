"""Why a bot loses, over a run."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

import pandas as pd

from orchestrator.errors import ArenaError
from orchestrator.explanations.causes import Cause, Measured, measure_sides, weigh
from orchestrator.replay.review import HasReviews
from orchestrator.report.sections import Section, Sections
from orchestrator.report.wording import Sheet, clock, percent
from orchestrator.store.subsets import to_rate
from orchestrator.text import counted, did_you_mean

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from orchestrator.store.stored_run import StoredRun

MAX_LOSSES, MAX_WINS = 1000, 200  # that are replayed for one bot
GLANCE, MAX_GLANCED = 24, 150  # the games that the report replays for each bot, and in all


class BotExplanation(Sections):
    """`causes` are the faults that stand out, weightiest first, and `others` are the rest."""

    def __init__(self, run: StoredRun, bot: str, games: Sequence[Measured]) -> None:
        self.run, self.bot = run, bot
        self.games = sum(game.score < 1 for game in games)
        faults = weigh(games)
        self.causes = [cause for cause in faults if cause.is_named]
        self.others = [cause for cause in faults if not cause.is_named]

    @property
    def headline(self) -> str:
        if not self.games:
            return f"{self.bot} won every game, so there is nothing to explain."
        games = f"{counted(self.games, 'game')} that {self.bot} did not win"
        if self.causes:
            stand = "these stand out, weightiest first" if self.causes[1:] else "this stands out"
            return f"In {games}, {stand}."
        nearest = self.others[0]
        if nearest.size > nearest.limit:
            return (
                f"In {games}, no cause is certain, "
                f"but more seeds may confirm {nearest.cause}: {nearest.text}."
            )
        return (
            f"In {games}, no fault stands out from sound play. "
            f"The nearest is {nearest.cause}: {nearest.text}."
        )

    @property
    def command(self) -> str:
        return shlex.join(["orchestrate", "explain", str(self.run.path), f"--bot={self.bot}"])

    def sentence(self, cause: Cause) -> str:
        follows = f" It may follow from {cause.follows}." if cause.follows else ""
        return (
            f"{cause.cause}: {cause.text} ({_interval(cause)}).{follows} "
            f"Game {cause.game_id} shows it at {clock(cause.tick * self.run.game.tick_seconds)} "
            f"(tick {cause.tick})."
        )

    def summary(self) -> dict[str, object]:
        return {
            "bot": self.bot,
            "games": self.games,
            "causes": [asdict(cause) for cause in self.causes],
            "others": [asdict(cause) for cause in self.others],
            "sentences": self.sentences,
        }

    @property
    def sentences(self) -> list[str]:
        return [self.headline, *map(self.sentence, self.causes)]

    def sections(self) -> Iterator[Section]:
        command = ""
        if faults := self.causes + self.others:
            title = f"Each fault in the games that {self.bot} did not win"
            yield Section(title, _sheet(self.causes, self.others), figures=("faults",))
            command = shlex.join(["orchestrate", "explain", str(self.run.path), faults[0].game_id])
        yield Section(f"Why {self.bot} loses", sentences=tuple(self.sentences), command=command)

    def figures(self) -> Iterator[tuple[str, Figure]]:
        from orchestrator.explanations.figures import faults

        if self.games:
            yield "faults", faults(self.bot, self.causes + self.others)


def explain_bot(run: StoredRun, bot: str, variant: str | None = None) -> BotExplanation:
    columns = ["game_id", "bot_a", "bot_b", "score_a", "conditions", "map", "seed"]
    games = to_rate(run.game_columns(columns).to_pandas(), run.manifest.study, run.path, variant)
    bots = {*games["bot_a"].unique(), *games["bot_b"].unique()}
    games = games[(games["bot_a"] == bot) | (games["bot_b"] == bot)]
    seats = ((0, games["bot_a"], games["score_a"]), (1, games["bot_b"], 1 - games["score_a"]))
    sides = pd.concat(games.assign(side=side, bot=bots, score=score) for side, bots, score in seats)
    # An id is a hash, so the lowest ids are a fair sample.
    sides = sides[sides["bot"] == bot].sort_values("game_id")
    if sides.empty:
        raise ArenaError(f"{bot!r} played no game in {run.path}. {did_you_mean(bot, bots)}")
    if sides["conditions"].nunique() > 1:
        raise ArenaError(f"The games of {bot} had different conditions, so they cannot be pooled.")
    won = sides["score"] == 1
    return _explain(run, pd.concat([sides[~won][:MAX_LOSSES], sides[won][:MAX_WINS]]))[bot]


def glance_at_bots(run: StoredRun, sample: pd.DataFrame) -> dict[str, BotExplanation]:
    """For the report, from a few of the games in `summaries.Games.sample` that each did not win."""
    lost = sample[sample["score"] < 1].sort_values("game_id")
    if lost.empty or not isinstance(run.game, HasReviews):
        return {}
    each = min(GLANCE, MAX_GLANCED // lost["bot"].nunique())
    try:
        return _explain(run, lost.groupby("bot").head(each))
    except ArenaError:  # a run that no longer replays still gets the rest of its report
        return {}


def _explain(run: StoredRun, sides: pd.DataFrame) -> dict[str, BotExplanation]:
    measured = measure_sides(run, set(zip(sides["game_id"], sides["side"], strict=True)))
    return {bot: BotExplanation(run, bot, games) for bot, games in measured.items()}


def _interval(cause: Cause) -> str:
    if cause.low is None or cause.high is None:
        return "not measured"
    return f"{percent(cause.low)} to {percent(cause.high)}"


def _sheet(causes: list[Cause], others: list[Cause]) -> Sheet:
    def row(number: str, cause: Cause) -> list[str]:
        shares = cause.limit, cause.in_wins, cause.in_opponents
        context = ("·" if share is None else percent(share) for share in shares)
        return [number, cause.cause, percent(cause.size), _interval(cause), *context]

    named = [row(str(number), cause) for number, cause in enumerate(causes, 1)]
    header = ["#", "Fault", "Size", "95% interval", "Sound up to", "In its wins", "Its opponents"]
    return Sheet(header, list(filter(None, [named, [row("", cause) for cause in others]])))
