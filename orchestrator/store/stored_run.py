"""Reading a run."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from orchestrator.errors import ArenaError
from orchestrator.game import Game, KeepsVersions, Setup
from orchestrator.installed import load_game
from orchestrator.store.excerpts import read_games
from orchestrator.store.layout import (
    Listing,
    find_faults,
    gaps_between,
    parts_with,
    read_commits,
    read_in_threads,
    readers_of,
)
from orchestrator.store.manifest import manifest_stamp, read_manifest
from orchestrator.store.parts import COMMIT
from orchestrator.store.records import GameRow
from orchestrator.store.tables import as_tables, with_coded

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import NDArray

_LABELS = ("game", "map", "outcome", "conditions", "rules_hash", "name")
_BOTS = ("bot", "bot_a", "bot_b", "fingerprint", "fingerprint_a", "fingerprint_b")
_ID_LENGTH = 16
_MAX_CHUNKS = 1000  # of a cached column


class StoredRun:
    """The games that a run's folder held when it was opened. No bot's code is executed.

    It stays valid while the run is played, and threads may share it.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        listing = Listing.of(path)
        self._stamp = listing, manifest_stamp(path)
        # A writer saves the manifest before the rows that refer to it, so a manifest that is read
        # last covers every commit in the listing.
        self.manifest = read_manifest(path)
        self._commits = listing.commits(self.manifest.commits)
        self._end = self._commits[-1] + 1 if self._commits else 0
        # Columns of the games table, each with the commit at which it ends.
        self._columns: dict[str, tuple[int, pa.ChunkedArray]] = {}
        self._places: dict[str, list[tuple[int, str]]] = {}  # (commit, full id) by id prefix

    def refreshed(self) -> Self:
        """The run as it is now, which is this very object if nothing has changed."""
        if (Listing.of(self.path), manifest_stamp(self.path)) == self._stamp:
            return self
        newer = type(self)(self.path)
        if newer.continues(self):
            newer._columns = self._columns.copy()
        return newer

    def continues(self, older: StoredRun) -> bool:
        """Whether it starts with all of `older`'s games. A repaired or replaced run does not."""
        return self.manifest.edition == older.manifest.edition and self._end >= older._end

    @property
    def gaps(self) -> list[range]:
        """The commits that are lost from every table, which only format 1 allows."""
        return gaps_between(self.path, [range(n, n + 1) for n in self._commits])

    def faults(self) -> list[str]:
        """Check every byte, and name the parts that are damaged or missing."""
        return find_faults(self.path, self._commits)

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
        frame: pd.DataFrame = self._read(table, columns, 0, ()).to_pandas()
        return frame

    def arrow(
        self, table: str, columns: Sequence[str] | None = None, since: StoredRun | None = None
    ) -> pa.Table:
        """A table with its repetitive text as dictionaries; with `since`, only the later games."""
        if since and not self.continues(since):
            raise ArenaError(f"{self.path} has been repaired or replaced. Read it anew.")
        return self._read(table, columns, since._end if since else 0, _repetitive(table))

    def game_columns(self, columns: Sequence[str]) -> pa.Table:
        """As `arrow("games", columns)`, but kept: after `refreshed`, only new games are read."""
        # Ids are looked up with their commits, and reading both at once opens each part only once.
        wanted = [*columns, COMMIT] if "game_id" in columns else columns
        known = {name: self._columns.get(name, (-1, None)) for name in wanted}
        for end in {end for end, _ in known.values()} - {self._end}:
            names = [name for name in known if known[name][0] == end]
            later = self._read("games", names, max(end, 0), _repetitive("games"))
            for name in names:
                chunks = [*(known[name][1].chunks if end >= 0 else ()), *later[name].chunks]
                column = pa.chunked_array(chunks, later[name].type)
                if len(chunks) > _MAX_CHUNKS:
                    column = pa.table([column], [name]).combine_chunks()[name]
                self._columns[name] = self._end, column
        return pa.table({name: self._columns[name][1] for name in columns})

    def batches(self, table: str, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        """A table piece by piece, for runs that do not fit in memory."""
        for piece in read_commits(self.path, table, self._commits, columns):
            yield from piece.to_batches()

    def batches_of(
        self, table: str, game_ids: Collection[str], columns: Sequence[str] | None = None
    ) -> Iterator[pa.RecordBatch]:
        """As `batches`, for some games, by their full ids. Only their row groups are read."""
        return self.batches_at(table, self.positions_of(game_ids), columns)

    def positions_of(self, game_ids: Collection[str]) -> NDArray[np.int64]:
        """The rows of the games table that have these full ids, in rising order."""
        ids = self.game_columns(["game_id"])["game_id"]
        return np.flatnonzero(pc.is_in(ids, pa.array(game_ids, pa.string())))

    def batches_at(
        self, table: str, positions: NDArray[np.int64], columns: Sequence[str] | None = None
    ) -> Iterator[pa.RecordBatch]:
        """As `batches_of`, for games that are named by their positions."""
        games = self.game_columns([COMMIT, "game_id"])
        games = games.filter(np.bincount(positions, minlength=len(games)) > 0)
        return read_games(self.path, table, games, columns, _repetitive(table))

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
        [(commit, match)] = found
        pieces = list(read_commits(self.path, table, range(commit, commit + 1)))
        rows = pa.concat_tables(pieces) if pieces else self._empty(table, None, ())
        return rows.filter(pc.equal(rows["game_id"], match))

    def locate(self, game_ids: Iterable[str]) -> None:
        """Find the games in one pass over the run, so that reading their rows needs no search."""
        if not (starts := set(game_ids).difference(self._places)):
            return
        games = self.game_columns([COMMIT, "game_id"])
        if all(len(start) == _ID_LENGTH for start in starts):
            games = games.filter(pc.is_in(games["game_id"], pa.array(starts)))
        for start in starts:
            matches = games.filter(pc.starts_with(games["game_id"], start)).slice(0, 2)
            found = list(zip(*matches.to_pydict().values(), strict=True))
            self._places |= {place[1]: [place] for place in found} | {start: found}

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

    def _read(
        self, table: str, columns: Sequence[str] | None, start: int, coded: Sequence[str]
    ) -> pa.Table:
        later = self._commits[bisect_left(self._commits, start) :]
        pieces = list(read_in_threads(readers_of(self.path, table, later, columns, coded)))
        if not pieces:
            return self._empty(table, columns, coded)
        return pa.concat_tables(pieces, promote_options="default")

    def _empty(self, table: str, columns: Sequence[str] | None, coded: Sequence[str]) -> pa.Table:
        part = next(parts_with(self.path, table, self._commits), None)
        schema = part.schema if part else as_tables(self.game, [])[table].schema
        types = {f.name: f.type for f in with_coded(schema, coded)} | {COMMIT: pa.int64()}
        return pa.schema((name, types[name]) for name in columns or schema.names).empty_table()


def _repetitive(table: str) -> tuple[str, ...]:
    return (*_LABELS, *_BOTS, *(["game_id"] if table in ("timeline", "logs") else []))
