"""A balance run's tables, summed by variant and seed a batch at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from orchestrator.analysis.results import SEED_CLASSES, Floats, Ints
from orchestrator.errors import ArenaError
from orchestrator.store.manifest import Subset
from orchestrator.store.stored_run import StoredRun
from orchestrator.store.subsets import within

COLUMNS = ["game_id", "conditions", "map", "seed", "bot_a", "bot_b", "score_a", "outcome", "ticks"]


@dataclass(frozen=True)
class Tallies:
    """Each array is indexed [variant, seed, ...]. Past `SEED_CLASSES`, seeds share an index."""

    bots: list[str]
    seeds: int  # that every variant has played in full; no others count
    points: Floats  # [bot, opponent]
    games: Floats
    ticks: Floats
    tick_limits: Floats
    forfeits: Floats
    samples: Floats  # rows of the timeline
    units: Floats  # [unit], summed over those rows
    results: pd.DataFrame  # not an array: `variant`, `map`, `seed`, `a`, `b` and `score_a` of games


def tally(run: StoredRun, variants: Sequence[Subset]) -> Tallies:
    bots, units = variants[0].bots, list(run.game.unit_metrics)
    per_seed = len(variants) * len(variants[0].maps) * len(bots) * (len(bots) - 1)
    played = [_games(batch.to_pandas(), variants) for batch in run.batches("games", COLUMNS)]
    counts = pd.concat(played)["seed"].value_counts() if played else pd.Series()
    complete = np.sort(counts.index[counts == per_seed])
    if not len(complete):
        raise ArenaError(f"{run.path} has no seed yet that every variant has played in full.")
    shape = (len(variants), min(len(complete), SEED_CLASSES))

    def sums(cells: Ints, values: "Floats | pd.Series[float]", inner: int = 1) -> Floats:
        return np.bincount(cells, values, shape[0] * shape[1] * inner).astype(float)

    games = pd.concat(played)
    games = games[games["seed"].isin(complete)]
    cell = games["variant"].to_numpy() * shape[1] + complete.searchsorted(games["seed"]) % shape[1]
    a, b, size = games["a"].to_numpy(), games["b"].to_numpy(), len(bots)
    points = sums((cell * size + a) * size + b, games["score_a"], size**2)
    points += sums((cell * size + b) * size + a, 1 - games["score_a"], size**2)

    on_field = np.zeros((shape[0] * shape[1], 1 + len(units)))
    ids = pd.Index(games["game_id"])
    for batch in run.batches("timeline", ["game_id", *units]) if units else ():
        coded = pc.dictionary_encode(batch["game_id"].cast(pa.string()))
        row = ids.get_indexer(coded.dictionary.to_pandas())[coded.indices.to_numpy()]
        columns = [np.ones(len(row)), *(batch[unit].to_numpy() for unit in units)]
        for number, column in enumerate(columns):
            on_field[:, number] += sums(cell[row[row >= 0]], column[row >= 0])
    return Tallies(
        bots,
        len(complete),
        points.reshape(*shape, size, size),
        sums(cell, np.ones(len(cell))).reshape(shape),
        sums(cell, games["ticks"]).reshape(shape),
        sums(cell, games["tick_limit"]).reshape(shape),
        sums(cell, games["forfeit"]).reshape(shape),
        on_field[:, 0].reshape(shape),
        on_field[:, 1:].reshape(*shape, len(units)),
        games[["variant", "map", "seed", "a", "b", "score_a"]],
    )


def _games(games: pd.DataFrame, variants: Sequence[Subset]) -> pd.DataFrame:
    """The variants' games, with numbers in place of names."""
    variant = np.select([within(games, subset) for subset in variants], range(len(variants)), -1)
    bots = pd.Index(variants[0].bots)
    numbered = games[["game_id", "map", "seed", "score_a", "ticks"]].assign(
        variant=variant,
        a=bots.get_indexer(pd.Index(games["bot_a"])),
        b=bots.get_indexer(pd.Index(games["bot_b"])),
        tick_limit=games["outcome"] == "tick-limit",
        forfeit=games["outcome"] == "forfeit",
    )
    return numbered[variant >= 0]
