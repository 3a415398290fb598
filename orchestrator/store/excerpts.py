"""Reading the rows of some games, which may be spread over the whole of a large table."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from orchestrator.store.layout import parts_with
from orchestrator.store.parts import COMMIT
from orchestrator.store.tables import with_coded

THREADS = min(os.cpu_count() or 1, 4)  # each holds one row group


def read_games(
    run: Path, table: str, games: pa.Table, columns: Sequence[str] | None, coded: Sequence[str]
) -> Iterator[pa.RecordBatch]:
    """`games` has each game's commit and id, in their stored order.

    The columns in `coded` are read as dictionaries, so that only the wanted rows become text.
    """
    commits, ids = games[COMMIT].to_numpy(), games["game_id"].combine_chunks()
    with_id = list(dict.fromkeys(["game_id", *columns])) if columns else None

    def pick(read: Callable[[], pa.Table], wanted: pa.Array) -> pa.Table:
        group = read()
        rows = group.filter(_is_in(group["game_id"].combine_chunks(), wanted))
        rows = rows.select(columns or rows.column_names)
        return rows.cast(with_coded(rows.schema, ()))

    reading: deque[Future[pa.Table]] = deque()
    with ThreadPoolExecutor(THREADS) as pool:
        done = 0
        for part in parts_with(run, table, np.unique(commits).tolist()):
            own = slice(done, done := int(commits.searchsorted(part.commits.stop)))
            for read in part.readers(np.unique(commits[own]).tolist(), with_id, coded):
                reading.append(pool.submit(pick, read, ids[own]))
                if len(reading) > THREADS:
                    yield from reading.popleft().result().to_batches()
        while reading:
            yield from reading.popleft().result().to_batches()


def _is_in(ids: pa.Array, wanted: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(ids.type):
        return pc.is_in(ids.dictionary, wanted).take(ids.indices)
    return pc.is_in(ids, wanted)
