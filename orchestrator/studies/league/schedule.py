"""Chooses a league's games, a round at a time, from the results so far."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TypeVar

import numpy as np

from orchestrator.analysis.results import Floats, Ints
from orchestrator.studies.league.agenda import Agenda, Lineup

EVENNESS = 3  # the power of a game's information in its weight; higher prefers closer opponents
# A version's round is this share of its games so far, so that its opponents follow its rating.
GROWTH, TOP_GROWTH, MIN_GAMES = 0.5, 0.1, 16

Versions = TypeVar("Versions", int, Ints)


class Schedule:
    """Versions are numbered as in the lineup. A *pair* is one seed, played from both sides."""

    def __init__(self, lineup: Lineup, points: Floats, seconds: Floats) -> None:
        """`seconds` is the CPU time of all of each version's games."""
        self.lineup, self.points, self._seconds = lineup, points, seconds
        self._under_way = np.zeros_like(points)  # games that were chosen and have not ended
        self._strength = np.zeros(len(points))

    def enrol(self, lineup: Lineup) -> None:
        """Follow a change of the league, whose newcomers come last."""
        known, new = len(self.points), len(lineup.names) - len(self.points)
        self.lineup = lineup
        self.points, self._under_way = (np.pad(m, (0, new)) for m in (self.points, self._under_way))
        self._strength, self._seconds = (
            np.pad(v, (0, new)) for v in (self._strength, self._seconds)
        )
        for version in range(known, known + new):
            self._strength[version] = self._strength[lineup.parents[version]]

    def begin(self, a: Versions, b: Versions) -> None:
        np.add.at(self._under_way, (a, b), 1)

    def finish(self, a: Versions, b: Versions, score_a: float | Floats, seconds: float) -> None:
        np.add.at(self._under_way, (a, b), -1)
        np.add.at(self.points, (a, b), score_a)
        np.add.at(self.points, (b, a), 1 - score_a)
        np.add.at(self._seconds, np.array([a, b]), seconds)

    def forget_unfinished(self) -> None:
        self._under_way[:] = 0

    def agenda(self) -> Agenda:
        """Games under way count as ending as expected, so that they are not asked for twice."""
        a, b = np.nonzero(self._under_way)
        games, points = self._under_way[a, b], self.points.copy()
        expected = 1 / (1 + np.exp(self._strength[b] - self._strength[a]))
        points[a, b] += games * expected
        points[b, a] += games * (1 - expected)
        agenda = Agenda(self.lineup, points, self._strength)
        self._strength = agenda.strengths.strength
        return agenda

    def next_round(self, agenda: Agenda, rng: np.random.Generator) -> Ints:
        """The two versions of each pair to play, in random order; none once it is settled."""
        if agenda.stage == "top":
            pairs = _rivalries(agenda, rng)
        else:
            pairs = _shortfalls(agenda, self._seconds / np.maximum(agenda.games, 1), rng)
        return rng.permutation(np.concatenate([np.zeros((0, 2), int), *pairs]))


def _shortfalls(agenda: Agenda, costs: Floats, rng: np.random.Generator) -> Iterator[Ints]:
    """`costs` are each version's seconds a game. Slow opponents are met less often."""
    for version, games, opponent in agenda.needs:
        if opponent is None:
            games = min(games, max(GROWTH * agenda.games[version], MIN_GAMES))
            shares = _usefulness(agenda, version) / (np.maximum(costs, costs[version]) + 1e-6)
            opponents = rng.choice(len(shares), math.ceil(games / 2), p=shares / shares.sum())
            yield _pairs(version, opponents)
        else:
            yield _pairs(version, np.full(math.ceil(games / 2), opponent))


def _rivalries(agenda: Agenda, rng: np.random.Generator) -> Iterator[Ints]:
    """Of two close rivals, the one whose rating is less sure plays those that it has met least.

    Duels would crown a version that beats its rival and loses to the rest.
    """
    for version in dict.fromkeys(need.version for need in agenda.needs):
        pairs = math.ceil(max(TOP_GROWTH * agenda.games[version], MIN_GAMES) / 2)
        field = rng.permutation(np.flatnonzero(agenda.field[version]))
        before_each = agenda.meetings[version, field] + 2 * np.arange(pairs)[:, None]
        yield _pairs(version, field[np.argsort(before_each, axis=None)[:pairs] % len(field)])


def _usefulness(agenda: Agenda, version: int) -> Floats:
    """A game tells most if it is even, and if the opponent's own rating is well measured."""
    expected, information = agenda.strengths.expected[version], agenda.strengths.information
    is_known = information / (information + information[version])
    is_even = (4 * expected * (1 - expected) + 1e-9) ** EVENNESS
    return np.asarray(is_even * is_known * agenda.field[version])


def _pairs(version: int, opponents: Ints) -> Ints:
    return np.column_stack([np.full(len(opponents), version), opponents])
