"""What changed between variants, with intervals from resampling whole seeds.

Elo has the intervals of all other ratings. For the rest, every variant is measured on the same
resample, so what a seed does to all of them cancels.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
import scipy.optimize  # noqa: F401 (loaded now, so that `threadpool_limits` reaches its BLAS)
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import ndtr, stdtrit
from threadpoolctl import threadpool_limits

from orchestrator.analysis.circles import nash_mixture
from orchestrator.analysis.ratings import Ratings, rate
from orchestrator.analysis.results import ENOUGH_SEEDS, Flags, Floats
from orchestrator.game import Game
from orchestrator.studies.balancing.notes import Fight, Notes
from orchestrator.studies.balancing.tallies import Tallies

RESAMPLES = 400
COLUMNS = ["measure", "item", "variant", "value", "low", "high"]
CHANGE = ["change", "change_low", "change_high"]

# A measure, its items, the number of seeds, and values by [variant, resample, item].
Measured = tuple[str, Sequence[str], int, Floats]


def measure(tallies: Tallies, notes: Notes, game: Game) -> pd.DataFrame:
    """A row for each measure, item and variant. What the games do not measure is missing."""
    variants = list(notes.fights)
    rows = list(_of_ratings(tallies, variants))
    fights = *_of_fights("fight", notes.fights), *_of_fights("micro-fight", notes.micro_fights)
    for name, items, seeds, values in (*_of_games(tallies, game), *fights):
        for number, item in enumerate(items):
            reference = values[0, :, number]
            for place, variant in enumerate(variants):
                own = values[place, :, number]
                change = _estimate(own - reference, seeds) if place else [np.nan] * 3
                rows.append([name, item, variant, *_estimate(own, seeds), *change])
    return pd.DataFrame(rows, columns=[*COLUMNS, *CHANGE]).dropna(subset="value", ignore_index=True)


def _of_ratings(tallies: Tallies, variants: Sequence[str]) -> Iterator[list[object]]:
    """Each variant is rated in one fit with the first, as a pool of its own on the same seeds."""
    numbers = np.flatnonzero(_rated_together(tallies.points.sum(axis=1))).tolist()
    if len(numbers) < 2:
        return
    results = tallies.results[tallies.results[["a", "b"]].isin(numbers).all(axis=1)]
    fits = []
    for place in range(len(variants)):
        both = results[results["variant"].isin([0, place])]
        names = {f"bot_{side}": both["variant"] * len(tallies.bots) + both[side] for side in "ab"}
        fits.append(rate(both.assign(**names)))

    def weights_of(number: int, place: int, sign: int) -> dict[str, float]:
        """Of the bot's rating less the mean of its variant."""
        shares = ((other, (other == number) - 1 / len(numbers)) for other in numbers)
        return {str(place * len(tallies.bots) + other): sign * share for other, share in shares}

    def estimate(fit: Ratings, weights: dict[str, float]) -> list[float]:
        elo = fit.table.set_index("bot")["elo"]
        value = round(sum(weight * elo[bot] for bot, weight in weights.items()), 6) + 0.0
        margin = fit.margin_of(weights) if tallies.seeds >= ENOUGH_SEEDS else np.nan
        return [value, value - margin, value + margin]

    for number in numbers:
        for place, (variant, fit) in enumerate(zip(variants, fits, strict=True)):
            own = weights_of(number, place, 1)
            change = estimate(fit, own | weights_of(number, 0, -1)) if place else [np.nan] * 3
            yield ["elo", tallies.bots[number], variant, *estimate(fit, own), *change]


def _of_games(tallies: Tallies, game: Game) -> Iterator[Measured]:
    seeds = tallies.games.shape[1]

    def totals(by_seed: Floats) -> Floats:
        return np.asarray(np.einsum("rs,vs...->vr...", _resamples(seeds), by_seed, optimize=True))

    points, games = totals(tallies.points), totals(tallies.games)[..., None]
    meetings = points + points.swapaxes(-1, -2)
    yield "score", tallies.bots, seeds, points.sum(axis=-1) / meetings.sum(axis=-1)
    edge = (points - meetings / 2) / np.maximum(meetings, 1)
    yield "nash", tallies.bots, seeds, _mixtures(edge)
    seconds = game.tick_seconds * totals(tallies.ticks)[..., None] / games
    yield "length", ["mean"], seeds, seconds
    ends = totals(np.stack([tallies.tick_limits, tallies.forfeits], axis=-1)) / games
    yield "outcome", ["tick limit", "forfeit"], seeds, ends
    samples = np.maximum(totals(tallies.samples), 1)[..., None]
    yield "units", game.unit_metrics, seeds, totals(tallies.units) / samples


def _of_fights(name: str, fights: Mapping[str, Sequence[Fight]]) -> Iterator[Measured]:
    scores = [{(f.unit, f.against): f.scores for f in own} for own in fights.values()]
    pairs = {pair: len(found) for own in scores for pair, found in own.items()}
    for pair, seeds in pairs.items():
        by_seed = np.array([own.get(pair, [np.nan] * seeds) for own in scores])
        means = by_seed @ _resamples(seeds).T / seeds
        yield name, [" against ".join(pair)], seeds, means[..., None]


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
    # On matrices this small, BLAS threads make the solver ten times slower on a busy machine.
    with threadpool_limits(1):
        for place in zip(*np.nonzero(~beats_all.any(axis=-1)), strict=True):
            mixtures[place] = nash_mixture(edge[place])
    return mixtures.round(3)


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
