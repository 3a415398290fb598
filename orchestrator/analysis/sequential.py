"""A sequential test of whether one bot is better than another, a pair of games at a time."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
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
        if low and high:
            return f"{value} {unit} (95% interval {low} to {high})"
        if low or high:
            bound = f"at least {low}" if low else f"at most {high}"
            return f"{value} {unit} (with 95% confidence, {bound})"
        return f"{value} {unit}"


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
    least_lead: float  # the margin, in that unit
    _shift: float  # the margin, where a pair's results run from 0 to 1

    def __init__(self, margin: float, error_rate: float, opponents: int) -> None:
        if not 0 < error_rate < 0.5:
            raise ArenaError(
                f"The error rate must be above 0 and below 0.5, not {error_rate:g}: "
                "no number of games makes a test certain."
            )
        self.margin, self.error_rate, self.opponents = margin, error_rate, opponents
        self.pairs = self.sound_pairs = 0  # the latter are not in doubt
        self.maps = 1  # the number of maps, which the pairs cycle through
        self.are_identical = False  # identical bots get a verdict without any game
        self.is_blocked = False  # the pairs in doubt stand in the way of every verdict
        self.weights = Weights(0.0, 0.0, 0.0, 0.0)
        # Where the questions "better?" and "worse?" stand, from `lower` (no) to `upper` (yes). The
        # verdict follows from this alone, so whatever shows it agrees with the verdict.
        self.standing = 0.0, 0.0
        # By Ville's inequality, the chance that the evidence against a true hypothesis ever reaches
        # log(1 / p) is at most p. Equal bots can be misjudged in two directions, so each direction
        # gets half the error rate.
        self.upper, self.lower = math.log(2 / error_rate), math.log(error_rate)

    @property
    def margin_text(self) -> str:
        size = f"{self.least_lead:.{2 if self.digits else 6}g}"
        return f"{size} {self.unit.replace('points', 'point') if size == '1' else self.unit}"

    @property
    def verdict(self) -> Verdict:
        return "within-margin" if self.are_identical else self._verdict_at(self.standing)

    def add(self, points: float, at_most: float | None = None) -> None:
        """With `at_most`, the pair's result is only known to lie between `points` and `at_most`."""
        self._count(points, points if at_most is None else at_most)
        self.pairs += 1
        self.sound_pairs += at_most in (None, points)
        if self.pairs % self.maps:  # the first few maps may all suit one bot
            return
        at_lowest, at_highest = self._weigh(1)
        self.standing = self._standing_at(at_lowest, at_highest)
        self.weights = at_lowest._replace(
            llr_worse=at_highest.llr_worse, evidence_worse=at_highest.evidence_worse
        )
        may_be_worse = at_lowest.evidence_worse >= self.upper
        may_be_better = at_highest.evidence_better >= self.upper
        self.is_blocked = (
            self.verdict == "undecided"
            and (may_be_worse or may_be_better)
            and (may_be_worse or self.weights.llr_better <= self.lower)
            and (may_be_better or self.weights.llr_worse <= self.lower)
        )

    def estimate(self) -> Estimate:
        """The lead, in `unit`, with an interval that agrees with the verdict.

        The usual interval is for one look at the games, and the test allows for many. So the
        interval is widened to hold what the test leaves open, and cut at what it has ruled out.
        """
        if self.are_identical:
            return Estimate(0, 0, 0)
        usual, margin = self._usual_estimate(), self.least_lead
        low = -math.inf if usual.low is None else usual.low
        high = math.inf if usual.high is None else usual.high
        may_be_better, may_be_worse = (weight > self.lower for weight in self.standing)
        low, high = {
            "better": (max(low, 0), high),
            "worse": (low, min(high, 0)),
            "within-margin": (max(low, -margin), min(high, margin)),
            "undecided": (min(low, -margin * may_be_worse), max(high, margin * may_be_better)),
        }[self.verdict]
        return Estimate(usual.value, *(end if math.isfinite(end) else None for end in (low, high)))

    def pairs_to_decide(self) -> int:
        """About how many more pairs a verdict takes, if the results go on as they have."""

        def decides(more: int) -> bool:
            standing = self._standing_at(*self._weigh(1 + more / self.pairs))
            return self._verdict_at(standing) != "undecided"

        # At a lead of half the margin the evidence stands still, and chance ends the test. The
        # first term is Wald's mean time for that, and the second is for results that never vary.
        hardest = -self.lower * (self.upper * self._variance() / self._shift**2 + 1 / self._shift)
        more = bisect_left(range(math.ceil(hardest)), True, 1, key=decides)
        return more + -(self.pairs + more) % self.maps

    def _standing_at(self, at_lowest: Weights, at_highest: Weights) -> tuple[float, float]:
        def joined(yes: float, no: float) -> float:
            if yes >= self.upper or no <= self.lower:
                return yes if yes >= self.upper else no
            return max(yes, 0) + min(no, 0)

        better = joined(at_lowest.evidence_better, at_highest.llr_better)
        return better, joined(at_highest.evidence_worse, at_lowest.llr_worse)

    def _verdict_at(self, standing: tuple[float, float]) -> Verdict:
        if max(standing) >= self.upper:
            return "better" if standing[0] >= self.upper else "worse"
        return "within-margin" if max(standing) <= self.lower else "undecided"

    @abstractmethod
    def _count(self, lowest: float, highest: float) -> None: ...

    @abstractmethod
    def _weigh(self, times: float) -> tuple[Weights, Weights]:
        """With the pairs in doubt at their lowest and highest, had each pair come `times` over."""

    @abstractmethod
    def _usual_estimate(self) -> Estimate: ...

    @abstractmethod
    def _variance(self) -> float:
        """Of the results that are not in doubt, on a scale from 0 to 1."""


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
        self.least_lead = 200 * self._shift if opponents else margin

    def _count(self, lowest: float, highest: float) -> None:
        low, high = (round(2 * result) + 4 * self.opponents for result in (lowest, highest))
        self.counts[low] += low == high
        self._lowest[low] += 1
        self._highest[high] += 1

    def _weigh(self, times: float) -> tuple[Weights, Weights]:
        def weights(seen: Sequence[int]) -> Weights:
            counts = [times * count for count in seen]
            equal = _likelihood(counts, 0.5)
            better = _likelihood(counts, 0.5 + self._shift) - equal
            worse = _likelihood(counts, 0.5 - self._shift) - equal
            return Weights(better, worse, _evidence(better, counts), _evidence(worse, counts[::-1]))

        at_lowest = weights(self._lowest)
        return at_lowest, at_lowest if self._highest == self._lowest else weights(self._highest)

    def _variance(self) -> float:
        return float(np.linspace(0, 1, len(self.counts)).repeat(self.counts).var())

    def _usual_estimate(self) -> Estimate:
        """The lead in Elo or, against opponents, in percentage points of score."""
        if not (pairs := self.sound_pairs):
            return Estimate(0, None, None)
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


def _evidence(ratio: float, counts: Sequence[float]) -> float:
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
