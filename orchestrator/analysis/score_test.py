"""Paired statistics for a drill's score, which is any number from 0 to 1."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from orchestrator.analysis.sequential import Estimate, PairedTest, Weights
from orchestrator.errors import ArenaError

MAX_MARGIN = 40  # points
FEWEST_EQUAL = 10  # scores that show a result not to vary
# The shares of its capital that each imaginary bettor stakes on every pair, and the capital that it
# starts with. High stakes soon find a wide or steady lead, and low ones a small lead in much noise.
STAKES = np.array([0.95, 0.5, 0.2, 0.08, 0.03, 0.01])
CAPITAL = np.array([0.5, 0.2, 0.12, 0.09, 0.06, 0.03])


def mean_points(scores: Sequence[float]) -> Estimate:
    """The mean of independent scores or differences, in points, with Student's 95% interval.

    A few equal scores say nothing of the spread, so they get no interval.
    """
    if (count := len(scores)) < FEWEST_EQUAL and len(set(scores)) < 2:
        return Estimate(100.0 * sum(scores[:1]), None, None)
    mean, spread = 100 * float(np.mean(scores)), 100 * float(np.std(scores, ddof=1))
    reach = float(stdtrit(count - 1, 0.975)) * spread / math.sqrt(count)
    return Estimate(mean, mean - reach, mean + reach)


class _Bets:
    """Bets against four hypotheses about the mean of results that lie from -1 to 1.

    Where a hypothesis is true, the bets against it are fair at best, whatever the distribution. So
    Ville's inequality bounds the chance that their capital ever grows large.
    """

    def __init__(self, margin: float) -> None:
        self._margin = margin
        self._growth = np.zeros((4, len(STAKES)))  # the logarithm of each bettor's

    def add(self, result: float) -> None:
        margin = self._margin
        against_margin = [(margin + sign * result) / (1 - margin) for sign in (-1, 1)]
        self._growth += np.log1p(np.outer([*against_margin, result, -result], STAKES))

    def weights(self, times: float) -> Weights:
        logs = np.logaddexp.reduce(np.log(CAPITAL) + times * self._growth, axis=1)
        not_better, not_worse, better, worse = logs.tolist()
        return Weights(-not_better, -not_worse, better, worse)


class ScoreTest(PairedTest):
    """The lead is how much more the tested bot scores than the other would, in points of 100.

    Without `opponents` the two bots meet, and the other would score 50 against itself. `sides` is
    the number of games that a bot plays against each opponent in a pair.
    """

    unit, digits = "points of score", 1

    def __init__(
        self, margin: float, error_rate: float = 0.05, opponents: int = 0, sides: int = 2
    ) -> None:
        super().__init__(margin, error_rate, opponents)
        if not 0 < margin <= MAX_MARGIN:
            raise ArenaError(f"A drill's margin must be above 0 and at most {MAX_MARGIN} points.")
        self._games = sides * max(opponents, 1)
        self._even, self._reach = (0.0, 1.0) if opponents else (0.5, 0.5)
        self.least_lead, self._shift = margin, margin / 200 / self._reach
        self._lowest, self._highest = _Bets(2 * self._shift), _Bets(2 * self._shift)
        self._leads: list[float] = []  # of the pairs that are not in doubt

    def _count(self, lowest: float, highest: float) -> None:
        low, high = (result / self._games - self._even for result in (lowest, highest))
        if low == high:
            self._leads.append(low)
        self._lowest.add(low / self._reach)
        self._highest.add(high / self._reach)

    def _weigh(self, times: float) -> tuple[Weights, Weights]:
        return self._lowest.weights(times), self._highest.weights(times)

    def _usual_estimate(self) -> Estimate:
        return mean_points(self._leads)

    def _variance(self) -> float:
        return float(np.var(self._leads)) / (2 * self._reach) ** 2
