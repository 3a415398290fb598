"""Which files hold which commits. Any of this may run while a writer commits and publishes.

A commit is first pending, then also in each table's parts, and at last only there. So a reader
that misses it among the pending commits finds it by listing the parts again.
"""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

import pyarrow as pa

from orchestrator.errors import ArenaError
from orchestrator.store import format_1
from orchestrator.store.parts import TABLES, Part, draft_of, list_parts, lost_part, part_path
from orchestrator.store.pending import PendingPart, list_pending
from orchestrator.system.processes import usable_cores

MAX_MISSING = 1_000_000  # commits
THREADS = min(usable_cores(), 4)  # each holds one row group

Reader = Callable[[], pa.Table]


class Listing(NamedTuple):
    """The numbers of a run's files at one moment."""

    run: Path
    pending: list[int]
    players: list[int]
    games: list[int]

    @classmethod
    def of(cls, run: Path) -> Self:
        return cls(run, list_pending(run), list_parts(run, "players"), list_parts(run, "games"))

    def commits(self, at_least: int) -> Sequence[int]:
        """The run's commits. Raises if the names show that some are lost; reading finds the rest.

        `at_least` is the manifest's count. Format 1 has 0 there, and a part for each commit. It may
        have harmless gaps, left when a lost part's games were played again.
        """
        end = Part(self.run, "games", self.games[-1]).commits.stop if self.games else 0
        gaps_between(self.run, [range(end), range(at_least, at_least)])  # refuses an absurd count
        end = end_of_row(self.pending, max(end, at_least))
        expected = [n for n in set(self.players).difference(self.games) if self._was_committed(n)]
        if self.pending and self.pending[-1] > end:
            expected.append(end)
        deque(parts_with(self.run, "games", sorted(expected)), 0)
        return range(end) if at_least else self.games

    def _was_committed(self, number: int) -> bool:
        """In formats 1 and 2, a kill could leave a `players` part beside a draft for `games`."""
        path = part_path(self.run, "games", number)
        # Check the drafts first, since a writer may be discarding both.
        is_draft = draft_of(path).exists() or format_1.draft_of(path).exists()
        return not is_draft and part_path(self.run, "players", number).exists()


def end_of_row(numbers: Sequence[int], start: int) -> int:
    """The first number from `start` on that is not among them."""
    present = set(numbers)
    while start in present:
        start += 1
    return start


def gaps_between(run: Path, held: Sequence[range]) -> list[range]:
    edges = pairwise([range(0), *held])
    gaps = list(filter(None, (range(before.stop, after.start) for before, after in edges)))
    if (missing := sum(gap.stop - gap.start for gap in gaps)) > MAX_MISSING:
        raise ArenaError(f"{run} is damaged: {missing:,} of its commits are missing.")
    return gaps


def parts_with(run: Path, table: str, commits: Sequence[int]) -> Iterator[Part | PendingPart]:
    """The parts in order. One that is published meanwhile may repeat the commits before it."""
    listed: list[int] = []
    while commits:
        part = (
            _published(run, table, commits[0], listed)
            or _pending(run, table, commits)
            or _published(run, table, commits[0], listed := list_parts(run, table))
        )
        if part is None:
            raise lost_part(run, table, commits[0], "missing")
        yield part
        commits = commits[bisect_left(commits, part.commits.stop) :]


def _pending(run: Path, table: str, commits: Sequence[int]) -> PendingPart | None:
    with suppress(FileNotFoundError):
        return PendingPart(run, table, commits)
    return None


def _published(run: Path, table: str, commit: int, listed: Sequence[int]) -> Part | None:
    with suppress(FileNotFoundError):
        if (at := bisect_right(listed, commit)) and (
            commit in (part := Part(run, table, listed[at - 1])).commits
        ):
            return part
    return None


def readers_of(
    run: Path,
    table: str,
    commits: Sequence[int],
    columns: Sequence[str] | None = None,
    coded: Sequence[str] = (),
) -> Iterator[Reader]:
    """As `Part.readers`, for all the parts that hold these commits."""
    for part in parts_with(run, table, commits):
        yield from part.readers(commits, columns, coded)
        commits = commits[bisect_left(commits, part.commits.stop) :]


def read_commits(
    run: Path, table: str, commits: Sequence[int], columns: Sequence[str] | None = None
) -> Iterator[pa.Table]:
    return (read() for read in readers_of(run, table, commits, columns))


def read_in_threads(readers: Iterable[Reader]) -> Iterator[pa.Table]:
    """Keeps their order. Unlike `Executor.map`, it opens only a few parts ahead."""
    reading: deque[Future[pa.Table]] = deque()
    with ThreadPoolExecutor(THREADS) as pool:
        for read in readers:
            reading.append(pool.submit(read))
            if len(reading) > THREADS:
                yield reading.popleft().result()
        yield from (future.result() for future in reading)


def find_faults(run: Path, commits: Sequence[int]) -> list[str]:
    """Check every byte of every table, and say what is wrong with each part."""
    faults = []
    for table in TABLES:
        end = 0
        for number in list_parts(run, table):
            try:
                (part := Part(run, table, number)).check()
                if number < end:
                    faults.append(f"{part.path} repeats games. Resume the run to remove it.")
                end = max(end, part.commits.stop)
            except FileNotFoundError:
                continue  # a repair has removed it meanwhile
            except ArenaError as error:
                faults.append(str(error))
        try:
            deque(parts_with(run, table, commits), 0)
        except ArenaError as error:
            faults.append(str(error))
    return list(dict.fromkeys(faults))
