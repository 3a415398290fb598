"""Some of a run's games, in the form that the report's summaries read."""

from collections.abc import Iterator, Sequence

import pandas as pd
import pyarrow as pa

from orchestrator.web.snapshot import Snapshot


class Excerpt:
    def __init__(self, snapshot: Snapshot, games: pd.DataFrame) -> None:
        """`games` is indexed by position."""
        self._run = snapshot.run
        self.path, self.game = self._run.path, self._run.game
        self._positions = games.index.to_numpy()

    def batches(self, table: str, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        return self._run.batches_at(table, self._positions, columns)
