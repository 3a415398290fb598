"""The one writer of a run."""

import threading
import time
from array import array
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager
from itertools import accumulate
from pathlib import Path

import pyarrow as pa
from filelock import Timeout

from orchestrator.errors import ArenaError
from orchestrator.game import Game
from orchestrator.store.drafts import writing_to
from orchestrator.store.index import GameIndex
from orchestrator.store.layout import Reader, read_commits, read_in_threads
from orchestrator.store.lock import writing_lock
from orchestrator.store.manifest import read_manifest
from orchestrator.store.output import keep_output
from orchestrator.store.parts import Part, list_parts
from orchestrator.store.pending import remove_pending, write_pending
from orchestrator.store.publishing import Backlog, publish
from orchestrator.store.records import GameRow, Records
from orchestrator.store.recovery import recover
from orchestrator.store.roster import Roster
from orchestrator.store.tables import as_tables

COMMIT_SECONDS = 2.0  # a kill loses at most this many seconds of finished games
COMMIT_GAMES = 1000
COMMIT_BYTES = 32 << 20  # reached only by bots that log a great deal
FIND_GAMES = 4000  # read together, since stored games are mostly asked for in their order


class Writer:
    """Appends games from a thread of its own, which neither Ctrl-C nor a slow game holds up."""

    def __init__(self, path: Path, game: Game) -> None:
        self.path, self._game = path, game
        # The thread needs an absolute path, since a bot in this process may change directory.
        self._folder = path.absolute()
        self._lock = writing_lock(self._folder)
        # The position of each commit's first game, and of the next commit's.
        self._starts = array("q", [0])
        self._waiting: list[Records] = []
        self._waiting_games = self._waiting_bytes = 0
        self._changed = threading.Condition()
        self._urgent = self._closing = False
        self._failure: Exception | None = None
        self._found: deque[tuple[int, pa.Table]] = deque(maxlen=8)  # rows, with their position
        try:
            with self._disk():
                self._open()
        except BaseException:
            self._lock.release()
            raise
        self._last_commit = time.monotonic()
        self._backlog = Backlog(self._last_commit)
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

    def add(self, records: Records) -> None:
        with self._disk():
            keep_output(self.path, records.notable.values())
        with self._changed:
            self._changed.wait_for(lambda: self._failure or not self._is_full())
            self._raise_failure()
            self._waiting.append(records._replace(notable={}))
            self._waiting_games += len(records.game_ids)
            self._waiting_bytes += records.size
            self._index.extend(records.game_ids)
            if self._is_full():
                self._changed.notify_all()

    def flush(self) -> None:
        with self._changed:
            self._urgent = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._failure or self._starts[-1] >= len(self))
        self._raise_failure()

    def close(self) -> None:
        """Publish every game. If the wait is interrupted, the thread still finishes that."""
        with self._changed:
            self._closing = self._urgent = True
            self._changed.notify_all()
        self._thread.join()
        self._raise_failure()

    def _open(self) -> None:
        self.roster = Roster(self.path, self._game.name)
        try:
            self._lock.acquire()
        except Timeout:
            raise ArenaError(f"{self.path} is being written by another process.") from None
        # Another writer may have finished just before the lock was taken.
        self.manifest = self.roster.manifest = read_manifest(self.path)
        recover(self.roster, as_tables(self._game, []))
        stored = read_in_threads(self._readers_of_ids())
        try:
            self._index = GameIndex(chunk for rows in stored for chunk in rows["game_id"].chunks)
        except ValueError:
            raise ArenaError(f"{self.path} is damaged: a game has a malformed id.") from None
        if not self._index:
            self.manifest.conditions.clear()  # a run with no games may change its conditions

    def _readers_of_ids(self) -> Iterator[Reader]:
        """Also notes where each commit starts."""
        for number in list_parts(self.path):
            part = Part(self.path, "games", number)
            self._starts.extend(accumulate(part.counts, initial=self._starts.pop()))
            yield from part.readers(part.commits, ["game_id"], ())

    def _keep_writing(self) -> None:
        try:
            with self._disk():
                while not self._closing:
                    with self._changed:
                        self._changed.wait_for(self._is_commit_due, COMMIT_SECONDS)
                    self._commit()
                    if self._backlog.is_due(self._starts[-1], now := time.monotonic()):
                        self._backlog = Backlog(now)
                        publish(self._folder, self._commits, self._commit_if_due)
                self._finish()
        except Exception as error:
            self._failure = error
        finally:
            self._lock.release()
            with self._changed:
                self._changed.notify_all()

    def _commit(self) -> None:
        with self._changed:
            batches, games = self._waiting, self._waiting_games
            self._waiting, self._waiting_games, self._waiting_bytes = [], 0, 0
            self._urgent, self._last_commit = False, time.monotonic()
            self._changed.notify_all()
        if games:
            size = write_pending(self._folder, self._commits, as_tables(self._game, batches))
            self._backlog.add(games, size, self._last_commit)
            pa.default_memory_pool().release_unused()
            with self._changed:
                self._starts.append(self._starts[-1] + games)
                self._changed.notify_all()

    def _commit_if_due(self) -> None:
        if self._is_commit_due():
            self._commit()

    def _finish(self) -> None:
        self._commit()
        publish(self._folder, self._commits)
        remove_pending(self._folder)
        if self.manifest.commits != self._commits or self.roster.has_additions:
            self.manifest.commits = self._commits
            self.roster.save_manifest()

    @property
    def _commits(self) -> int:
        return len(self._starts) - 1

    def _is_commit_due(self) -> bool:
        is_late = time.monotonic() - self._last_commit >= COMMIT_SECONDS
        return is_late or self._urgent or self._is_full()

    def _is_full(self) -> bool:
        return self._waiting_games >= COMMIT_GAMES or self._waiting_bytes >= COMMIT_BYTES

    def _raise_failure(self) -> None:
        if self._failure:
            raise self._failure

    def _disk(self) -> AbstractContextManager[None]:
        comfort = " The games stored there are safe, and the run can be resumed."
        return writing_to(self.path, comfort if self._starts[-1] else "")
