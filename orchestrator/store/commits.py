"""Adding a commit to all five tables, and clearing up after one that was interrupted."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from orchestrator.store.drafts import draft_of, write_draft
from orchestrator.store.parts import TABLES, encode_part, list_parts, part_path


def write_commit(run: Path, commits: range, tables: Mapping[str, pa.Table]) -> None:
    """The rows belong to the first of `commits`. Only an empty filler has more than one."""
    paths = {table: part_path(run, table, commits.start) for table in TABLES}
    for table, path in paths.items():
        write_draft(path, encode_part(path, tables[table], len(commits)))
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
        for draft in (run / table).glob(".part-*.draft"):
            draft.unlink()
    return found
