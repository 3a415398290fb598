"""Logistic regression over pairings of bots, with standard errors clustered by seed."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit, stdtr, stdtrit

from orchestrator.analysis.results import Flags, Floats, Ints, Results

ELO_PER_LOGIT = 400 / math.log(10)
# The measured variance is blended with the model's variance, weighted as this many observations, so
# that a few equal results never look certain.
PRIOR_OBSERVATIONS = 2
DENSE = 0.1  # a matrix that is fuller than this is quicker to multiply as an array


@dataclass(frozen=True)
class Pairings:
    """The ordered pairs of bots (a, b) that played, with the points that a scored."""

    a: Ints
    b: Ints
    games: Floats
    points: Floats
    of_row: Ints  # the pairing of each row of the results
    design: sparse.csr_array  # [pairing, bot]: +1 for a, -1 for b

    @classmethod
    def of(cls, results: Results) -> Pairings:
        games = results.per_pairing(1)
        a, b = np.nonzero(games)
        numbers = np.cumsum(games > 0) - 1
        bots = sparse.eye_array(len(results.bots), format="csr")
        points = results.per_pairing(results.score)[a, b]
        return cls(a, b, games[a, b], points, numbers[results.pairing], bots[a] - bots[b])


@dataclass(frozen=True)
class Uncertainty:
    """The measured and the model's covariance of the estimates, with the sample sizes."""

    measured: Floats
    modelled: Floats
    observations: Floats  # for each estimate

    def margins(self, reference: Floats) -> Floats:
        """Half the 95% interval of each element of `estimates - reference @ estimates`."""
        contrasts = np.eye(len(reference)) - reference
        error, freedom = self._error(contrasts, self.observations)
        return np.asarray(stdtrit(freedom, 0.975) * error)

    def margin_of(self, contrast: Floats) -> float:
        """Half the 95% interval of one weighted sum of the estimates."""
        error, freedom = self._error(contrast[None], self.observations[contrast != 0].min())
        return float(stdtrit(freedom, 0.975) * error[0])

    def chance_above(self, first: int, second: int, lead: float) -> float:
        contrast = np.zeros((1, len(self.observations)))
        contrast[0, [first, second]] = 1, -1
        error, freedom = self._error(contrast, self.observations[[first, second]].min())
        return float(stdtr(freedom, lead / error[0]))

    def _error(self, contrasts: Floats, observations: Floats) -> tuple[Floats, Floats]:
        measured, modelled = (
            np.maximum(((contrasts @ covariance) * contrasts).sum(axis=1), 0)
            for covariance in (self.measured, self.modelled)
        )
        weight = observations - 1 + PRIOR_OBSERVATIONS
        variance = ((observations - 1) * measured + PRIOR_OBSERVATIONS * modelled) / weight
        # Satterthwaite's degrees of freedom: only the measured part is itself uncertain.
        return np.sqrt(variance), weight**2 / np.maximum(observations - 1, 1)


def fit(
    design: sparse.csr_array, points: Floats, games: Floats, offset: Floats | float = 0
) -> Floats:
    """Maximum likelihood by Newton's method. Coefficients that no game constrains stay at 0."""

    def likelihood(coefficients: Floats) -> float:
        lead = design @ coefficients + offset
        return float(np.sum(games * log_expit(lead) - (games - points) * lead))

    coefficients = np.zeros(design.shape[1])
    best = likelihood(coefficients)
    for _ in range(200):
        expected = expit(design @ coefficients + offset)
        curvature = _gram(design, games * expected * (1 - expected))
        # Only differences of ratings count, so the matrix is singular without a ridge.
        curvature[np.diag_indices_from(curvature)] += 1e-12 * curvature.max() + 1e-12
        gradient = design.T @ (points - games * expected)
        step = np.linalg.solve(curvature, gradient)
        if gradient @ step < 1e-13 * (1 - best):
            return np.asarray(coefficients + step)
        while (reached := likelihood(coefficients + step)) < best:
            step /= 2
        coefficients, best = coefficients + step, reached
    return coefficients


def uncertainty(
    results: Results,
    pairings: Pairings,
    design: sparse.csr_array,
    lead: Floats,
    games: Floats,
    measurable: Flags,
) -> Uncertainty:
    """The cluster-robust (sandwich) covariance of a fit that gives each pairing `lead`.

    In a pairing that is not `measurable`, one side won every game, so the model's variance is used
    for it.
    """
    expected = expit(lead)
    information = games * expected * (1 - expected)
    modelled = np.asarray(np.linalg.pinv(_gram(design, information), 1e-13, hermitian=True), float)

    residuals = results.score - expected[pairings.of_row]
    residuals *= results.times
    residuals *= measurable[pairings.of_row]

    def measure(by_pair: bool) -> tuple[sparse.csr_array, Floats]:
        observation, stratum = results.observations(by_pair)
        # Sort the rows by observation, in linear time. A pairing may be in one several times.
        rows = sparse.csc_array((residuals, observation, np.arange(len(residuals) + 1))).tocsr()
        layout = rows.data, pairings.of_row[rows.indices], rows.indptr
        sums = sparse.csr_array(layout, (len(stratum), len(lead)))
        return sums, _scatter(sums @ design, stratum)

    by_observation, spread = measure(by_pair=False)
    if results.has_few_seeds:
        # There are too few seeds to cluster by. Cluster by pair of bots and seed instead, and scale
        # the result up if whole seeds vary more than that.
        of_seeds = spread.trace()
        by_observation, spread = measure(by_pair=True)
        if of_seeds > spread.trace() > 1e-9:
            spread *= of_seeds / spread.trace()
    spread += _gram(design, information * ~measurable)

    by_observation.data[:] = 1
    took_part = by_observation @ abs(design)
    observations = np.bincount(took_part.indices, minlength=design.shape[1]).astype(float)
    return Uncertainty(modelled @ spread @ modelled, modelled, observations)


def _scatter(rows: sparse.csr_array, stratum: Ints) -> Floats:
    """The covariance of the rows' sum. Each stratum's mean is removed, as it is not noise."""
    sizes = np.bincount(stratum)
    members = sparse.csr_array((np.ones(len(stratum)), (stratum, np.arange(len(stratum)))))
    repeated = np.flatnonzero(sizes > 1)
    total = _gram(rows, (sizes / np.maximum(sizes - 1, 1))[stratum])
    return total - _gram(members[repeated] @ rows, 1 / (sizes[repeated] - 1))


def _gram(matrix: sparse.csr_array, weights: Floats) -> Floats:
    if matrix.nnz > DENSE * math.prod(matrix.shape):
        dense = matrix.toarray()
        return np.asarray((dense.T * weights) @ dense)
    weighted = matrix.data * weights.repeat(np.diff(matrix.indptr)), matrix.indices, matrix.indptr
    return np.asarray((matrix.T.tocsr() @ sparse.csr_array(weighted, matrix.shape)).toarray())
