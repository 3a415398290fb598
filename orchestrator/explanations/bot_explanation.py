"""Why a bot loses, over a run."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from operator import attrgetter
from statistics import median_low
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from orchestrator.errors import ArenaError
from orchestrator.explanations import sheets
from orchestrator.explanations.causes import Cause, weigh
from orchestrator.explanations.listing import sides_of
from orchestrator.explanations.losses import (
    Accounts,
    DecidingBattles,
    MeanAccount,
    accounts_by,
    deciding_battles,
    mean_accounts,
)
from orchestrator.explanations.measuring import Measured, measure_sides
from orchestrator.replay.review import HasReviews
from orchestrator.report.sections import Section, Sections
from orchestrator.store.subsets import to_rate
from orchestrator.text import clock, counted, joined

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from orchestrator.store.stored_run import StoredRun

MAX_LOSSES, MAX_WINS = 1000, 200  # that are replayed for one bot; draws count as losses here
GLANCE, MAX_GLANCED = 24, 150  # the games that the report replays for each bot, and in all


class Point(NamedTuple):
    """A finding, with the moment that shows it."""

    text: str
    game_id: str
    tick: int


class BotExplanation(Sections):
    """`causes` are the faults that stand out, weightiest first, and `others` are the rest."""

    def __init__(self, run: StoredRun, bot: str, games: Sequence[Measured], not_won: int) -> None:
        """`games` may be a sample. `not_won` is the number of its losses and draws in the run."""
        self.run, self.bot, self.not_won = run, bot, not_won
        self._lost = [game for game in games if game.score == 0]
        self._drawn = [game for game in games if game.score == 0.5]
        self.games = len(self._lost) + len(self._drawn)
        self._mean = mean_accounts(self._lost)
        self.accounts, self.force = self._mean.accounts, self._mean.force
        self.deciding_battles = deciding_battles(self._lost)
        faults = weigh(games)
        self.causes = [cause for cause in faults if cause.is_named]
        self.others = [cause for cause in faults if not cause.is_named]
        # Too few games may leave nothing certain, as when a bot forfeits both games of one seed.
        likely = [self._cause(cause) for cause in self.others if cause.size > cause.limit]
        self.points = [*self._losses(), *self._draws()] or likely

    @property
    def headline(self) -> str:
        if not self.games:
            return f"{self.bot} won every game, so there is nothing to explain."
        numbers = {"lost": len(self._lost), "drew": len(self._drawn)}
        results = joined([f"{verb} {number:,}" for verb, number in numbers.items() if number])
        games = f"{counted(self.not_won, 'game')} that {self.bot} did not win"
        if self.games < self.not_won:
            return f"In a sample of {self.games:,} of the {games}, it {results}."
        return f"{self.bot} {results} of its games."

    @property
    def command(self) -> str:
        return self._command(f"--bot={self.bot}")

    @property
    def sentences(self) -> list[str]:
        return [self.headline, *map(self.sentence, self.points)]

    def sentence(self, point: Point) -> str:
        moment = f"{self._clock(point.tick)} (tick {point.tick})"
        return f"{point.text} Game {point.game_id} shows it at {moment}."

    def summary(self) -> dict[str, object]:
        battles, groups = self.deciding_battles, {}
        for name in ("opponent", "map"):
            groups[f"by_{name}"] = {key: asdict(mean) for key, mean in self._by(name).items()}
        return {
            "bot": self.bot,
            "games": self.games,
            "not_won": self.not_won,
            "losses": len(self._lost),
            "draws": len(self._drawn),
            "idle_draws": sum(game.idle[0] > 0 for game in self._drawn),
            "force": self.force,
            "accounts": [asdict(account) for account in self.accounts],
            **groups,
            "deciding_battles": battles and asdict(battles),
            "causes": [asdict(cause) for cause in self.causes],
            "others": [asdict(cause) for cause in self.others],
            "sentences": self.sentences,
        }

    def sections(self) -> Iterator[Section]:
        if self.accounts:
            title = f"Why {self.bot} had the force that it had when it lost (- is against it)"
            yield Section(title, sheets.mean_accounts(self._mean), figures=("accounts",))
            for name in ("opponent", "map"):
                if len(groups := self._by(name)) > 1:
                    yield Section(f"The same by {name}", sheets.grouped(name, groups, self._mean))
        for result, plural in (("loss", "losses"), ("draw", "draws")):
            if faults := [cause for cause in self.causes + self.others if cause.result == result]:
                yield Section(f"Each fault in its {plural}", sheets.faults(faults))
        command = self._command(self.points[0].game_id) if self.points else ""
        yield Section(f"Why {self.bot} loses", sentences=tuple(self.sentences), command=command)

    def figures(self) -> Iterator[tuple[str, Figure]]:
        from orchestrator.explanations.figures import accounts

        if self.accounts:
            yield "accounts", accounts(self.bot, self.accounts)

    def _command(self, argument: str) -> str:
        return shlex.join(["orchestrate", "explain", str(self.run.path), argument])

    def _by(self, name: str) -> Mapping[str, Accounts]:
        return accounts_by(self._lost, attrgetter(name))

    def _losses(self) -> Iterator[Point]:
        """The accounts that are worst, most often worst, or certain, each with its faults."""
        causes = [cause for cause in self.causes if cause.result == "loss"]
        against = [account for account in self.accounts if account.amount < 0]
        usual = max(against, key=lambda account: account.worst_in, default=None)
        named = [a for a in against if a in (against[0], usual) or (a.high or 0) < 0]
        yield from (self._cause(cause) for cause in causes if not cause.account)
        for account in named:
            yield self._account(account)
            yield from (self._cause(cause) for cause in causes if cause.account == account.account)
        if self.deciding_battles:
            yield self._battles(self.deciding_battles)
        told = {None, *(account.account for account in named)}
        yield from (self._cause(cause) for cause in causes if cause.account not in told)

    def _draws(self) -> Iterator[Point]:
        if idle := [game for game in self._drawn if game.idle[0]]:
            usual = median_low(game.idle[0] for game in idle)
            shown = next(game for game in idle if game.idle[0] == usual)
            draws = counted(len(self._drawn), "draw")
            yield Point(
                f"It stood idle at the end of {len(idle):,} of {draws}, "
                f"typically for {self._clock(usual)} and with {shown.holding}. "
                f"The enemy stood idle in {sum(game.idle[1] > 0 for game in self._drawn):,}.",
                shown.game_id,
                shown.ticks - usual,
            )
        yield from (self._cause(cause) for cause in self.causes if cause.result == "draw")

    def _account(self, account: MeanAccount) -> Point:
        assert isinstance(self.run.game, HasReviews)
        meaning = self.run.game.accounts[account.account].format(f"{-account.amount:,.0f}")
        text = f"{account.account}: on average, when it lost, {meaning}"
        if account.low is not None and account.high is not None:
            text += f" (95% interval {-account.high:z,.0f} to {-account.low:z,.0f})"
        text += f". That was the worst account in {account.worst_in:,} of its losses"
        if account.reason:
            text += f", and in {account.reason_in:,} it was {account.reason}"
        return Point(f"{text}.", account.game_id, account.tick)

    def _battles(self, battles: DecidingBattles) -> Point:
        first, middle, last = map(self._clock, battles.ticks)
        spread = f" (half of them from {first} to {last})" * (first != last)
        text = f"In {battles.games:,} of its losses, the deciding moment typically came at {middle}"
        unit = next(game.story.unit for game in self._lost if game.story)
        lost, destroyed = battles.cost
        if battles.force:
            places = joined([f"{number:,} {place}" for place, number in battles.places.items()])
            own, enemy = battles.force
            text += (
                f"{spread}: {places}. On average it had {own:,.0f} {unit} of force there against "
                f"{enemy:,.0f}, and lost {lost:,.0f} where the enemy lost {destroyed:,.0f}."
            )
        else:
            text += f"{spread}. On average, its lead then fell by {lost - destroyed:,.1f} {unit}."
        return Point(text, battles.game_id, battles.ticks[1])

    def _cause(self, cause: Cause) -> Point:
        where = " in its draws" * (cause.result == "draw")
        follows = f" It may follow from {cause.follows}." if cause.follows else ""
        text = f"{cause.cause}: {cause.text} ({sheets.interval(cause)}){where}.{follows}"
        return Point(text, cause.game_id, cause.tick)

    def _clock(self, tick: int) -> str:
        return clock(tick * self.run.game.tick_seconds)


def explain_bot(
    run: StoredRun,
    bot: str,
    variant: str | None = None,
    against: str | None = None,
    map_name: str | None = None,
) -> BotExplanation:
    columns = ["game_id", "bot_a", "bot_b", "score_a", "conditions", "map", "seed"]
    games = to_rate(run.game_columns(columns).to_pandas(), run.manifest.study, run.path, variant)
    # An id is a hash, so the lowest ids are a fair sample.
    sides = sides_of(run, games, bot, against, map_name).sort_values("game_id")
    if sides["conditions"].nunique() > 1:
        raise ArenaError(f"The games of {bot} had different conditions, so they cannot be pooled.")
    won = sides["score"] == 1
    sample = pd.concat([sides[~won][:MAX_LOSSES], sides[won][:MAX_WINS]])
    return _explain(run, sample, {bot: int((~won).sum())})[bot]


def glance_at_bots(
    run: StoredRun, sample: pd.DataFrame, not_won: Mapping[str, int]
) -> dict[str, BotExplanation]:
    """For the report, from a few of the games in `summaries.Games.sample` that each did not win."""
    lost = sample[sample["score"] < 1].sort_values("game_id")
    if lost.empty or not isinstance(run.game, HasReviews):
        return {}
    each = min(GLANCE, MAX_GLANCED // lost["bot"].nunique())
    try:
        return _explain(run, lost.groupby("bot").head(each), not_won)
    except ArenaError:  # a run that no longer replays still gets the rest of its report
        return {}


def _explain(
    run: StoredRun, sides: pd.DataFrame, not_won: Mapping[str, int]
) -> dict[str, BotExplanation]:
    measured = measure_sides(run, set(zip(sides["game_id"], sides["side"], strict=True)))
    return {bot: BotExplanation(run, bot, games, not_won[bot]) for bot, games in measured.items()}
