"""Choosing which parts to merge, and merging them beside the writer."""

import shutil
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from orchestrator.errors import ArenaError
from orchestrator.store.lull import Lull
from orchestrator.store.merge import STAGE, Abandoned, merge
from orchestrator.store.parts import TABLES, Part, list_parts, part_path

MIN_PARTS = 16  # in one merge
GROWTH = 8  # a merge takes in this many times its largest part, so a game is seldom rewritten
MAX_BYTES = 256 << 20  # that one merge takes in, over all tables
# A merge may make a read by another program fail, and a large run takes long to read. So the
# pause between merges grows by one commit for every so many games.
GAMES_PER_COMMIT_WAITED = 20_000
MAX_COMMITS_WAITED = 300
GRACE_SECONDS = 1.0  # for which replaced folders are kept
FAILURES = (OSError, ArenaError, pa.ArrowException)  # of a rewrite; the run is then played on


def cause_of(error: Exception) -> str:
    return f"{error.strerror}." if isinstance(error, OSError) and error.errno else str(error)


def choose_merges(sizes: Sequence[int]) -> Iterator[slice]:
    """From the left, the longest rows of parts that are worth merging."""
    start = 0
    while start < len(sizes):
        total = largest = stop = 0
        for index in range(start, len(sizes)):
            total, largest = total + sizes[index], max(largest, sizes[index])
            if total > MAX_BYTES:
                break
            if index + 1 - start >= MIN_PARTS and total >= GROWTH * largest:
                stop = index + 1
        if stop:
            yield slice(start, stop)
        start = stop or start + 1


class Compactor:
    """Merges in a thread of its own. If that fails, the run is played on and stays as it is."""

    def __init__(
        self, run: Path, unfinished: Sequence[range], notify: Callable[[str], None]
    ) -> None:
        """`unfinished` has the commits of merges that reached only some of the tables."""
        self.committing = threading.Lock()
        self._run, self._unfinished, self._notify = run, unfinished, notify
        self._commits_waited = 0
        self._wake, self._closing, self._stop, self._ended = (threading.Event() for _ in range(4))
        threading.Thread(target=self._keep_merging, daemon=True).start()

    def note_commit(self, games_in_run: int) -> None:
        self._commits_waited += 1
        pause = min(MIN_PARTS + games_in_run // GAMES_PER_COMMIT_WAITED, MAX_COMMITS_WAITED)
        if self._commits_waited >= pause:
            self._commits_waited = 0
            self._wake.set()

    def close(self, finish: bool) -> None:
        """With `finish`, wait for every merge that is due. Otherwise, the next writer does them."""
        self._closing.set()
        if not finish:
            self._stop.set()
        self._wake.set()
        try:
            self._ended.wait()
        finally:  # also after Ctrl-C, the thread must end before the writer's lock is released
            self._stop.set()
            self._ended.wait()

    def _keep_merging(self) -> None:
        shutil.rmtree(self._run / STAGE, ignore_errors=True)
        try:
            for commits in self._unfinished:
                self._merge(commits)
            while True:
                self._wake.clear()
                is_last = self._closing.is_set()
                for commits in self._due():
                    self._merge(commits)
                if is_last or self._stop.is_set():
                    return
                self._wake.wait()
        except Abandoned:
            pass
        except FAILURES as error:
            cause = cause_of(error)
            self._notify(f"{self._run} cannot be compacted, so it will be slower to read. {cause}")
        finally:
            self._ended.set()

    def _merge(self, commits: range) -> None:
        try:
            lull = Lull([self._run / table for table in TABLES], self._closing)
            merge(self._run, commits, self.committing, self._stop, lull)
            time.sleep(GRACE_SECONDS)
        finally:
            shutil.rmtree(self._run / STAGE, ignore_errors=True)
            pa.default_memory_pool().release_unused()

    def _due(self) -> list[range]:
        with self.committing:
            numbers = list_parts(self._run)
        if len(numbers) < MIN_PARTS or self._stop.is_set():
            return []
        sizes = [sum(part_path(self._run, t, n).stat().st_size for t in TABLES) for n in numbers]
        return [
            range(numbers[row.start], Part(self._run, "games", numbers[row.stop - 1]).commits.stop)
            for row in choose_merges(sizes)
        ]
