"""Merging parts while other programs read them.

pandas, DuckDB and Polars list a folder, look each name up again, and then open the files in the
order of their names, some of them twice. Each rule here serves one of those steps.

- A table's folder changes places with a complete new one, so no listing, and no kill, finds a game
  both in a small part and in the merged one, or in neither.
- The merged part takes the name of the first part in it. A name that is gone at the look-up is
  silently skipped, so the games must be under a name that the reader has already listed.
- The other names vanish. A reader that still counts on one of them fails when it opens it, so the
  folders change places in a `Lull`. No file could stand in for such a name: the reader may have
  opened the first part before or after the merge, and would miss games or get them twice.
- The merged part starts with the first part's row groups, so that part's footer still fits it.
- The old folder stays for a while, since a reader may have opened it and not yet listed it.
"""

import os
import secrets
import shutil
import threading
from collections.abc import Iterable, Iterator
from itertools import filterfalse
from pathlib import Path

import pyarrow as pa

from orchestrator.store.layout import parts_with, read_commits
from orchestrator.store.lull import Lull
from orchestrator.store.parts import TABLES, is_part, list_parts, part_path, write_groups
from orchestrator.system.backups import remove
from orchestrator.system.exchange import exchange
from orchestrator.system.listing import names_in

STAGE = ".merging"  # in a run: the new folders before a merge, and the old ones after it
GROUP_BYTES = 8 << 20  # in memory; fetching one game decodes this much of each table


class Abandoned(Exception):
    pass


def merge(
    run: Path, commits: range, committing: threading.Lock, stop: threading.Event, lull: Lull
) -> None:
    """Give each table one part for these commits. The caller removes STAGE later.

    The writer holds `committing` while it adds parts. Raises Abandoned soon after `stop` is set.
    """
    stage = _new_stage(run)
    # The games table changes first, so that its parts say what an interrupted merge has left to do.
    listed = {table: set(filter(commits.__contains__, list_parts(run, table))) for table in TABLES}
    tables = [table for table in reversed(TABLES) if len(listed[table]) > 1]
    merged = {part_path(run, "", number).name for table in tables for number in listed[table]}
    for table in tables:
        _write_merged(run, table, commits, part_path(stage, table, commits.start), stop)
        _link_others(run / table, stage / table, merged)
        _sync(stage / table)
    while not stop.is_set():
        if lull.has_come():
            with committing:
                for table in tables:
                    if _link_others(run / table, stage / table, merged):
                        _sync(stage / table)
                if lull.has_come():  # a read may have begun meanwhile
                    for table in tables:
                        exchange(stage / table, (run / table).resolve())
                    break
        lull.wait_a_little(stop)
    else:
        raise Abandoned
    _sync(run)


def add_columns(run: Path, table: str, schema: pa.Schema, commits: range) -> None:
    """Give all parts of a table the columns that they lack, in one step. Nothing else may write.

    pandas and DuckDB see only the columns of the first part, and Polars refuses parts that differ.
    """
    try:
        stage = _new_stage(run)
        for part in parts_with(run, table, commits):
            empty = pa.unify_schemas([part.schema, schema]).empty_table()
            groups = (_joined(empty, [rows]) for rows in part.groups(part.commits))
            write_groups(stage / table / part.path.name, empty.schema, groups, part.counts)
        _link_others(run / table, stage / table, set())
        _sync(stage / table)
        exchange(stage / table, (run / table).resolve())
        _sync(run)
    finally:
        shutil.rmtree(run / STAGE, ignore_errors=True)


def _new_stage(run: Path) -> Path:
    stage = run / STAGE / secrets.token_hex(4)
    for table in TABLES:
        (stage / table).mkdir(parents=True)
        shutil.copystat(run / table, stage / table)  # with the time of the last listing
    for _ in range(2):  # on a file system that cannot do this, fail before the work
        exchange(stage / TABLES[0], stage / TABLES[1])
    return stage


def _joined(empty: pa.Table, pieces: list[pa.Table]) -> pa.Table:
    return pa.concat_tables([empty, *pieces], promote_options="default")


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
                yield _joined(empty, pieces)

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
    for name in filterfalse(is_part, names_in(new)):  # the user may have changed it since
        remove(new / name)
    names = set(names_in(old)) - set(names_in(new)) - merged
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
