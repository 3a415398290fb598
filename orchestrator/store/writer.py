"""The one writer of a run."""

import threading
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from itertools import accumulate
from pathlib import Path

import pyarrow as pa
from filelock import FileLock, Timeout

from orchestrator.errors import ArenaError
from orchestrator.game import Game
from orchestrator.store.commits import discard_unfinished, unfinished_merges, write_commit
from orchestrator.store.compactor import FAILURES, Compactor, cause_of
from orchestrator.store.drafts import writing_to
from orchestrator.store.index import GameIndex
from orchestrator.store.layout import gaps_between, parts_with, read_commits, stored_commits
from orchestrator.store.manifest import new_edition, read_manifest
from orchestrator.store.merge import add_columns
from orchestrator.store.output import keep_output
from orchestrator.store.parts import TABLES, list_parts
from orchestrator.store.records import GameRow, Record
from orchestrator.store.roster import Roster
from orchestrator.store.tables import as_tables

PART_SECONDS = 2.0  # a kill loses at most this many seconds of finished games
PART_GAMES = 1000
PART_BYTES = 32 << 20  # reached only by bots that log a great deal
FIND_GAMES = 4000  # read together, since stored games are mostly asked for in their order


class Writer:
    """Appends games from a thread of its own, which neither Ctrl-C nor a slow game holds up."""

    def __init__(self, path: Path, game: Game, notify: Callable[[str], None]) -> None:
        self.path, self._game = path, game
        # The thread needs an absolute path, since a bot in this process may change directory.
        self._folder = path.absolute()
        self._lock = FileLock(self._folder / ".lock", blocking=False, thread_local=False)
        self._starts = [0]  # the position of each commit's first game, and of the next commit's
        self._waiting: list[Record] = []
        self._waiting_bytes = 0
        self._changed = threading.Condition()
        self._urgent = self._closing = False
        self._failure: Exception | None = None
        self._found: deque[tuple[int, pa.Table]] = deque(maxlen=8)  # rows, with their position
        try:
            with self._disk():
                unfinished = self._open()
            self._add_columns(notify)
        except BaseException:
            self._lock.release()
            raise
        self._compactor = Compactor(self._folder, unfinished, notify)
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
        if not any(0 <= position - start < len(rows) for start, rows in self._found):
            first, last = (bisect_right(self._starts, position + n) - 1 for n in (0, FIND_GAMES))
            pieces = read_commits(self._folder, "games", range(first, max(last, first + 1)))
            rows = pa.concat_tables(pieces, promote_options="default")
            self._found.appendleft((self._starts[first], rows))
        start, rows = next(
            found for found in self._found if 0 <= position - found[0] < len(found[1])
        )
        return GameRow(**rows.slice(position - start, 1).to_pylist()[0])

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

    def flush(self) -> None:
        with self._changed:
            self._urgent = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._failure or self._starts[-1] >= len(self))
        self._raise_failure()

    def close(self, compact: bool = True) -> None:
        """With `compact`, wait for the merges that are due."""
        with self._changed:
            self._closing = self._urgent = True
            self._changed.notify_all()
        with ExitStack() as exits:
            exits.callback(self._lock.release)
            exits.push(lambda failure, *_: self._compactor.close(compact and not failure))
            self._thread.join()
            self._raise_failure()
            if self.manifest.commits != len(self._starts) - 1 or self.roster.has_additions:
                self._save_manifest()

    def _open(self) -> list[range]:
        """Return the merges that an earlier writer left unfinished."""
        self.roster = Roster(self.path, self._game.name)
        try:
            self._lock.acquire()
        except Timeout:
            raise ArenaError(f"{self.path} is being written by another process.") from None
        # Another writer may have finished just before the lock was taken.
        self.manifest = self.roster.manifest = read_manifest(self.path)
        for table in TABLES:
            (self.path / table).mkdir(exist_ok=True)
        stretches = stored_commits(self.path, list_parts(self.path))
        gaps = gaps_between(self.path, stretches, self.manifest.commits)
        if discard_unfinished(self.path, stretches) or gaps:
            self.manifest.edition = new_edition()
            self.roster.save_manifest()
        for gap in gaps:  # its games will be played again
            write_commit(self._folder, gap, as_tables(self._game, []))
        end = max((commits.stop for commits in (*stretches, *gaps)), default=0)
        held: list[range] = []
        try:
            self._index = GameIndex(self._stored_ids(range(end), held))
        except ValueError:
            raise ArenaError(f"{self.path} is damaged: a game has a malformed id.") from None
        unfinished = unfinished_merges(self.path, held)
        if not self._index:
            self.manifest.conditions.clear()  # a run with no games may change its conditions
        if len(self._starts) == 1:
            self._commit([])  # so that every table opens, with its columns, from the start
        if self.manifest.commits != len(self._starts) - 1:
            self._save_manifest()
        return unfinished

    def _add_columns(self, notify: Callable[[str], None]) -> None:
        """A table of an earlier release gets the columns that new parts will have."""
        commits = range(len(self._starts) - 1)
        # If the first parts were lost, their empty fillers are newer than the first stored game.
        oldest = [0, min(bisect_right(self._starts, 0) - 1, commits[-1])]
        for table, empty in as_tables(self._game, []).items():
            schemas = [part.schema.names for part in parts_with(self.path, table, oldest)]
            if new := [f for f in empty.schema if any(f.name not in names for names in schemas)]:
                try:
                    add_columns(self._folder, table, pa.schema(new), commits)
                except FAILURES as error:
                    notify(
                        f"The column {new[0].name!r} cannot be added to the earlier parts of "
                        f"{self.path / table}. {cause_of(error)}"
                    )

    def _save_manifest(self) -> None:
        self.manifest.commits = len(self._starts) - 1
        self.roster.save_manifest()

    def _stored_ids(self, commits: range, held: list[range]) -> Iterator[pa.Array]:
        """Also notes where each commit starts, and in `held` the commits of each part."""
        for part in parts_with(self.path, "games", commits):
            held.append(part.commits)
            self._starts += accumulate(part.counts, initial=self._starts.pop())
            for rows in part.groups(part.commits, ["game_id"]):
                yield from rows["game_id"].chunks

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
                    with self._disk(), self._compactor.committing:
                        self._commit(records)
                    self._compactor.note_commit(self._starts[-1])
            except Exception as error:
                self._failure = error
            with self._changed:
                self._changed.notify_all()

    def _commit(self, records: Sequence[Record]) -> None:
        number = len(self._starts) - 1
        write_commit(self._folder, range(number, number + 1), as_tables(self._game, records))
        self._starts.append(self._starts[-1] + len(records))
        pa.default_memory_pool().release_unused()

    def _is_full(self) -> bool:
        return len(self._waiting) >= PART_GAMES or self._waiting_bytes >= PART_BYTES

    def _raise_failure(self) -> None:
        if self._failure:
            raise self._failure

    def _disk(self) -> AbstractContextManager[None]:
        comfort = " The games stored there are safe, and the run can be resumed."
        return writing_to(self.path, comfort if self._starts[-1] else "")
