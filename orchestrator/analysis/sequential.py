"""A sequential test of whether one bot is better than another, a pair of games at a time."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from scipy.optimize import brentq

from orchestrator.errors import ArenaError

Verdict = Literal["better", "worse", "within-margin", "undecided"]

# A result that has not occurred gets this pseudo-count, as in fishtest and fastchess, so that no
# hypothesis has a likelihood of zero.
UNSEEN = 1e-3
MAX_ELO = 2000
# With a small margin, the likelihood ratio grows slowly even if one bot is far better. So the
# evidence also includes imaginary bets on each pair, which grow fast when the gap is wide. Each bet
# stakes one of these shares of its capital, and together they have the weight BETS_WEIGHT.
STAKES = (0.9, 0.5, 0.25, 0.125)
BETS_WEIGHT = 0.1


def llr(counts: Sequence[float], elo0: float, elo1: float) -> float:
    """The generalised log-likelihood ratio of `elo1` to `elo0`, in logistic Elo.

    `counts` are the pairs of games in which the tested bot scored 0, 0.5, 1, 1.5 and 2.
    """
    if len(counts) != 5 or not all(0 <= count < math.inf for count in counts):
        raise ArenaError("Give five counts, of the pairs that scored 0, 0.5, 1, 1.5 and 2.")
    if not (abs(elo0) <= MAX_ELO and abs(elo1) <= MAX_ELO):
        raise ArenaError(f"elo0 and elo1 must lie between -{MAX_ELO} and {MAX_ELO}.")
    return _likelihood(counts, score_of(elo1)) - _likelihood(counts, score_of(elo0))


def score_of(elo: float) -> float:
    return 1 / (1 + math.pow(10, -elo / 400))


def elo_of(score: float) -> float:
    return 400 * math.log10(score / (1 - score))


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval; an end that the games do not bound is None."""

    value: float
    low: float | None
    high: float | None

    def text(self, unit: str, digits: int = 0) -> str:
        value, low, high = (
            None if number is None else f"{number:+z.{digits}f}"
            for number in (self.value, self.low, self.high)
        )
        ends = f"{low} or more" if not high else f"{low} to {high}" if low else f"{high} or less"
        return f"{value} {unit} (95% interval {ends})" if low or high else f"{value} {unit}"


class Weights(NamedTuple):
    llr_better: float  # low values speak against "better by the margin"
    llr_worse: float
    evidence_better: float  # high values speak against "equal"
    evidence_worse: float


class PairedTest(ABC):
    """Weighs "equal" against "better by the margin" and against "worse by the margin".

    Without `opponents`, a pair's result is the tested bot's points in two games against the other
    bot. With them, each bot plays every opponent, and the result is the tested bot's points minus
    the other's.

    A pair whose result is in doubt, because another bot crashed, counts as whatever is worst for
    each verdict. Leaving it out would not do: a bot may crash only when it is losing.
    """

    unit: str  # of the lead
    digits: int

    def __init__(self, margin: float, error_rate: float, opponents: int) -> None:
        if not 0 < error_rate < 0.5:
            raise ArenaError(
                f"The error rate must be above 0 and below 0.5, not {error_rate:g}: "
                "no number of games makes a test certain."
            )
        self.margin, self.error_rate, self.opponents = margin, error_rate, opponents
        self.pairs = 0
        self.are_identical = False  # identical bots get a verdict without any game
        self.is_blocked = False  # the pairs in doubt stand in the way of every verdict
        self._is_within = False
        self.llr_better = self.llr_worse = 0.0
        self.evidence_better = self.evidence_worse = 0.0
        self.maps = 1  # the number of maps, which the pairs cycle through
        # By Ville's inequality, the chance that the evidence against a true hypothesis ever reaches
        # log(1 / p) is at most p. Equal bots can be misjudged in two directions, so each direction
        # gets half the error rate.
        self.upper, self.lower = math.log(2 / error_rate), math.log(error_rate)

    @property
    @abstractmethod
    def margin_text(self) -> str: ...

    @property
    @abstractmethod
    def sound_pairs(self) -> int:
        """How many pairs are not in doubt."""

    @abstractmethod
    def add(self, points: float, at_most: float | None = None) -> None:
        """With `at_most`, the pair's result is only known to lie between `points` and `at_most`."""

    @abstractmethod
    def estimate(self) -> Estimate:
        """The lead, in `unit`."""

    @property
    def standing(self) -> tuple[float, float]:
        """Where the questions "better?" and "worse?" stand, from `lower` (no) to `upper` (yes)."""
        return self.evidence_better, self.evidence_worse

    @property
    def verdict(self) -> Verdict:
        if self.are_identical:
            return "within-margin"
        if self.pairs % self.maps:  # the first few maps may all suit one bot
            return "undecided"
        if self.evidence_better >= self.upper:
            return "better"
        if self.evidence_worse >= self.upper:
            return "worse"
        return "within-margin" if self._is_within else "undecided"

    def _judge(self, at_lowest: Weights, at_highest: Weights) -> None:
        """Count a pair. The weights take all pairs in doubt at their lowest, and their highest."""
        self.pairs += 1
        self.llr_better, self.evidence_better = at_lowest.llr_better, at_lowest.evidence_better
        self.llr_worse, self.evidence_worse = at_highest.llr_worse, at_highest.evidence_worse
        self._is_within = max(at_highest.llr_better, at_lowest.llr_worse) <= self.lower
        may_be_worse = at_lowest.evidence_worse >= self.upper
        may_be_better = at_highest.evidence_better >= self.upper
        self.is_blocked = (
            self.verdict == "undecided"
            and not self.pairs % self.maps
            and (may_be_worse or may_be_better)
            and (may_be_worse or self.llr_better <= self.lower)
            and (may_be_better or self.llr_worse <= self.lower)
        )


