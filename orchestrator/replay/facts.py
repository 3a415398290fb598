"""A game's events and orders as tables. They are made by replaying it, and are never stored."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol, runtime_checkable

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from orchestrator.errors import ArenaError
from orchestrator.game import Setup
from orchestrator.replay.stored import check_hash, map_games
from orchestrator.replay.story import Result
from orchestrator.store.records import GameRow

if TYPE_CHECKING:
    import pandas as pd

    from orchestrator.store.stored_run import StoredRun

Table = Literal["events", "orders"]

CARRIED_OUT = "carried out"
BATCH_ROWS = 500_000

_TEXT, _NUMBER = pa.large_string(), pa.int32()
_SEAT = {"game_id": _TEXT, "tick": _NUMBER, "slot": _NUMBER, "bot": _TEXT}
_PLACED = dict.fromkeys(("uid", "tx", "ty"), _NUMBER)
SCHEMAS = {
    "events": pa.schema(_SEAT | {"event": _TEXT, "type": _TEXT} | _PLACED | {"killer_type": _TEXT}),
    "orders": pa.schema(_SEAT | dict.fromkeys(("kind", "command", "fate"), _TEXT)),
}


class Facts(NamedTuple):
    columns: Mapping[str, object]  # all but `game_id` and `bot`, as anything that Arrow takes
    state_hash: str  # at the last tick


@runtime_checkable
class HasFacts(Protocol):
    """Optional for a `Game`: it gives `run.events()`, `run.orders()` and the orders in `debug`."""

    def facts(self, table: Table, setup: Setup, commands: bytes, ticks: int) -> Facts:
        """It is called from several threads at once, so simulate without the GIL if you can."""


def named(codes: NDArray[np.integer], names: tuple[str | None, ...]) -> pa.Array:
    """A column of text, from indices into `names`."""
    return _words(names).take(np.ascontiguousarray(codes))


def table_of(table: Table, row: Result, facts: Facts) -> pa.Table:
    sides = np.asarray(facts.columns["slot"], np.int32) & 1
    game_ids = pa.repeat(pa.scalar(row.game_id, _TEXT), len(sides))
    columns = {"game_id": game_ids, "bot": named(sides, (row.bot_a, row.bot_b))}
    return pa.table({**facts.columns, **columns}, SCHEMAS[table])


def frame_of(table: Table, games: Iterable[pa.Table]) -> pd.DataFrame:
    frame: pd.DataFrame = pa.concat_tables([SCHEMAS[table].empty_table(), *games]).to_pandas()
    return frame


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


@lru_cache
def _words(names: tuple[str | None, ...]) -> pa.Array:
    return pa.array(names, _TEXT)


def _positions(run: StoredRun, game_ids: Iterable[str] | None) -> NDArray[np.int64]:
    if game_ids is None:
        return np.arange(len(run.game_columns(["game_id"])))
    ids = {game_ids} if isinstance(game_ids, str) else set(game_ids)
    if len(positions := run.positions_of(ids)) == len(ids):
        return positions
    run.locate(ids)  # some are only the starts of ids, or wrong
    return run.positions_of({run.row(start).game_id for start in ids})
