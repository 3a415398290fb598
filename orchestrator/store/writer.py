"""The one writer of a run."""

import threading
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import pyarrow as pa
from filelock import FileLock, Timeout

from orchestrator.errors import ArenaError
from orchestrator.game import Game
from orchestrator.store import parts
from orchestrator.store.index import GameIndex
from orchestrator.store.manifest import FORMAT, MANIFEST, Manifest, archive_path, read_manifest
from orchestrator.store.output import keep_output
from orchestrator.store.records import GameRow, Record
from orchestrator.store.tables import as_tables

PART_SECONDS = 2.0  # a kill loses at most this many seconds of finished games
PART_GAMES = 1000
PART_BYTES = 32 << 20  # reached only by bots that log a great deal


class Writer:
    """Appends games from a thread of its own, which neither Ctrl-C nor a slow game holds up."""

    def __init__(self, path: Path, game: Game) -> None:
        self.path, self._game = path, game
        # The thread needs an absolute path, since a bot in this process may change directory.
        self._folder = path.absolute()
        self._lock = FileLock(self._folder / ".lock", blocking=False, thread_local=False)
        self._names: list[str] = []  # of the committed parts
        self._starts = [0]  # the position of each part's first game, and of the next part's
        self._waiting: list[Record] = []
        self._waiting_bytes = 0
        self._changed = threading.Condition()
        self._urgent = self._closing = False
        self._failure: Exception | None = None
        self._read_games = lru_cache(16)(lambda name: parts.read_part(path / "games" / name))
        try:
            with self._disk():
                self._open()
        except BaseException:
            self._lock.release()
            raise
        self._thread = threading.Thread(target=self._keep_writing, daemon=True)
        self._thread.start()

    def __len__(self) -> int:
        return len(self._index)

    def __contains__(self, game_id: str) -> bool:
        return self._index.find(game_id) is not None

    def find(self, game_id: str) -> GameRow | None:
        if (position := self._index.find(game_id)) is None:
            return None
        if position >= self._starts[-1]:
            self.flush()
        part = bisect_right(self._starts, position) - 1
        row = self._read_games(self._names[part]).slice(position - self._starts[part], 1)
        return GameRow(**row.to_pylist()[0])

    def add(self, records: Sequence[Record]) -> None:
        with self._disk():
            keep_output(self.path, records)
        records = [record._replace(files=()) if record.files else record for record in records]
        with self._changed:
            self._changed.wait_for(lambda: self._failure or not self._is_full())
            self._raise_failure()
            self._waiting += records
            self._waiting_bytes += sum(record.size for record in records)
            if self._is_full():
                self._changed.notify_all()
        for record in records:
            self._index.append(record.row.game_id)

    def save_manifest(self) -> None:
        with self._disk():
            parts.write_atomically(self._folder / MANIFEST, self.manifest.encode())

    def save_archive(self, code: str, archive: bytes) -> None:
        with self._disk():
            (path := archive_path(self.path, code)).parent.mkdir(exist_ok=True)
            parts.write_atomically(path, archive)

    def flush(self) -> None:
        with self._changed:
            self._urgent = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._failure or self._starts[-1] >= len(self))
        self._raise_failure()

    def close(self) -> None:
        with self._changed:
            self._closing = self._urgent = True
            self._changed.notify_all()
        self._thread.join()
        try:
            self._raise_failure()
            self._count_parts()
        finally:
            self._lock.release()

    def _open(self) -> None:
        if self.path.is_file():
            raise ArenaError(f"{self.path} is a file, and a run is a folder. Name a new folder.")
        self.path.mkdir(parents=True, exist_ok=True)
        if not (self.path / MANIFEST).exists() and any(self.path.glob("[!.]*")):
            raise ArenaError(f"{self.path} holds other files and is not a run. Name a new folder.")
        try:
            self._lock.acquire()
        except Timeout:
            raise ArenaError(f"{self.path} is being written by another process.") from None
        if (self.path / MANIFEST).exists():
            self.manifest = read_manifest(self.path)
        else:
            self.manifest = Manifest(FORMAT, self._game.name)
            self.save_manifest()
        if self.manifest.game != self._game.name:
            raise ArenaError(f"{self.path} is a run of {self.manifest.game!r}, another game.")
        for table in parts.TABLES:
            (self.path / table).mkdir(exist_ok=True)
        parts.discard_unfinished(self.path)
        # Fill each gap with an empty part. The lost games will be played again.
        for name in parts.missing_parts(self.path, self.manifest.parts):
            parts.write_part(self._folder, name, as_tables(self._game, []))
        self._index = GameIndex(self._stored_ids())
        if not self._index:
            self.manifest.conditions.clear()  # a run with no games may change its conditions
        if not self._names:
            self._commit([])  # so that every table opens, with its columns, from the start
        self._count_parts()

    def _count_parts(self) -> None:
        if self.manifest.parts != len(self._names):
            self.manifest.parts = len(self._names)
            self.save_manifest()

    def _stored_ids(self) -> Iterator[str]:
        for name in parts.list_parts(self.path):
            for table in parts.TABLES[:-1]:
                parts.checked_bytes(self.path / table / name)
            game_ids = parts.read_part(self.path / "games" / name)["game_id"].to_pylist()
            self._names.append(name)
            self._starts.append(self._starts[-1] + len(game_ids))
            yield from game_ids

    def _keep_writing(self) -> None:
        closing = False
        while not closing and not self._failure:
            with self._changed:
                self._changed.wait_for(lambda: self._urgent or self._is_full(), PART_SECONDS)
                records, self._waiting, self._waiting_bytes = self._waiting, [], 0
                closing, self._urgent = self._closing, False
                self._changed.notify_all()
            try:
                if records:
                    with self._disk():
                        self._commit(records)
            except Exception as error:
                self._failure = error
            with self._changed:
                self._changed.notify_all()

    def _commit(self, records: Sequence[Record]) -> None:
        name = parts.part_name(parts.part_number(self._names[-1]) + 1 if self._names else 0)
        parts.write_part(self._folder, name, as_tables(self._game, records))
        self._names.append(name)
        self._starts.append(self._starts[-1] + len(records))
        pa.default_memory_pool().release_unused()

    def _is_full(self) -> bool:
        return len(self._waiting) >= PART_GAMES or self._waiting_bytes >= PART_BYTES

    def _raise_failure(self) -> None:
        if self._failure:
            raise self._failure

    @contextmanager
    def _disk(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            message = f"Cannot write to {self.path}: {error.strerror or error}."
            if self._starts[-1]:
                message += " The games stored there are safe, and the run can be resumed."
            raise ArenaError(message) from None
