"""What a league's stored games come to, for the schedule."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from orchestrator.analysis.results import Floats
from orchestrator.errors import ArenaError
from orchestrator.store.stored_run import StoredRun
from orchestrator.tournament.options import FIRST_SEED


def tally(run: StoredRun, names: Sequence[str], conditions: str) -> tuple[Floats, int]:
    """The points that each version took from each other, and the first seed that is unused."""
    games = run.game_columns(["bot_a", "bot_b", "score_a", "seed", "conditions"])
    last_seed = pc.max(games["seed"]).as_py() or FIRST_SEED - 1
    games = games.unify_dictionaries().group_by(["bot_a", "bot_b", "conditions"], use_threads=False)
    sums = games.aggregate([("score_a", "sum"), ("score_a", "count")])
    sums = sums.filter(pc.equal(sums["conditions"], conditions))
    a, b = (pc.index_in(sums[side], pa.array(names)) for side in ("bot_a", "bot_b"))
    if a.null_count or b.null_count:
        raise ArenaError(f"{run.path} has games of a version that its league.json lacks.")
    won, played = sums["score_a_sum"].to_numpy(), sums["score_a_count"].to_numpy()
    points = np.zeros((len(names), len(names)))
    points[a.to_numpy(), b.to_numpy()] += won
    points[b.to_numpy(), a.to_numpy()] += played - won
    return points, last_seed + 1
