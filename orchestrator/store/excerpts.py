"""Reading the rows of some games, which may be spread over the whole of a large table."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from orchestrator.store.layout import Reader, parts_with, read_in_threads
from orchestrator.store.parts import COMMIT
from orchestrator.store.tables import with_coded


def read_games(
    run: Path, table: str, games: pa.Table, columns: Sequence[str] | None, coded: Sequence[str]
) -> Iterator[pa.RecordBatch]:
    """`games` has each game's commit and id, in their stored order.

    The columns in `coded` are read as dictionaries, so that only the wanted rows become text.
    """
    commits, ids = games[COMMIT].to_numpy(), games["game_id"].combine_chunks()
    distinct = np.unique(commits).data  # as a memoryview, since slicing a list copies it
    with_id = list(dict.fromkeys(["game_id", *columns])) if columns else None

    def pick(read: Reader, wanted: pa.Array) -> pa.Table:
        group = read()
        rows = group.filter(_is_in(group["game_id"].combine_chunks(), wanted))
        rows = rows.select(columns or rows.column_names)
        return rows.cast(with_coded(rows.schema, ()))

    def pickers() -> Iterator[Reader]:
        done = 0
        for part in parts_with(run, table, distinct):
            own = slice(done, done := int(commits.searchsorted(part.commits.stop)))
            for read in part.readers(distinct, with_id, coded):
                yield partial(pick, read, ids[own])

    for rows in read_in_threads(pickers()):
        yield from rows.to_batches()


def _is_in(ids: pa.Array, wanted: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(ids.type):
        return pc.is_in(ids.dictionary, wanted).take(ids.indices)
    return pc.is_in(ids, wanted)
