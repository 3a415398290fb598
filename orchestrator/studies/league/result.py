"""What `orchestrate league show` says."""

from __future__ import annotations

import shlex
from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from orchestrator.report.parts import Item
from orchestrator.report.wording import Sheet, guess_text, interval_text, percent, signed, sureness
from orchestrator.store.league import LEAGUE_FOLDER
from orchestrator.store.lock import is_being_written
from orchestrator.studies.findings import Findings, Section
from orchestrator.studies.league.answers import Answers
from orchestrator.studies.league.standings import Standings
from orchestrator.text import counted, printable

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from orchestrator.store.stored_run import StoredRun

TOP, NEWEST = 15, 5  # the versions that are shown, beside the built-in bots and each family's best
MAX_LOSSES = 5  # named for one version
MAX_FAMILIES = 10
MAX_FAILING = 12


class LeagueFindings(Findings):
    def __init__(self, run: StoredRun, shows_all: bool = False, is_page: bool = False) -> None:
        self.run, self._shows_all, self._is_page = run, shows_all, is_page
        self.standings, self.is_running = Standings.of(run), is_being_written(run.path)

    def summary(self) -> list[dict[Hashable, object]]:
        return self.standings.ratings.records() if self.standings.ratings else []

    def sections(self) -> Iterator[Section]:
        yield self.table()
        yield from self.warnings()
        yield self.outlook()

    def table(self) -> Section:
        standings, record = self.standings, self.standings.record
        games = standings.ratings.total_games if standings.ratings else 0
        title = f"{counted(len(record.members), 'version')} after {counted(games, 'game')}"
        return Section(
            f"{title}, with {record.anchor} at 0",
            self._sheet(),
            tuple(self._remarks()),
            figures=("strength",),
        )

    def warnings(self) -> Iterator[Section]:
        """What the ratings alone would hide."""
        if losses := tuple(self._losses()):
            yield Section("Losing match-ups", sentences=losses)
        if cycles := tuple(self._cycles()):
            yield Section("Cycles, which no single rating shows", sentences=cycles)
        if failures := tuple(self._failures()):
            command = shlex.join(["orchestrate", "web", str(self.run.path)]) * (not self._is_page)
            yield Section("Failures", command=command, items=failures)

    def outlook(self) -> Section:
        """Which versions are best, and what is left to play."""
        standings = self.standings
        out = [] if self.run.path == LEAGUE_FOLDER else ["--out", str(self.run.path)]
        is_due = not (standings.is_settled or self.is_running)
        command = shlex.join(["orchestrate", "league", "run", *out]) * is_due
        answers = Answers(standings, self.is_running)
        others = [self._praise(*best) for best in self._best.items() if best[0] != answers.family]
        if not answers.family:
            others.append("Add your own bot with `orchestrate league add BOT`.")
        return Section("Where it stands", None, tuple(others), command, answers=tuple(answers))

    def figures(self) -> Iterator[tuple[str, Figure]]:
        from orchestrator.studies.league.figures import strength_by_version

        if self._best:
            yield "strength", strength_by_version(self.standings)

    @cached_property
    def _best(self) -> dict[str, str]:
        """Of the strongest families that users have added."""
        table = self.standings.table
        families = table["family"][~table["built_in"] & ~table["retired"] & (table["games"] > 0)]
        return {family: self.standings.best(family) for family in families.unique()[:MAX_FAMILIES]}

    @cached_property
    def _shown(self) -> pd.DataFrame:
        table = self.standings.table
        newest = [member.name for member in self.standings.record.members[-NEWEST:]]
        is_shown = table["bot"].isin([*newest, *self._best.values()]) | table["built_in"]
        return table[is_shown | (table.index < TOP) | self._shows_all]

    def _praise(self, family: str, name: str) -> str:
        text = f"The best version of {family} is {name}."
        if level := self.standings.level(name):
            text += f" {'So far it' if level.is_provisional else 'It'} is {level}"
            text += f", so the next to beat is {level.next_bot}." if level.next else "."
        return text

    def _sheet(self) -> Sheet:
        rows, tags, ratings = [], [], self.standings.ratings
        for place, row in zip(self._shown.index, self._shown.to_dict("records"), strict=True):
            rank = elo = interval = sure = "·"
            if ratings and row["games"]:
                sure = sureness(ratings.better_than_next[place]) or sure
                interval = interval_text(row["low"], row["high"], row["bound"])
            if row["bound"] != "open":  # or a new league would guess that master is below expert
                rank, elo = str(place + 1), signed(row["elo"]) + "*" * bool(row["bound"])
            if row["bot"] == self.standings.record.anchor:
                interval = "the anchor"
            name, note = printable(row["bot"]), printable(row["note"])
            rows.append([rank, name, elo, interval, sure, f"{row['games']:,}", note])
            marks = {
                "built in": row["built_in"] and self._shows_all,
                "provisional": not (row["built_in"] or row["retired"])
                and row["games"] < self.standings.record.min_games,
                f"fails {percent(row['forfeits'])}": row["forfeits"] > 0,
                "retired": row["retired"],
                "set aside": row["problem"],
            }
            tags.append([tag for tag, applies in marks.items() if applies])
        header = ["#", "Version", "Elo", "95% interval", "Better than next", "Games", "Note"]
        return Sheet(header, [rows], tags, has_notes=True)

    def _remarks(self) -> Iterator[str]:
        if hidden := len(self.standings.table) - len(self._shown):
            yield f"`orchestrate league show --all` lists the other {hidden:,} too."
        is_guess = self._shown["bound"].isin(["lower", "upper"])
        if is_guess.any():
            yield guess_text(list(self._shown["bot"][is_guess]))

    def _losses(self) -> Iterator[str]:
        """Of the leader, each family's best, and the newest version."""
        standings = self.standings
        newest = [member.name for member in standings.record.members[-1:] if not member.built_in]
        for name in dict.fromkeys([standings.best(), *self._best.values(), *newest]):
            losing = standings.losing_matchups(name)
            losing = losing.sort_values("is_upset", ascending=False, kind="stable")
            losses = [
                f"{percent(row['score'])} against {row['opponent']} ({row['games']:,} games"
                f"{', although it is rated higher' * row['is_upset']})"
                for row in losing.to_dict("records")
            ]
            if more := losses[MAX_LOSSES:]:
                losses[MAX_LOSSES:] = [f"and under half against {len(more)} more"]
            if losses:
                yield f"{name} scores {', '.join(losses)}."

    def _cycles(self) -> Iterator[str]:
        for circle in self.standings.circles(list(self._shown["bot"])):
            for cycle in circle.cycles:
                yield f"{' beats '.join((*cycle, cycle[0]))}."

    def _failures(self) -> Iterator[Item]:
        table = self.standings.table
        table = table[~table["retired"]].sort_values(["forfeits", "added"], ascending=False)
        failing = table[table["forfeits"] > 0].to_dict("records")
        for row in failing[:MAX_FAILING]:
            text = f"{row['bot']} has forfeited {percent(row['forfeits'])} of its games."
            yield Item(text, failing_bot=row["bot"])
        if more := len(failing[MAX_FAILING:]):
            yield Item(f"{more:,} more have forfeited a smaller share.")
        for name, problem in zip(table["bot"], table["problem"], strict=True):
            if problem:
                yield Item(f"{name} is set aside.", failing_bot=name, error=problem)
