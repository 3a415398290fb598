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
        self._logs = np.tile(np.log(CAPITAL), (4, 1))

    def add(self, result: float) -> Weights:
        margin = self._margin
        gains = [
            (margin - result) / (1 - margin),
            (margin + result) / (1 - margin),
            result,
            -result,
        ]
        self._logs += np.log1p(np.outer(gains, STAKES))
        not_better, not_worse, better, worse = np.logaddexp.reduce(self._logs, axis=1).tolist()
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
        self._lowest, self._highest = (_Bets(margin / 100 / self._reach) for _ in range(2))
        self._leads: list[float] = []  # of the pairs that are not in doubt

    @property
    def margin_text(self) -> str:
        return f"{self.margin:g} point{'s' * (self.margin != 1)} of score"

    @property
    def sound_pairs(self) -> int:
        return len(self._leads)

    @property
    def standing(self) -> tuple[float, float]:
        """One set of bets can only say yes and the other only no, so this joins them."""

        def joined(yes: float, no: float) -> float:
            if yes >= self.upper or no <= self.lower:
                return yes if yes >= self.upper else no
            return max(yes, 0) + min(no, 0)

        better = joined(self.evidence_better, self.llr_better)
        return better, joined(self.evidence_worse, self.llr_worse)

    def add(self, points: float, at_most: float | None = None) -> None:
        lowest, highest = (
            result / self._games - self._even
            for result in (points, points if at_most is None else at_most)
        )
        if lowest == highest:
            self._leads.append(lowest)
        self._judge(
            self._lowest.add(lowest / self._reach), self._highest.add(highest / self._reach)
        )

    def estimate(self) -> Estimate:
        return Estimate(0, 0, 0) if self.are_identical else mean_points(self._leads)
