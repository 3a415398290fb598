"""The standard errors of a logistic fit, clustered by seed.

An *observation* is all games on one seed of one map, or one game that has no seed. The observations
of a *stratum* repeat one experiment on different seeds, so their mean is not noise and is removed.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit, stdtr, stdtrit

from orchestrator.analysis.logistic import Design, Pairings
from orchestrator.analysis.results import ENOUGH_SEEDS, NO_SEED, Flags, Floats, Ints, Results

# The measured variance is blended with the model's variance, weighted as this many observations, so
# that a few equal results never look certain.
PRIOR_OBSERVATIONS = 2
DENSE = 0.1  # a matrix that is fuller than this is quicker to multiply as an array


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
        both = np.ix_([first, second], [first, second])
        pair = Uncertainty(self.measured[both], self.modelled[both], self.observations[both[1]])
        error, freedom = pair._error(np.array([[1.0, -1.0]]), pair.observations.min())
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


def uncertainty(
    results: Results,
    pairings: Pairings,
    design: Design,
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
    modelled = np.asarray(np.linalg.pinv(design.gram(information), 1e-13, hermitian=True), float)

    pairing = pairings.of_row
    residuals = results.score - expected.take(pairing)
    residuals *= results.times
    residuals *= measurable.take(pairing)

    is_alone = results.seed == NO_SEED
    alone = pairing[is_alone]
    spread = design.gram(_sums(alone, residuals[is_alone] ** 2, len(lead)))
    observations = _counts(design, np.bincount(alone, minlength=len(lead)))
    if len(alone):
        pairing, residuals = pairing[~is_alone], residuals[~is_alone]
    if len(pairing):
        seed, maps = results.seeds
        if len(maps) >= ENOUGH_SEEDS:
            of_seeds, seen = _by_seed(design, seed, maps, pairing, residuals)
            spread += of_seeds
        else:
            # There are too few seeds to cluster by. Cluster by pair of bots and seed instead, and
            # scale the result up if whole seeds vary more than that.
            shape, cell = (len(maps), len(lead)), seed * len(lead) + pairing
            sums = _sums(cell, residuals, math.prod(shape)).reshape(shape)
            played = np.zeros(shape, bool)
            played.ravel()[cell] = True
            totals = sparse.csr_array(np.array([design.totals(row) for row in sums]))
            least = (spread + _scatter(totals, maps)).trace()
            of_pairs, seen = _by_pair(design, pairings.swapped, maps, sums, played)
            spread += of_pairs
            if least > spread.trace() > 1e-9:
                spread *= least / spread.trace()
        observations += seen
    spread += design.gram(information * ~measurable)
    return Uncertainty(modelled @ spread @ modelled, modelled, observations)


def _by_seed(
    design: Design, seed: Ints, maps: Ints, pairing: Ints, residuals: Floats
) -> tuple[Floats, Floats]:
    """The covariance of the residuals' sum, and the number of observations of each estimate."""
    shape = len(maps), design.size
    if math.prod(shape) <= 4 * len(seed):  # a table of every seed and bot is not too large
        sums, took_part, starts = np.zeros(math.prod(shape)), np.zeros(shape), seed * design.size
        for columns, values in design.terms:
            cell, value = starts + columns[pairing], values[pairing]
            sums += np.bincount(cell, residuals * value, len(sums))
            took_part.ravel()[cell[value != 0]] = 1
        return _scatter(sparse.csr_array(sums.reshape(shape)), maps), took_part.sum(axis=0)
    columns, values = (np.array(both)[:, pairing] for both in zip(*design.terms, strict=True))
    places = np.tile(seed, len(columns)), columns.ravel()
    rows, met = (
        sparse.csr_array((v.ravel(), places), shape) for v in (values * residuals, abs(values))
    )
    return _scatter(rows, maps), (met > 0).sum(axis=0).astype(float)


def _by_pair(
    design: Design, swapped: Ints, maps: Ints, sums: Floats, played: Flags
) -> tuple[Floats, Floats]:
    """As `_by_seed`, where an observation is two bots' games on a seed, from both sides.

    `sums` and `played` have a row for each seed and a column for each pairing.
    """
    has_swapped = swapped >= 0
    played = played | (played.take(swapped, axis=1) & has_swapped)
    own, shared = np.zeros((2, len(swapped)))
    for seeds in (np.flatnonzero(maps == number) for number in np.unique(maps)):
        sizes, on_map = played[seeds].sum(axis=0), sums[seeds]
        total, others = on_map.sum(axis=0), np.maximum(sizes - 1, 1)
        for products, partner in ((own, on_map), (shared, on_map.take(swapped, axis=1))):
            products += np.einsum("sp,sp->p", on_map, partner) * sizes / others
            products -= total * partner.sum(axis=0) * (sizes > 1) / others
    spread = design.gram(own) + design.gram(shared * has_swapped, swapped)
    return spread, _counts(design, played.sum(axis=0) / (1 + has_swapped))


def _counts(design: Design, observations: Floats | Ints) -> Floats:
    """For each estimate, the sum over the pairings that bear on it."""
    counts = (np.bincount(c, observations * (v != 0), design.size) for c, v in design.terms)
    return np.asarray(sum(counts), float)


def _sums(places: Ints, values: Floats, size: int) -> Floats:
    return np.asarray(np.bincount(places, values, size), float)


def _scatter(rows: sparse.csr_array, stratum: Ints) -> Floats:
    """The covariance of the rows' sum."""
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
