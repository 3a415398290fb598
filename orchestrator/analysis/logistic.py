"""Logistic regression over pairings of bots."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from scipy.special import expit, log_expit

from orchestrator.analysis.results import Floats, Ints, Results

ELO_PER_LOGIT = 400 / math.log(10)


@dataclass(frozen=True)
class Design:
    """A design matrix with a row for each pairing: +1 in the column `a`, and -1 in the column `b`.

    With `side`, a further column holds those values. Each product here is several times quicker
    than a general sparse one.
    """

    a: Ints
    b: Ints
    players: int  # bots, or groups of them
    side: Floats | None = None

    @property
    def size(self) -> int:
        return self.players + (self.side is not None)

    @cached_property
    def terms(self) -> list[tuple[Ints, Floats]]:
        """The matrix as a sum. Each term has one column and one value for each row."""
        differ = (self.a != self.b).astype(float)
        last = [] if self.side is None else [(np.full(len(self.a), self.players), self.side)]
        return [(self.a, differ), (self.b, -differ), *last]

    def lead(self, coefficients: Floats) -> Floats:
        """`matrix @ coefficients`"""
        lead = coefficients.take(self.a) - coefficients.take(self.b)
        return lead if self.side is None else lead + self.side * coefficients[-1]

    def totals(self, weights: Floats) -> Floats:
        """`matrix.T @ weights`"""
        return np.asarray(sum(np.bincount(c, v * weights, self.size) for c, v in self.terms))

    def gram(self, weights: Floats, partners: Ints | slice = slice(None)) -> Floats:
        """`matrix.T @ diag(weights) @ matrix[partners]`"""
        total = np.zeros(self.size**2)
        lefts = [(rows * self.size, values * weights) for rows, values in self.terms]
        rights = [(columns[partners], values[partners]) for columns, values in self.terms]
        for (starts, left), (columns, right) in product(lefts, rights):
            np.add.at(total, starts + columns, left * right)
        return total.reshape(self.size, self.size)


@dataclass(frozen=True)
class Pairings:
    """The ordered pairs of bots (a, b) that played, with the points that a scored."""

    a: Ints
    b: Ints
    games: Floats
    points: Floats
    of_row: Ints  # the pairing of each row of the results
    swapped: Ints  # the pairing (b, a), or -1 if that is the same one or was not played
    design: Design

    @classmethod
    def of(cls, results: Results) -> Pairings:
        games = results.per_pairing(1)
        a, b = np.nonzero(games)
        numbers = np.full(games.shape, -1)
        numbers[a, b] = np.arange(len(a))
        return cls(
            a=a,
            b=b,
            games=games[a, b],
            points=results.per_pairing(results.score)[a, b],
            of_row=numbers.take(results.pairing),
            swapped=np.where(a == b, -1, numbers[b, a]),
            design=Design(a, b, len(results.bots)),
        )


def fit(design: Design, points: Floats, games: Floats, offset: Floats | float = 0) -> Floats:
    """Maximum likelihood by Newton's method. Coefficients that no game constrains stay at 0."""

    def likelihood(coefficients: Floats) -> float:
        lead = design.lead(coefficients) + offset
        return float(np.sum(games * log_expit(lead) - (games - points) * lead))

    coefficients = np.zeros(design.size)
    best = likelihood(coefficients)
    for _ in range(200):
        expected = expit(design.lead(coefficients) + offset)
        curvature = design.gram(games * expected * (1 - expected))
        # Only differences of ratings count, so the matrix is singular without a ridge.
        curvature[np.diag_indices_from(curvature)] += 1e-12 * curvature.max() + 1e-12
        gradient = design.totals(points - games * expected)
        step = np.linalg.solve(curvature, gradient)
        if gradient @ step < 1e-13 * (1 - best):
            return np.asarray(coefficients + step)
        while (reached := likelihood(coefficients + step)) < best:
            step /= 2
        coefficients, best = coefficients + step, reached
    return coefficients
