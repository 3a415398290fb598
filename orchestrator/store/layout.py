"""Which parts hold which commits. Any of this may run while a writer commits and merges.

A commit counts once the `games` table has it. A merge changes the parts of one table at a time,
so rows are always asked for by commit, and each table's part for that commit is looked up anew.
"""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import pyarrow as pa

from orchestrator.errors import ArenaError
from orchestrator.store import format_1
from orchestrator.store.parts import TABLES, Part, draft_of, list_parts, lost_part, part_path

MAX_MISSING = 1_000_000  # commits


def part_with(run: Path, table: str, commit: int) -> Part | None:
    number, tried = commit, None
    while number != tried:
        with suppress(FileNotFoundError):
            if commit in (part := Part(run, table, number)).commits:
                return part
        earlier = [listed for listed in list_parts(run, table) if listed <= commit]
        number, tried = max(earlier, default=commit), number
    return None


def parts_with(run: Path, table: str, commits: Sequence[int]) -> Iterator[Part]:
    """The parts in order. After a merge, one may start with commits that the one before it had."""
    while commits:
        if (part := part_with(run, table, commits[0])) is None:
            raise lost_part(run, table, commits[0], "missing")
        yield part
        commits = commits[bisect_left(commits, part.commits.stop) :]


def read_commits(
    run: Path,
    table: str,
    commits: Sequence[int],
    columns: Sequence[str] | None = None,
    coded: Sequence[str] = (),
) -> Iterator[pa.Table]:
    for part in parts_with(run, table, commits):
        yield from part.groups(commits, columns, coded)
        commits = commits[bisect_left(commits, part.commits.stop) :]


def stored_commits(run: Path, listed: Sequence[int]) -> list[range]:
    """The unbroken stretches of commits in the games table, whose parts were just `listed`."""
    stretches: list[range] = []
    names, end = set(listed), 0
    for number in listed:
        if number < end:
            continue
        start = stretches.pop().start if stretches and number == end else number
        end = number
        # Open as few files as possible: a part that has a direct successor holds one commit.
        while end + 1 in names:
            end += 1
        while (end in names or end < listed[-1]) and (part := part_with(run, "games", end)):
            end = part.commits.stop
            if end in names:
                break
        if end > start:
            stretches.append(range(start, end))
    return stretches


def gaps_between(run: Path, stretches: Sequence[range], at_least: int) -> list[range]:
    edges = pairwise([range(0), *stretches, range(at_least, at_least)])
    gaps = list(filter(None, (range(before.stop, after.start) for before, after in edges)))
    if (missing := sum(gap.stop - gap.start for gap in gaps)) > MAX_MISSING:
        raise ArenaError(f"{run} is damaged: {missing:,} of its parts are missing.")
    return gaps


def check_complete(run: Path, stretches: Sequence[range], at_least: int) -> None:
    """Raise if a part of the games table is missing. Other tables are checked when they are read.

    Runs of format 1 may have harmless gaps, left when a lost part's games were played again. They
    pass 0 for `at_least`, which allows gaps.
    """
    gaps = [gap.start for gap in gaps_between(run, stretches, at_least)] if at_least else []
    others = [n for n in list_parts(run, TABLES[0]) if not any(n in held for held in stretches)]
    for number in sorted({*gaps, *others}):
        path = part_path(run, "games", number)
        # Check the draft first, since a writer may be committing or discarding the part.
        drafts = draft_of(path), format_1.draft_of(path)
        is_gone = not any(map(Path.exists, drafts)) and not part_with(run, "games", number)
        if is_gone and (number in gaps or part_path(run, TABLES[0], number).exists()):
            raise ArenaError(f"{path} is missing. Resume the run to play its games again.")


def find_faults(run: Path, stretches: Sequence[range]) -> list[str]:
    """Check every byte of every table, and say what is wrong with each part."""
    faults = []
    for table in TABLES:
        end = 0
        for number in list_parts(run, table):
            try:
                if any(number in held for held in stretches):
                    (part := Part(run, table, number)).check()
                    if number < end:
                        faults.append(f"{part.path} repeats games. Resume the run to remove it.")
                    end = max(end, part.commits.stop)
            except FileNotFoundError:
                continue  # merged meanwhile
            except ArenaError as error:
                faults.append(str(error))
        for commits in stretches:
            try:
                deque(parts_with(run, table, commits), 0)
            except ArenaError as error:
                faults.append(str(error))
    return list(dict.fromkeys(faults))
