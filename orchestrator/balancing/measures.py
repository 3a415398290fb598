"""What changed between variants, with intervals from resampling whole seeds.

Every variant is measured on the same resample, so what a seed does to all of them cancels.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import ndtr, stdtrit
from threadpoolctl import threadpool_limits

from orchestrator.analysis.circles import nash_mixture
from orchestrator.analysis.logistic import ELO_PER_LOGIT, fit
from orchestrator.analysis.results import ENOUGH_SEEDS, Flags, Floats
from orchestrator.balancing.notes import Fight
from orchestrator.balancing.tallies import Tallies
from orchestrator.game import Game

RESAMPLES = 400
DRAW = 0.01  # games added to each pairing, so that a resample's perfect score has a finite Elo
COLUMNS = ["measure", "item", "variant", "value", "low", "high"]
CHANGE = ["change", "change_low", "change_high"]

# A measure, its items, the number of seeds, and values by [variant, resample, item].
Measured = tuple[str, Sequence[str], int, Floats]


def measure(tallies: Tallies, fights: Mapping[str, Sequence[Fight]], game: Game) -> pd.DataFrame:
    """A row for each measure, item and variant. What the games do not measure is missing."""
    rows = []
    for name, items, seeds, values in (*_of_games(tallies, game), *_of_fights(fights)):
        for number, item in enumerate(items):
            reference = values[0, :, number]
            for place, variant in enumerate(fights):
                own = values[place, :, number]
                change = _estimate(own - reference, seeds) if place else [np.nan] * 3
                rows.append([name, item, variant, *_estimate(own, seeds), *change])
    return pd.DataFrame(rows, columns=[*COLUMNS, *CHANGE]).dropna(subset="value", ignore_index=True)


def _of_games(tallies: Tallies, game: Game) -> Iterator[Measured]:
    seeds = tallies.games.shape[1]

    def totals(by_seed: Floats) -> Floats:
        return np.asarray(np.einsum("rs,vs...->vr...", _resamples(seeds), by_seed, optimize=True))

    points, games = totals(tallies.points), totals(tallies.games)[..., None]
    meetings = points + points.swapaxes(-1, -2)
    rated = _rated_together(points[:, 0])
    if rated.sum() > 1:
        elo = np.array([[_elo(table[rated][:, rated]) for table in own] for own in points])
        yield "elo", [tallies.bots[bot] for bot in np.flatnonzero(rated)], seeds, elo
    yield "score", tallies.bots, seeds, points.sum(axis=-1) / meetings.sum(axis=-1)
    edge = (points - meetings / 2) / np.maximum(meetings, 1)
    yield "nash", tallies.bots, seeds, _mixtures(edge)
    seconds = game.tick_seconds * totals(tallies.ticks)[..., None] / games
    yield "length", ["mean"], seeds, seconds
    ends = totals(np.stack([tallies.tick_limits, tallies.forfeits], axis=-1)) / games
    yield "outcome", ["tick limit", "forfeit"], seeds, ends
    samples = np.maximum(totals(tallies.samples), 1)[..., None]
    yield "units", game.unit_metrics, seeds, totals(tallies.units) / samples


def _of_fights(fights: Mapping[str, Sequence[Fight]]) -> Iterator[Measured]:
    scores = [{(f.unit, f.against): f.scores for f in own} for own in fights.values()]
    pairs = {pair: len(found) for own in scores for pair, found in own.items()}
    for pair, seeds in pairs.items():
        by_seed = np.array([own.get(pair, [np.nan] * seeds) for own in scores])
        means = by_seed @ _resamples(seeds).T / seeds
        yield "fight", [" against ".join(pair)], seeds, means[..., None]


def _rated_together(points: Floats) -> Flags:
    """The most bots that, under every variant, all took points from each other."""
    kept = np.ones(points.shape[1], bool)
    while True:
        among = [sparse.csr_array(table * kept * kept[:, None]) for table in points]
        groups = [connected_components(table, connection="strong")[1] for table in among]
        group = np.unique(groups, axis=1, return_inverse=True)[1].ravel()
        largest: Flags = kept & (group == np.bincount(group[kept]).argmax())
        if (largest == kept).all():
            return kept
        kept = largest


def _mixtures(edge: Floats) -> Floats:
    beats_all = (edge > 0).sum(axis=-1) == edge.shape[-1] - 1
    mixtures: Floats = beats_all.astype(float)
    import_module("scipy.optimize")  # so that the limit reaches its BLAS
    # On matrices this small, BLAS threads make the solver ten times slower on a busy machine.
    with threadpool_limits(1):
        for place in zip(*np.nonzero(~beats_all.any(axis=-1)), strict=True):
            mixtures[place] = nash_mixture(edge[place])
    return mixtures.round(3)


def _elo(points: Floats) -> Floats:
    a, b = np.triu_indices(len(points), 1)
    won, games = points[a, b] + DRAW / 2, points[a, b] + points[b, a] + DRAW
    strength = fit(_design(len(points)), won, games)
    return np.asarray(ELO_PER_LOGIT * (strength - strength.mean()))


@cache
def _design(bots: int) -> sparse.csr_array:
    a, b = np.triu_indices(bots, 1)
    return sparse.csr_array(np.eye(bots)[a] - np.eye(bots)[b])


def _resamples(seeds: int) -> Floats:
    """How often each counts each seed. The first is the run as it was played."""
    size = RESAMPLES if seeds >= ENOUGH_SEEDS else 0
    drawn = np.random.default_rng(0).multinomial(seeds, np.full(seeds, 1 / seeds), size)
    return np.vstack([np.ones(seeds), drawn])


def _estimate(values: Floats, seeds: int) -> list[float]:
    """With a 95% interval, if the seeds are enough and not all alike."""
    value, *resampled = values = values.round(9) + 0.0
    if not resampled or np.ptp(values) == 0:
        return [value, np.nan, np.nan]
    # Plain percentiles are too narrow for few seeds; Hesterberg (2015) widens them so.
    tail = ndtr(stdtrit(seeds - 1, 0.025) * np.sqrt(seeds / (seeds - 1)))
    low, high = np.quantile(resampled, [tail, 1 - tail])
    return [value, min(low, value), max(high, value)]
