"""Merging parts while other programs read them.

pandas, DuckDB and Polars list a folder, look each name up again, and then open the files in the
order of their names, some of them twice. Each rule here serves one of those steps.

- A table's folder changes places with a complete new one, so no listing, and no kill, finds a game
  both in a small part and in the merged one, or in neither.
- The merged part takes the name of the first part in it. A name that is gone at the look-up is
  silently skipped, so the games must be under a name that the reader has already listed.
- The other names vanish. A reader that still counts on one of them fails when it opens it.
- The merged part starts with the first part's row groups, so that part's footer still fits it.
- The old folder stays for a while, since a reader may have opened it and not yet listed it.
"""

import os
import secrets
import shutil
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa

from orchestrator.store.layout import parts_with, read_commits
from orchestrator.store.parts import TABLES, list_parts, part_path, write_groups
from orchestrator.system.exchange import exchange

STAGE = ".merging"  # in a run: the new folders before a merge, and the old ones after it
GROUP_BYTES = 8 << 20  # in memory; fetching one game decodes this much of each table


class Abandoned(Exception):
    pass


def merge(run: Path, commits: range, committing: threading.Lock, stop: threading.Event) -> None:
    """Give each table one part for these commits. The caller removes STAGE later.

    The writer holds `committing` while it adds parts. Raises Abandoned soon after `stop` is set.
    """
    stage = run / STAGE / secrets.token_hex(4)
    # The games table changes first, so that its parts say what an interrupted merge has left to do.
    listed = {table: set(filter(commits.__contains__, list_parts(run, table))) for table in TABLES}
    tables = [table for table in reversed(TABLES) if len(listed[table]) > 1]
    for table in TABLES:
        (stage / table).mkdir(parents=True)
        shutil.copymode(run / table, stage / table)
    for _ in range(2):  # on a file system that cannot do this, fail before the work
        exchange(stage / TABLES[0], stage / TABLES[1])
    merged = {part_path(run, "", number).name for table in tables for number in listed[table]}
    for table in tables:
        _write_merged(run, table, commits, part_path(stage, table, commits.start), stop)
        _link_others(run / table, stage / table, merged)
        _sync(stage / table)
    with committing:
        for table in tables:
            if _link_others(run / table, stage / table, merged):
                _sync(stage / table)
            exchange(stage / table, (run / table).resolve())
    _sync(run)


def _write_merged(run: Path, table: str, commits: range, path: Path, stop: threading.Event) -> None:
    counts: list[int] = []
    schemas, first = [], range(0)
    for part in parts_with(run, table, commits):
        if stop.is_set():
            raise Abandoned
        part.check()
        counts += part.counts[commits.start + len(counts) - part.commits.start :]
        schemas.append(part.schema)
        first = first or part.commits
    # A later release may have added columns.
    empty = pa.unify_schemas(schemas).empty_table()

    def groups() -> Iterator[pa.Table]:
        for stretch, size in ((first, 0), (commits[len(first) :], GROUP_BYTES)):
            for pieces in _gathered(read_commits(run, table, stretch), size):
                if stop.is_set():
                    raise Abandoned
                yield pa.concat_tables([empty, *pieces], promote_options="default")

    write_groups(path, empty.schema, groups(), counts)


def _gathered(pieces: Iterable[pa.Table], size: int) -> Iterator[list[pa.Table]]:
    held, held_bytes = [], 0
    for piece in pieces:
        held.append(piece)
        if (held_bytes := held_bytes + piece.get_total_buffer_size()) >= size:
            yield held
            held, held_bytes = [], 0
    if held:
        yield held


def _link_others(old: Path, new: Path, merged: set[str]) -> bool:
    """Link all else that the old folder holds, also a user's own files. True if any was new."""
    names = {path.name for path in old.iterdir()} - {path.name for path in new.iterdir()} - merged
    for path in (old / name for name in names):
        if path.is_dir() and not path.is_symlink():
            shutil.copytree(path, new / path.name, symlinks=True, copy_function=os.link)
        else:
            os.link(path, new / path.name, follow_symlinks=False)
    return bool(names)


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
