"""The working estimate from which a league chooses games. It is refitted after every round.

Unlike the ratings that are shown, it is finite for every version, even one without games, since
each version is taken to have drawn one game with its parent.
"""

import numpy as np
from scipy.special import expit

from orchestrator.analysis.results import Flags, Floats, Ints

MAX_STEP = 1.0  # logits; a longer step of Newton's method may overshoot
TOLERANCE = 0.01  # logits; the error that remains is about the square of the last step
MAX_STEPS = 100
FIELD = 48  # versions; a worker keeps about this many bots loaded
REACH = 2.5  # logits beyond a version's closest opponent, or about 430 Elo


class Strengths:
    """`points[i, j]` is what version i has taken from version j. Strengths are in logits."""

    def __init__(self, points: Floats, parents: Ints, start: Floats | None = None) -> None:
        size = len(points)
        imagined = np.zeros((size, size))
        imagined[np.arange(size), parents] = 0.5
        points = points + imagined + imagined.T
        games, total = points + points.T, points.sum(axis=1)
        strength = np.zeros(size) if start is None else start
        for _ in range(MAX_STEPS):
            expected = expit(strength[:, None] - strength)
            information = games * expected * (1 - expected)
            # Adding 1 throughout fixes the mean, which games do not, and changes no difference.
            curvature = np.diag(information.sum(axis=1)) - information + 1
            step = np.linalg.solve(curvature, total - (games * expected).sum(axis=1))
            longest = np.abs(step).max()
            strength = strength + step / max(longest / MAX_STEP, 1)
            if longest < TOLERANCE:
                break
        self.strength: Floats = strength
        self.expected: Floats = expected  # the row's score against the column
        self._curvature, self._information = curvature, information
        self._surprise = points - games * expected
        self.information: Floats = information.sum(axis=1)  # how well each version is measured

    def field(self, active: Flags) -> Flags:
        """For each version, the active ones that are closest to it and give it a real game."""
        gaps = np.where(active, np.abs(self.strength[:, None] - self.strength), np.inf)
        np.fill_diagonal(gaps, np.inf)
        nearest = np.sort(gaps, axis=1)
        reach = np.minimum(nearest[:, :FIELD][:, -1], nearest[:, 0] + REACH)
        return np.asarray(gaps <= reach[:, None])

    def flattery(self, field: Flags) -> Floats:
        """The variance that each rating owes to the choice of its opponents, and not to chance.

        It is small if match-ups go as the ratings say, or if the version has met its field evenly.
        """
        even = field * self.expected * (1 - self.expected) + 1e-300
        met, fair = (m / m.sum(axis=1, keepdims=True) for m in (self._information, even))
        return np.asarray(self._matchup_variance() * ((met - fair) ** 2).sum(axis=1))

    def lead_errors(self, versions: list[int], flattery: Floats) -> Floats:
        """The standard error of each of these versions' leads over every version."""
        covariance = np.linalg.inv(self._curvature) + np.diag(flattery)
        own = np.diag(covariance)
        variance = own[versions, None] + own - 2 * covariance[versions]
        return np.asarray(np.sqrt(np.maximum(variance, 0)))

    def _matchup_variance(self) -> float:
        """How far match-ups depart from the ratings, beyond chance, by the method of moments."""
        telling = np.triu(self._information > 1, 1)
        information = self._information[telling]
        freedom = max(len(information) - len(self.strength) + 1, 0)
        excess = (self._surprise[telling] ** 2 / information).sum() - freedom
        return float(max(excess, 0) / max(information.sum(), 1))
