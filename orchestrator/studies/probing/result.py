"""What a probe found. All scores are the opponent's."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property

import msgspec
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import betaincinv

from orchestrator.analysis.results import sides_of
from orchestrator.errors import ArenaError
from orchestrator.replay.stored import page_path, write_pages
from orchestrator.report.parts import Item
from orchestrator.report.wording import Sheet, percent
from orchestrator.store.stored_run import StoredRun
from orchestrator.studies.findings import Findings, Section
from orchestrator.studies.forfeits import forfeits_among
from orchestrator.studies.probing import figures
from orchestrator.studies.probing.notes import Finalist, Notes
from orchestrator.studies.study import study_of
from orchestrator.text import counted, printable

COLUMNS = ["game_id", "bot_a", "bot_b", "map", "seed", "score_a", "outcome", "ticks"]
THIN = 5  # games for each opponent and map, below which a search is called thin


@dataclass(frozen=True)
class Matchup:
    """An opponent on a map, with its result on fresh seeds."""

    family: str  # the opponent without the search's settings
    opponent: str  # for --against
    map: str  # for --maps
    score: float
    low: float
    high: float
    beats: bool  # the whole interval is above a half
    games: int
    draws: int
    game_id: str  # its best game
    command: str  # a tournament of this matchup
    before: float | None = None  # its score in the probe that was retested
    replay: str | None = None  # the page of that game
    elsewhere: tuple[Matchup, ...] = ()  # the same weakness on other maps

    def text(self) -> str:
        return f"{percent(self.score)} ({percent(self.low)} to {percent(self.high)})"

    def line(self) -> str:
        options = shlex.join(["--against", self.opponent, "--maps", self.map])
        return f"Scores {self.text()} with {options}"


class Probe(Findings):
    """`weaknesses` and `strongest` are the outcome; `table` and `trials` hold the rest."""

    def __init__(self, run: StoredRun) -> None:
        self.run = run
        self.notes = study_of(run, "probe", Notes)[1]
        self.finished = self.notes.is_finished

    @property
    def weaknesses(self) -> list[Matchup]:
        """One for each opponent that beats the bot, on the map that the search liked best."""
        found = []
        for family in self._families:
            wins = [one for one in self._matchups if one.family == family and one.beats]
            if wins:
                found.append(self._with_replay(replace(wins[0], elsewhere=tuple(wins[1:]))))
        return sorted(found, key=lambda weakness: -weakness.low)

    @property
    def strongest(self) -> Matchup | None:
        """The search's first choice. The highest confirmed score would be partly luck."""
        return self._with_replay(self._matchups[0]) if self._matchups else None

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each finalist, whether or not it beats the bot."""
        columns = ["family", "opponent", "map", "score", "low", "high", "beats", "games", "draws"]
        return pd.DataFrame(map(asdict, self._matchups), columns=columns)

    @cached_property
    def trials(self) -> pd.DataFrame:
        """The search's `games` and `score` for each `opponent` and `map`, luck included."""
        games = self._games[self._games["seed"] < self.notes.fresh_seed]
        groups = games.groupby(["opponent", "map"], as_index=False)
        return groups.agg(games=("score", "size"), score=("score", "mean"))

    @cached_property
    def forfeits(self) -> dict[str, int]:
        """By bot, in the search and the confirmation. An opponent's settings count as one bot."""
        return dict(Counter(self._forfeiters["name"]))

    def holes(self, options: list[str]) -> list[Finalist]:
        """Every match-up that beat the bot, for a retest under the conditions of these options."""
        if not self.finished:
            raise ArenaError(f"{self.run.path} is unfinished, so it has no weaknesses to retest.")
        if options != self.notes.options:
            given = shlex.join(self.notes.options) or "the default game and conditions"
            raise ArenaError(f"{self.run.path} was probed with {given}. Retest it with the same.")
        scores = {(one.opponent, one.map): one.score for one in self._matchups if one.beats}
        found = [(one, scores.get((one.entry, one.map_entry))) for one in self.notes.finalists]
        return [msgspec.structs.replace(one, before=score) for one, score in found if score]

    def sentence(self) -> str:
        bot, strongest = self.notes.bot, self.strongest
        if strongest is None:
            return f"The probe of {bot} is unfinished. Run its command again to go on."
        if count := len(self.weaknesses):
            beat = "opponent beats" if count == 1 else "opponents beat"
            return f"{count} {beat} {bot} on fresh seeds."
        text = (
            f"No opponent was shown to beat {bot}. The strongest in the search was "
            f"{strongest.opponent} on {strongest.map}, which scores {strongest.text()} on fresh "
            "seeds."
        )
        if (top := max(self._matchups, key=lambda one: one.score)).score > strongest.score:
            text += f" There {top.opponent} on {top.map} scores more: {top.text()}."
        return text

    def summary(self) -> dict[str, object]:
        return {
            "sentence": self.sentence(),
            "bot": self.notes.bot,
            "weaknesses": list(map(asdict, self.weaknesses)),
            "retested": list(map(asdict, self._retested)),
            "strongest": self.strongest and asdict(self.strongest),
            "table": self.table.to_dict("records"),
            "forfeits": self.forfeits,
            "search_games": int(self.trials["games"].sum()),
            "confirmation_games": int(self.table["games"].sum()),
            "run": str(self.run.path),
        }

    @property
    def heading(self) -> str:
        return f"What beats {self.notes.bot}"

    def sections(self) -> Iterator[Section]:
        if self._matchups:
            title = f"Scores against {self.notes.bot} on fresh seeds"
            yield Section(title, self._sheet(), figures=("confirmed",))
        yield Section("Result", sentences=(self.sentence(), *self._remarks()))
        yield Section("The earlier weaknesses", sentences=tuple(map(_change, self._retested)))
        for number, shown in enumerate(self._shown, 1):
            title = f"Weakness {number}" if shown.beats else "The strongest opponent"
            lines = tuple(one.line() for one in (shown, *shown.elsewhere))
            example = Item("Its most telling game:", shown.game_id)
            yield Section(f"{title}: {shown.family}", sentences=lines, items=(example,))
        told = {shown.family for shown in self._shown}
        others = (one for one in self._others if one.family not in told and one.before is None)
        yield Section("Other finalists", sentences=tuple(one.line() for one in others))

    def figures(self) -> Iterator[tuple[str, Figure]]:
        if self._matchups:
            yield "confirmed", figures.confirmed(self.notes.bot, self.table, self._families)

    def write_replays(self) -> None:
        write_pages(self.run, [shown.game_id for shown in self._shown if not shown.replay])

    @property
    def _shown(self) -> list[Matchup]:
        return self.weaknesses or ([self.strongest] if self.strongest else [])

    @property
    def _retested(self) -> list[Matchup]:
        return [one for one in self._matchups if one.before is not None]

    @cached_property
    def _others(self) -> list[Matchup]:
        """The first finalist of each opponent that wins nowhere."""
        winners = {one.family for one in self._matchups if one.beats}
        firsts = {one.family: one for one in reversed(self._matchups)}
        return [firsts[family] for family in self._families if family not in winners]

    @cached_property
    def _families(self) -> list[str]:
        return list(dict.fromkeys(matchup.family for matchup in self._matchups))

    @cached_property
    def _games(self) -> pd.DataFrame:
        """Each from the side of the `opponent`."""
        sides = self._sides[self._sides["bot"] != self.notes.bot]
        return sides.assign(opponent=sides["bot"])

    @cached_property
    def _sides(self) -> pd.DataFrame:
        return sides_of(self.run.table("games", COLUMNS))

    @cached_property
    def _matchups(self) -> list[Matchup]:
        fresh = self._games[self._games["seed"] >= self.notes.fresh_seed]
        found = []
        for finalist in self.notes.finalists if self.finished else ():
            games = fresh[(fresh["opponent"] == finalist.label) & (fresh["map"] == finalist.map)]
            if len(games):
                found.append(self._matchup(finalist, games))
        return found

    def _matchup(self, finalist: Finalist, games: pd.DataFrame) -> Matchup:
        notes, points = self.notes, float(games["score"].sum())
        low, high = interval(points, len(games))
        # A quick win shows its cause most plainly, and a long loss shows the most resistance.
        order = games.assign(haste=games["ticks"].where(games["score"] == 1, -games["ticks"]))
        best = order.sort_values(["score", "haste", "seed"], ascending=[False, True, True])
        players = ["--bots", f"{notes.entry},{finalist.entry}", "--maps", finalist.map_entry]
        return Matchup(
            finalist.family,
            finalist.entry,
            finalist.map_entry,
            points / len(games),
            low,
            high,
            low > 0.5,
            len(games),
            int((games["score"] == 0.5).sum()),
            best["game_id"].iloc[0],
            shlex.join(["orchestrate", *players, *notes.options]),
            finalist.before,
        )

    def _with_replay(self, matchup: Matchup) -> Matchup:
        page = page_path(self.run.path, matchup.game_id)
        return replace(matchup, replay=str(page)) if page.exists() else matchup

    @cached_property
    def _forfeiters(self) -> pd.DataFrame:
        def name(label: str) -> str:
            own, base = self.notes.bot, self.run.manifest.bots[label].name
            return own if label == own else f"the opponent {base}" if base == own else base

        failed = self._sides[self._sides["forfeit"] & (self._sides["score"] < 1)]
        return failed.assign(name=failed["bot"].map(name))

    def _remarks(self) -> Iterator[str]:
        notes, trials = self.notes, self.trials
        yield (
            f"The search played {counted(int(trials['games'].sum()), 'game')}, with "
            f"{counted(trials['opponent'].nunique(), 'setting')} of "
            f"{counted(len(notes.families), 'opponent')} on {counted(len(notes.maps), 'map')}."
        )
        if trials["games"].sum() < THIN * len(notes.families) * len(notes.maps):
            yield "That is few, so it may have missed a lot. Give it more --minutes."
        if self.forfeits:
            yield f"Forfeits count as losses: {forfeits_among(self.run, self._forfeiters)}."

    def _sheet(self) -> Sheet:
        def row(number: str, one: Matchup) -> list[str]:
            span = f"{percent(one.low)} to {percent(one.high)}"
            varied = ":…" * (one.opponent != one.family)  # its settings would make the table wrap
            names = printable(one.family + varied), printable(one.map)
            return [number, *names, percent(one.score), span, f"{one.games:,}", f"{one.draws:,}"]

        sections = [
            [row(str(number), weakness) for number, weakness in enumerate(self.weaknesses, 1)],
            [row("", other) for other in self._others],
        ]
        header = ["#", "Opponent", "Map", "Score", "95% interval", "Games", "Draws"]
        return Sheet(header, list(filter(None, sections)))


def _change(one: Matchup) -> str:
    state = "Still open" if one.beats else "Closed" if one.high <= 0.5 else "Unclear"
    before = percent(one.before or 0)
    return f"{state}: {one.opponent} on {one.map} scored {before}, and now {one.text()}."


def interval(points: float, games: int) -> tuple[float, float]:
    """Clopper and Pearson's 95% interval. Draws only make it wider than it needs to be."""
    lost = games - points
    low = float(betaincinv(points, lost + 1, 0.025)) if points else 0.0
    return low, float(betaincinv(points + 1, lost, 0.975)) if lost else 1.0
