"""A game's events and orders as tables. They are made by replaying it, and are never stored."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol, runtime_checkable

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from orchestrator.game import Setup
from orchestrator.replay.story import Result

if TYPE_CHECKING:
    import pandas as pd


Table = Literal["events", "orders"]

CARRIED_OUT = "carried out"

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


@lru_cache
def _words(names: tuple[str | None, ...]) -> pa.Array:
    return pa.array(names, _TEXT)