class SequentialTest(PairedTest):
    """For wins, draws and losses. Its evidence is a likelihood ratio, blended with the bets."""

    def __init__(self, margin: float = 10, error_rate: float = 0.05, opponents: int = 0) -> None:
        super().__init__(margin, error_rate, opponents)
        if not 0 < margin <= MAX_ELO:
            raise ArenaError(f"The margin must be above 0 and at most {MAX_ELO:,} Elo.")
        self.unit, self.digits = ("points of score", 1) if opponents else ("Elo", 0)
        self.counts = [0] * (8 * opponents + 1 if opponents else 5)
        # `counts` leaves out the pairs in doubt. These two lists include them, at their lowest and
        # at their highest possible result.
        self._lowest, self._highest = self.counts.copy(), self.counts.copy()
        # A difference of scores spans twice the range of a score.
        self._shift = (score_of(margin) - 0.5) / (2 if opponents else 1)

    @property
    def margin_text(self) -> str:
        if self.opponents:
            return f"{100 * (score_of(self.margin) - 0.5):.2g} points of score"
        return f"{self.margin:g} Elo"

    @property
    def sound_pairs(self) -> int:
        return sum(self.counts)

    def add(self, points: float, at_most: float | None = None) -> None:
        lowest, highest = (
            round(2 * result) + 4 * self.opponents
            for result in (points, points if at_most is None else at_most)
        )
        self.counts[lowest] += lowest == highest
        self._lowest[lowest] += 1
        self._highest[highest] += 1
        at_lowest = self._weigh(self._lowest)
        at_highest = at_lowest if self._highest == self._lowest else self._weigh(self._highest)
        self._judge(at_lowest, at_highest)

    def _weigh(self, counts: Sequence[int]) -> Weights:
        equal = _likelihood(counts, 0.5)
        better = _likelihood(counts, 0.5 + self._shift) - equal
        worse = _likelihood(counts, 0.5 - self._shift) - equal
        return Weights(better, worse, _evidence(better, counts), _evidence(worse, counts[::-1]))

    def estimate(self) -> Estimate:
        """The lead in Elo or, against opponents, in percentage points of score."""
        if not (pairs := sum(self.counts)):
            return Estimate(0, 0, 0) if self.are_identical else Estimate(0, None, None)
        mean = sum(i * n for i, n in enumerate(self.counts)) / (len(self.counts) - 1) / pairs
        centre = min(max(mean, 1e-6), 1 - 1e-6)
        cutoff = _likelihood(self.counts, centre) - 1.96**2 / 2

        def end(extreme: float) -> float | None:
            if _likelihood(self.counts, extreme) >= cutoff:
                return None
            return self._lead(
                brentq(lambda m: _likelihood(self.counts, m) - cutoff, centre, extreme)
            )

        if mean in (0, 1) and not self.opponents:  # as if one more game had been drawn
            mean = (2 * pairs * mean + 0.5) / (2 * pairs + 1)
        return Estimate(self._lead(mean), end(1e-6), end(1 - 1e-6))

    def _lead(self, mean: float) -> float:
        return 200 * (mean - 0.5) if self.opponents else elo_of(mean)


def _evidence(ratio: float, counts: Sequence[int]) -> float:
    """The log of a weighted mean of the likelihood ratio and the bets' capital, which starts at 1.

    Between equal bots each bet is fair, so Ville's inequality holds for the mean as well.
    """
    last = len(counts) - 1
    logs = [math.log(1 - BETS_WEIGHT) + ratio]
    for stake in STAKES:
        gains = [n * math.log1p(stake * (2 * i / last - 1)) for i, n in enumerate(counts)]
        logs.append(math.log(BETS_WEIGHT / len(STAKES)) + sum(gains))
    top = max(logs)
    return top + math.log(sum([math.exp(log - top) for log in logs]))


def _likelihood(counts: Sequence[float], mean: float) -> float:
    """The highest log-likelihood of any distribution with this mean, up to a constant.

    `counts` are of results that are evenly spaced from 0 to 1.
    """
    last = len(counts) - 1
    cells = [(count or UNSEEN, i / last - mean) for i, count in enumerate(counts)]

    def slope(tilt: float) -> float:
        return sum([count * gap / (1 + tilt * gap) for count, gap in cells])

    inside = 1 - 1e-15
    lowest, highest = -inside / (1 - mean), inside / mean
    # The root may be closer to an end than floating point can resolve.
    if slope(lowest) <= 0 or slope(highest) >= 0:
        tilt = lowest if slope(lowest) <= 0 else highest
    else:
        tilt = brentq(slope, lowest, highest, maxiter=500)
    return -sum([count * math.log1p(tilt * gap) for count, gap in cells])
