"""Reading a run."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from orchestrator.errors import ArenaError
from orchestrator.game import Game, KeepsVersions, Setup
from orchestrator.installed import load_game
from orchestrator.store import parts
from orchestrator.store.manifest import read_manifest
from orchestrator.store.records import GameRow
from orchestrator.store.tables import as_tables

if TYPE_CHECKING:
    import pandas as pd


class StoredRun:
    """The games that a run's folder held when it was opened. No bot's code is executed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # List the parts before reading the manifest. A writer saves the manifest before the rows
        # that refer to it, so the manifest then covers every listed part.
        self._parts = parts.list_parts(path)
        self.manifest = read_manifest(path)
        parts.check_complete(path, self.manifest.parts)
        self._places: dict[str, list[tuple[str, str]]] = {}  # (part, full id) by id prefix

    @cached_property
    def game(self) -> Game:
        return load_game(self.manifest.game)

    @cached_property
    def games(self) -> pd.DataFrame:
        return self.table("games")

    @cached_property
    def players(self) -> pd.DataFrame:
        return self.table("players")

    @cached_property
    def timeline(self) -> pd.DataFrame:
        return self.table("timeline")

    @cached_property
    def logs(self) -> pd.DataFrame:
        return self.table("logs")

    def table(self, table: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        pieces = list(self._pieces(table, columns))
        frame: pd.DataFrame = pa.concat_tables(pieces, promote_options="default").to_pandas()
        return frame

    def batches(self, table: str, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        """A table piece by piece, for runs that do not fit in memory."""
        for piece in self._pieces(table, columns):
            if piece.num_rows:
                yield from piece.to_batches()

    def row(self, game_id: str) -> GameRow:
        """A game's row. Here and below, the start of an id will do if no other id shares it."""
        return GameRow(**self.rows("games", game_id).to_pylist()[0])

    def rows(self, table: str, game_id: str) -> pa.Table:
        """One game's rows of a table."""
        self.locate([game_id])
        found = self._places[game_id]
        if len(found) != 1:
            count = "more than one" if found else "no"
            raise ArenaError(f"{self.path} has {count} game whose id starts with {game_id!r}.")
        [(name, match)] = found
        return parts.read_part(self.path / table / name).filter(pc.field("game_id") == match)

    def locate(self, game_ids: Iterable[str]) -> None:
        """Find the games in one pass over the run, so that reading their rows needs no search."""
        places: dict[str, list[tuple[str, str]]] = {
            start: [] for start in game_ids if start not in self._places
        }
        for name in self._parts if places else ():
            ids = parts.read_part(self.path / "games" / name, ["game_id"])["game_id"]
            for start, found in places.items():
                matches = ids.filter(pc.starts_with(ids, start))[:2].to_pylist()
                found += [(name, match) for match in matches]
        self._places |= {place[1]: [place] for found in places.values() for place in found}
        self._places |= places

    def setup(self, game_id: str) -> Setup:
        """The game's setup. Together with `commands`, it is enough to replay the game."""
        return self.setup_of(self.row(game_id))

    def setup_of(self, row: GameRow) -> Setup:
        is_earlier = 0 < row.sim_version < self.game.sim_version
        is_kept = is_earlier and isinstance(self.game, KeepsVersions)
        if row.sim_version != self.game.sim_version and not is_kept:
            raise ArenaError(
                f"Game {row.game_id} was played by version {row.sim_version} of the simulation "
                f"and cannot be replayed by this one, version {self.game.sim_version}."
            )
        try:
            source = self.manifest.maps[row.map]
            conditions = self.manifest.conditions[row.conditions]
        except KeyError as error:
            raise ArenaError(f"The manifest of {self.path} has no entry {error}.") from None
        return Setup(source, row.seed, conditions, row.sim_version if is_earlier else None)

    def commands(self, game_id: str) -> bytes:
        commands: bytes = self.rows("commands", game_id)["commands"][0].as_py()
        return commands

    def _pieces(self, table: str, columns: Sequence[str] | None) -> Iterator[pa.Table]:
        if not self._parts:
            empty = as_tables(self.game, [])[table]
            yield empty.select(columns or empty.column_names)
        for name in self._parts:
            yield parts.read_part(self.path / table / name, columns)
