"""The events and orders of a run's games."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from orchestrator.errors import ArenaError
from orchestrator.replay.facts import HasFacts, Table, frame_of, table_of
from orchestrator.replay.stored import check_hash, map_games
from orchestrator.store.records import GameRow

if TYPE_CHECKING:
    import pandas as pd

    from orchestrator.store.stored_run import StoredRun

BATCH_ROWS = 500_000


def replayed(run: StoredRun, table: Table, game_ids: Iterable[str] | None) -> Iterator[pa.Table]:
    """A table for each game, in the order in which they are stored."""
    if not isinstance(game := run.game, HasFacts):
        raise ArenaError(f"The game {run.game.name} does not list its {table}.")

    def replay(row: GameRow, commands: bytes) -> pa.Table:
        facts = game.facts(table, run.setup_of(row), commands, row.ticks)
        check_hash(row, facts.state_hash)
        return table_of(table, row, facts)

    return map_games(replay, run, _positions(run, game_ids))


def batches(run: StoredRun, table: Table, game_ids: Iterable[str] | None) -> Iterator[pd.DataFrame]:
    """Each holds whole games."""
    games, rows = [], 0
    for game in replayed(run, table, game_ids):
        games.append(game)
        if (rows := rows + len(game)) >= BATCH_ROWS:
            yield frame_of(table, games)
            games, rows = [], 0
    if games:
        yield frame_of(table, games)


def _positions(run: StoredRun, game_ids: Iterable[str] | None) -> NDArray[np.int64]:
    if game_ids is None:
        return np.arange(len(run.game_columns(["game_id"])))
    ids = {game_ids} if isinstance(game_ids, str) else set(game_ids)
    if len(positions := run.positions_of(ids)) == len(ids):
        return positions
    run.locate(ids)  # some are only the starts of ids, or wrong
    return run.positions_of({run.row(start).game_id for start in ids})
