"""Merging the pending commits into a new part of each table.

Each table goes on from its own last commit, and the pending commits are deleted last. So whoever
publishes after a kill simply finishes the work. `games` comes after the other tables, which thus
hold every game that it has, and each of their parts lies within one of its parts.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

from orchestrator.store.parts import TABLES, Group, Part, list_parts, part_path, write_part
from orchestrator.store.pending import PendingPart, list_pending, pending_path

SHORTEST_PAUSE = 10.0  # seconds between two publications, except when the run closes
LONGEST_WAIT = 3600.0  # seconds for which a commit stays pending
SHARE_OF_RUN = 0.1  # so that the number of parts grows with the logarithm of the games
MAX_BYTES = 256 << 20  # so that closing a run takes only seconds


class Backlog:
    """What has been committed since the last publication. Times are in seconds."""

    def __init__(self, now: float) -> None:
        self._began = self._oldest = now
        self._games = self._bytes = 0

    def add(self, games: int, size: int, now: float) -> None:
        if not self._games:
            self._oldest = now
        self._games += games
        self._bytes += size

    def is_due(self, games_in_run: int, now: float) -> bool:
        if not self._games or now - self._began < SHORTEST_PAUSE:
            return False
        return (
            self._games >= SHARE_OF_RUN * games_in_run
            or now - self._oldest >= LONGEST_WAIT
            or self._bytes >= MAX_BYTES
        )


def publish(run: Path, end: int, meanwhile: Callable[[], None] = lambda: None) -> None:
    """Publish the commits before `end`. `meanwhile` is called often, and may add later ones."""
    for table in TABLES:
        listed = list_parts(run, table)
        if commits := range(Part(run, table, listed[-1]).commits.stop if listed else 0, end):
            schema = PendingPart(run, table, commits[:1]).schema
            groups = _groups(run, table, commits, meanwhile)
            write_part(part_path(run, table, commits.start), schema, groups)
    for number in list_pending(run):
        if number < end:
            pending_path(run, number).unlink()


def _groups(
    run: Path, table: str, commits: range, meanwhile: Callable[[], None]
) -> Iterator[Group]:
    while commits:
        meanwhile()
        part = PendingPart(run, table, commits)
        yield part.rows, part.counts
        commits = commits[len(part.counts) :]
