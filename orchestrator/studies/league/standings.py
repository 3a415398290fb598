"""A league's ratings, with what is known of each version."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
import pandas as pd

from orchestrator.analysis.circles import Circle, find_circles
from orchestrator.analysis.logistic import ELO_PER_LOGIT
from orchestrator.analysis.ratings import Ratings
from orchestrator.analysis.results import Floats, Results
from orchestrator.analysis.sources import coded_games
from orchestrator.errors import ArenaError
from orchestrator.store.league import LeagueRecord, read_league
from orchestrator.studies.league.agenda import Agenda, Lineup
from orchestrator.text import did_you_mean

if TYPE_CHECKING:
    from orchestrator.store.stored_run import StoredRun

RATED = ["bot", "elo", "low", "high", "games", "score", "forfeits", "tick_limits"]
NOTED = ["family", "note", "added", "retired", "built_in", "problem", "revision"]
SIGNIFICANT = 1.96  # standard errors


class Level(NamedTuple):
    """Where a version is rated among the league's levels."""

    reached: int  # the highest level that it has passed, or 0
    next: int | None  # None once it has passed them all
    next_bot: str  # that level's name, or nothing
    is_provisional: bool  # the version has not yet played its games

    def __str__(self) -> str:
        if self.next is None:
            return f"above level {self.reached}, the highest"
        if not self.reached:
            return f"below level {self.next}"
        return f"between levels {self.reached} and {self.next}"


class Standings:
    """`ratings` is None until there are games."""

    def __init__(self, record: LeagueRecord, games: pd.DataFrame) -> None:
        self.record, self._lineup = record, Lineup(record)
        self.ratings: Ratings | None = None
        if len(games):
            results = Results.from_frame(games)
            if unknown := set(results.bots).difference(self._lineup.names):
                raise ArenaError(f"The league has games of {min(unknown)!r}, but no such version.")
            self.ratings = Ratings(
                results, record.anchor if record.anchor in results.bots else None
            )

    @classmethod
    def of(cls, run: StoredRun) -> Self:
        # The record is read after the run was opened, so it has every version that has games.
        return cls(read_league(run.path), coded_games(run))

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each version, best first. Those without games come last, newest first."""
        members = self.record.members[::-1]
        noted = pd.DataFrame({key: [getattr(member, key) for member in members] for key in NOTED})
        noted.index = pd.Index([member.name for member in members], name="bot")
        if self.ratings:
            rated = self.ratings.table.set_index("bot")
        else:
            rated = pd.DataFrame(columns=[*RATED[1:], "pool", "group", "bound"], dtype=float)
        order = pd.Index([*rated.index, *noted.index.difference(rated.index, False)], name="bot")
        table = rated.reindex(order).join(noted).reset_index()
        bound = table["bound"].astype(object).fillna("open")
        return table.assign(games=table["games"].fillna(0).astype(int), bound=bound)

    def best(self, family: str | None = None) -> str:
        """The highest rated version that is not retired or set aside, of one family or of all.

        A newcomer counts at the low end of its range until it has played its games, so that a lucky
        start does not put it first.
        """
        table = self.table if family is None else self.table[self.table["family"] == family]
        if table.empty:
            hint = did_you_mean(str(family), self.table["family"])
            raise ArenaError(f"The league has no versions of {family!r}. {hint}")
        games = table["games"].clip(lower=1)
        is_new = (games < self.record.min_games) & ~table["built_in"]
        sure = table["elo"] - is_new * SIGNIFICANT * 2 * ELO_PER_LOGIT / np.sqrt(games)
        ranked = table.assign(sure=-sure, is_set_aside=table["problem"].astype(bool))
        ranked = ranked.sort_values(["retired", "is_set_aside", "sure"], kind="stable")
        return str(ranked["bot"].iloc[0])

    def level(self, name: str) -> Level | None:
        """None if the league has no levels, or until the version and they are rated together."""
        levels = sorted((m.level, m.name) for m in self.record.members if m.level)
        names = [self.record.member(name).name, *(bot for _, bot in levels)]
        rated = self.table.set_index("bot").loc[names]
        if not levels or rated["pool"].isna().any() or rated["pool"].nunique() > 1:
            return None
        # Counting gives an answer even while luck has two levels in the wrong order.
        passed = int((rated["elo"] < rated["elo"].iloc[0]).sum())
        steps = [(0, ""), *levels, (None, "")]
        is_provisional = bool(rated["games"].iloc[0] < self.record.min_games)
        return Level(steps[passed][0] or 0, *steps[passed + 1], is_provisional)

    def matchups(self, name: str) -> pd.DataFrame:
        """The version's results against each opponent that it met, strongest opponent first."""
        number, points = self._lineup.names.index(self.record.member(name).name), self._points
        elo = self.table.set_index("bot")["elo"]
        met = pd.DataFrame(
            {"games": points[number] + points[:, number], "points": points[number]},
            pd.Index(self._lineup.names, name="opponent"),
        ).loc[elo.index.rename("opponent")]
        met = met[met["games"] > 0]
        score = met["points"] / met["games"]
        expected = 1 / (1 + 10 ** ((elo[met.index] - elo[name]) / 400))
        # The two games of a seed count as one observation.
        is_losing = (1 - 2 * score) * np.sqrt(met["games"] / 2) > SIGNIFICANT
        columns = {"games": met["games"].astype(int), "score": score, "expected": expected}
        table = pd.DataFrame(columns, met.index)
        return table.assign(
            is_losing=is_losing, is_upset=is_losing & (expected > 0.5)
        ).reset_index()

    def losing_matchups(self, name: str) -> pd.DataFrame:
        """Those that it loses by more than chance explains, worst first."""
        matchups = self.matchups(name)
        return matchups[matchups["is_losing"]].sort_values("score", ignore_index=True)

    def circles(self, names: Sequence[str]) -> list[Circle]:
        """The cycles among these versions."""
        if self.ratings is None:
            return []
        rated = self.ratings.table[self.ratings.table["bot"].isin(names)]
        return find_circles(rated, self.ratings.cross_table, self.ratings.meetings / 2)

    @cached_property
    def agenda(self) -> Agenda:
        elo = self.table.set_index("bot")["elo"].reindex(self._lineup.names).fillna(0)
        return Agenda(self._lineup, self._points, elo.to_numpy(float) / ELO_PER_LOGIT)

    @property
    def is_settled(self) -> bool:
        return self.agenda.stage == "settled"

    @property
    def status(self) -> str:
        if self.ratings is None:
            return "No games have been played yet."
        if self.is_settled:
            return (
                f"The top is settled: no active version is more than {self.record.margin:g} Elo "
                f"better than {self.best()}."
            )
        task = self.agenda.task
        return f"The top is not settled yet. Still to do: {task[0].lower()}{task[1:]}."

    @cached_property
    def _points(self) -> Floats:
        names = self._lineup.names
        return self.ratings.points_among(names) if self.ratings else np.zeros((len(names),) * 2)

    def __repr__(self) -> str:
        return self.table[[*RATED[:5], "note"]].round().to_string(index=False)

    def _repr_html_(self) -> str:
        return self.table[[*RATED[:5], "note"]].round().to_html(index=False)
