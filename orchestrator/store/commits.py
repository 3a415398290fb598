"""Adding a commit to all five tables, and clearing up after an interrupted writer."""

import fnmatch
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from orchestrator.store import format_1
from orchestrator.store.drafts import write_draft
from orchestrator.store.layout import parts_with
from orchestrator.store.parts import TABLES, draft_of, encode_part, list_parts, lost_part, part_path
from orchestrator.system.listing import names_in


def write_commit(run: Path, commits: range, tables: Mapping[str, pa.Table]) -> None:
    """The rows belong to the first of `commits`. Only an empty filler has more than one."""
    paths = {table: part_path(run, table, commits.start) for table in TABLES}
    for table, path in paths.items():
        write_draft(draft_of(path), encode_part(path, tables[table], len(commits)))
    for path in paths.values():
        draft_of(path).replace(path)


def discard_unfinished(run: Path, stretches: Sequence[range]) -> bool:
    """Remove what an interrupted writer, or a user who deleted a games part, left behind.

    Return whether there was any part to remove.
    """
    found = False
    for table in TABLES:
        for number in list_parts(run, table):
            if not any(number in held for held in stretches):
                part_path(run, table, number).unlink()
                found = True
        for pattern in (
            draft_of(run / table / "part-*"),
            format_1.draft_of(run / table / "part-*"),
        ):
            for name in fnmatch.filter(names_in(pattern.parent), pattern.name):
                (pattern.parent / name).unlink()
    return found


def unfinished_merges(run: Path, held: Sequence[range]) -> list[range]:
    """Of the games table's parts, those whose commits are still in several parts of some table.

    Raises if another table lacks a part, or has one that is cut short or belongs to other games.
    """
    starts, unfinished = [commits.start for commits in held], set()
    for table in TABLES:
        for part in parts_with(run, table, range(held[-1].stop if held else 0)):
            if part.commits.stop > held[bisect_right(starts, part.commits.start) - 1].stop:
                raise lost_part(run, table, part.commits.start, "from a later state of the run")
        for number in set(list_parts(run, table)).difference(starts):
            unfinished.add(held[bisect_right(starts, number) - 1])
    return list(unfinished)
