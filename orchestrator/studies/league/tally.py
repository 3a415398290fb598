"""What a league's stored games come to, for the schedule."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from orchestrator.analysis.results import Floats
from orchestrator.errors import ArenaError
from orchestrator.store.stored_run import StoredRun
from orchestrator.tournament.options import FIRST_SEED


class Tally(NamedTuple):
    points: Floats  # that each version took from each other
    seconds: Floats  # of CPU time, in each version's games
    next_seed: int


def tally(run: StoredRun, names: Sequence[str], conditions: str) -> Tally:
    columns = ["bot_a", "bot_b", "score_a", "cpu_seconds", "seed", "conditions"]
    # The run keeps the other three for the versions' checks, which saves opening every part again.
    games = run.game_columns([*columns, "game_id", "outcome", "ticks"])
    last_seed = pc.max(games["seed"]).as_py() or FIRST_SEED - 1
    games = games.unify_dictionaries().group_by(["bot_a", "bot_b", "conditions"], use_threads=False)
    sums = games.aggregate([("score_a", "sum"), ("score_a", "count"), ("cpu_seconds", "sum")])
    sums = sums.filter(pc.equal(sums["conditions"], conditions))
    a, b = (pc.index_in(sums[side], pa.array(names)) for side in ("bot_a", "bot_b"))
    if a.null_count or b.null_count:
        raise ArenaError(f"{run.path} has games of a version that its league.json lacks.")
    won, played = sums["score_a_sum"].to_numpy(), sums["score_a_count"].to_numpy()
    points, seconds = np.zeros((2, len(names), len(names)))
    points[a.to_numpy(), b.to_numpy()] += won
    points[b.to_numpy(), a.to_numpy()] += played - won
    seconds[a.to_numpy(), b.to_numpy()] = sums["cpu_seconds_sum"].to_numpy()
    return Tally(points, seconds.sum(axis=0) + seconds.sum(axis=1), last_seed + 1)
