"""What a probe found. All scores are the opponent's."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property

import pandas as pd
from matplotlib.figure import Figure
from scipy.special import betaincinv

from orchestrator.replay.stored import page_path, write_pages
from orchestrator.report.parts import Item
from orchestrator.report.wording import Sheet, percent
from orchestrator.store.stored_run import StoredRun
from orchestrator.studies.findings import Findings, Section
from orchestrator.studies.forfeits import cause_of, forfeits_text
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
        self._notes = study_of(run, "probe", Notes)[1]
        self.finished = self._notes.is_finished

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
        games = self._games[self._games["seed"] < self._notes.fresh_seed]
        groups = games.groupby(["opponent", "map"], as_index=False)
        return groups.agg(games=("score", "size"), score=("score", "mean"))

    @cached_property
    def forfeits(self) -> dict[str, int]:
        """By bot, in the search and the confirmation. An opponent's settings count as one bot."""
        return self._forfeiters["name"].value_counts(sort=False).to_dict()  # type: ignore[return-value]

    def sentence(self) -> str:
        bot, strongest = self._notes.bot, self.strongest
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
            "bot": self._notes.bot,
            "weaknesses": list(map(asdict, self.weaknesses)),
            "strongest": self.strongest and asdict(self.strongest),
            "table": self.table.to_dict("records"),
            "forfeits": self.forfeits,
            "search_games": int(self.trials["games"].sum()),
            "confirmation_games": int(self.table["games"].sum()),
            "run": str(self.run.path),
        }

    @property
    def heading(self) -> str:
        return f"What beats {self._notes.bot}"

    def sections(self) -> Iterator[Section]:
        if self._matchups:
            title = f"Scores against {self._notes.bot} on fresh seeds"
            yield Section(title, self._sheet(), figures=("confirmed",))
        yield Section("Result", sentences=(self.sentence(), *self._remarks()))
        for number, shown in enumerate(self._shown, 1):
            title = f"Weakness {number}" if shown.beats else "The strongest opponent"
            lines = tuple(one.line() for one in (shown, *shown.elsewhere))
            example = Item("Its most telling game:", shown.game_id)
            yield Section(f"{title}: {shown.family}", sentences=lines, items=(example,))
        shown_families = {shown.family for shown in self._shown}
        if others := [one.line() for one in self._others if one.family not in shown_families]:
            yield Section("Other finalists", sentences=tuple(others))

    def figures(self) -> Iterator[tuple[str, Figure]]:
        if self._matchups:
            yield "confirmed", figures.confirmed(self._notes.bot, self.table, self._families)

    def write_replays(self) -> None:
        write_pages(self.run, [shown.game_id for shown in self._shown if not shown.replay])

    @property
    def _shown(self) -> list[Matchup]:
        return self.weaknesses or ([self.strongest] if self.strongest else [])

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
        games = self.run.table("games", COLUMNS)
        is_first = games["bot_b"] == self._notes.bot
        return games.assign(
            opponent=games["bot_a"].where(is_first, games["bot_b"]),
            score=games["score_a"].where(is_first, 1 - games["score_a"]),
        )

    @cached_property
    def _matchups(self) -> list[Matchup]:
        fresh = self._games[self._games["seed"] >= self._notes.fresh_seed]
        found = []
        for finalist in self._notes.finalists if self.finished else ():
            games = fresh[(fresh["opponent"] == finalist.label) & (fresh["map"] == finalist.map)]
            if len(games):
                found.append(self._matchup(finalist, games))
        return found

    def _matchup(self, finalist: Finalist, games: pd.DataFrame) -> Matchup:
        notes, points = self._notes, float(games["score"].sum())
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
        )

    def _with_replay(self, matchup: Matchup) -> Matchup:
        page = page_path(self.run.path, matchup.game_id)
        return replace(matchup, replay=str(page)) if page.exists() else matchup

    @cached_property
    def _forfeiters(self) -> pd.DataFrame:
        """A row for each forfeit: the `game_id`, the `bot`, and its `name` in `forfeits`."""
        games, bot = self._games[self._games["outcome"] == "forfeit"], self._notes.bot
        own, theirs = games[games["score"] > 0], games[games["score"] < 1]
        names = [self.run.manifest.bots[label].name for label in theirs["opponent"]]
        names = [f"the opponent {name}" if name == bot else name for name in names]
        rows = own.assign(bot=bot, name=bot), theirs.assign(bot=theirs["opponent"], name=names)
        return pd.concat(rows)[["game_id", "bot", "name"]]

    def _remarks(self) -> Iterator[str]:
        notes, trials = self._notes, self.trials
        yield (
            f"The search played {counted(int(trials['games'].sum()), 'game')}, with "
            f"{counted(trials['opponent'].nunique(), 'setting')} of "
            f"{counted(len(notes.families), 'opponent')} on {counted(len(notes.maps), 'map')}."
        )
        if trials["games"].sum() < THIN * len(notes.families) * len(notes.maps):
            yield "That is few, so it may have missed a lot. Give it more --minutes."
        if self.forfeits:
            firsts = self._forfeiters.drop_duplicates("name").itertuples(index=False)
            causes = {name: cause_of(self.run, game_id, bot) for game_id, bot, name in firsts}
            yield f"Forfeits count as losses: {forfeits_text(self.forfeits, causes)}."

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


def interval(points: float, games: int) -> tuple[float, float]:
    """Clopper and Pearson's 95% interval. Draws only make it wider than it needs to be."""
    lost = games - points
    low = float(betaincinv(points, lost + 1, 0.025)) if points else 0.0
    return low, float(betaincinv(points + 1, lost, 0.975)) if lost else 1.0
