"""Chooses a league's games, a round at a time, from the results so far."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TypeVar

import numpy as np

from orchestrator.analysis.league.agenda import Agenda, Lineup
from orchestrator.analysis.results import Floats, Ints

EVENNESS = 3  # the power of a game's information in its weight; higher prefers closer opponents
# A version's round is this share of its games so far, so that its opponents follow its rating.
GROWTH, TOP_GROWTH, MIN_GAMES = 0.5, 0.1, 16

Versions = TypeVar("Versions", int, Ints)


class Schedule:
    """Versions are numbered as in the lineup. A *pair* is one seed, played from both sides."""

    def __init__(self, lineup: Lineup, points: Floats) -> None:
        self.lineup, self.points = lineup, points
        self._under_way = np.zeros_like(points)  # games that were chosen and have not ended
        self._strength = np.zeros(len(points))

    def enrol(self, lineup: Lineup) -> None:
        """Follow a change of the league, whose newcomers come last."""
        known, new = len(self.points), len(lineup.names) - len(self.points)
        self.lineup = lineup
        self.points, self._under_way = (np.pad(m, (0, new)) for m in (self.points, self._under_way))
        self._strength = np.pad(self._strength, (0, new))
        for version in range(known, known + new):
            self._strength[version] = self._strength[lineup.parents[version]]

    def begin(self, a: Versions, b: Versions) -> None:
        np.add.at(self._under_way, (a, b), 1)

    def finish(self, a: Versions, b: Versions, score_a: float | Floats) -> None:
        np.add.at(self._under_way, (a, b), -1)
        np.add.at(self.points, (a, b), score_a)
        np.add.at(self.points, (b, a), 1 - score_a)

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


def next_round(agenda: Agenda, rng: np.random.Generator) -> Ints:
    """The two versions of each pair to play, in random order. There are none once it is settled."""
    choose = _rivalries if agenda.stage == "top" else _shortfalls
    pairs = [np.zeros((0, 2), int), *choose(agenda, rng)]
    return rng.permutation(np.concatenate(pairs))


def _shortfalls(agenda: Agenda, rng: np.random.Generator) -> Iterator[Ints]:
    for version, games, opponent in agenda.needs:
        if opponent is None:
            games = min(games, max(GROWTH * agenda.games[version], MIN_GAMES))
            yield _pairs(version, _close_opponents(agenda, version, math.ceil(games / 2), rng))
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


def _close_opponents(agenda: Agenda, version: int, pairs: int, rng: np.random.Generator) -> Ints:
    """A game tells most if it is even, and if the opponent's own rating is well measured."""
    expected, information = agenda.strengths.expected[version], agenda.strengths.information
    is_known = information / (information + information[version])
    weights = (4 * expected * (1 - expected) + 1e-9) ** EVENNESS * is_known * agenda.field[version]
    return rng.choice(len(weights), pairs, p=weights / weights.sum())


def _pairs(version: int, opponents: Ints) -> Ints:
    return np.column_stack([np.full(len(opponents), version), opponents])
