"""Making a run ready to be written: after a kill, after damage, or after an earlier release.

This is the only place that removes or rewrites a part, and only if the run is damaged or lacks a
column. A kill at any step leaves a run that is recovered in the same way.
"""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, pairwise
from pathlib import Path

import pyarrow as pa

from orchestrator.store import format_1
from orchestrator.store.layout import end_of_row, gaps_between
from orchestrator.store.manifest import FORMAT, new_edition
from orchestrator.store.parts import (
    TABLES,
    Part,
    draft_of,
    list_parts,
    lost_part,
    part_path,
    write_part,
)
from orchestrator.store.pending import list_pending, remove_pending, write_pending
from orchestrator.store.publishing import publish
from orchestrator.store.roster import Roster
from orchestrator.store.tables import with_coded

_MERGING = ".merging"  # where a killed writer of format 2 left spare copies of parts


def recover(roster: Roster, empty_tables: Mapping[str, pa.Table]) -> int:
    """Publish every stored game, with no gap between the commits. Return their number."""
    run, manifest = roster.path, roster.manifest
    for table in TABLES:
        (run / table).mkdir(exist_ok=True)
    held, pending = list(_published_commits(run)), list_pending(run)
    gaps = gaps_between(run, held)
    published = held[-1].stop if held else 0
    end = end_of_row(pending, published)
    strays = [path for t in TABLES for path in _strays(run, t, held, range(published, end))]
    if strays or gaps or max([manifest.commits, *pending]) > end:
        manifest.edition, manifest.commits = new_edition(), min(manifest.commits, end)
        roster.save_manifest()
    for path in strays:
        path.unlink()
    if end > published:
        publish(run, end)
    _remove_leftovers(run)
    for table, empty in empty_tables.items():
        _add_columns(run, table, with_coded(empty.schema, ()))
    for gap in gaps:  # its games will be played again
        for table in TABLES:
            empty = empty_tables[table]
            write_part(part_path(run, table, gap.start), empty.schema, [(empty, [0] * len(gap))])
    if not end:  # an empty commit, so that every table opens, with its columns, from the start
        write_pending(run, 0, empty_tables)
        publish(run, end := 1)
    if (manifest.format, manifest.commits) != (FORMAT, end):
        manifest.format, manifest.commits = FORMAT, end
        roster.save_manifest()
    return end


def _published_commits(run: Path) -> Iterator[range]:
    """Those of each part of `games`, leaving out a part that repeats the one before it."""
    end = 0
    for number in list_parts(run):
        if number >= end:
            yield (commits := Part(run, "games", number).commits)
            end = commits.stop


def _strays(run: Path, table: str, held: Sequence[range], pending: range) -> list[Path]:
    """The parts that repeat others, or whose games are lost. Raises if the table lacks a part."""
    listed = list_parts(run, table)
    strays, following = set(listed), dict(pairwise(listed))
    for commits in (*held, pending):
        number = commits.start
        while number in strays and number < commits.stop:
            # Open as few files as possible: as a rule, all tables have parts of the same names.
            is_like_games = following.get(number) == commits.stop and commits is not pending
            stop = commits.stop if is_like_games else Part(run, table, number).commits.stop
            if stop > commits.stop:
                break
            strays.remove(number)
            number = stop
        if number < commits.stop and commits is not pending:
            state = "from a later state of the run" if number in strays else "missing"
            raise lost_part(run, table, number, state)
    return [part_path(run, table, number) for number in sorted(strays)]


def _remove_leftovers(run: Path) -> None:
    remove_pending(run)
    shutil.rmtree(run / _MERGING, ignore_errors=True)
    for table in TABLES:
        for name_draft in (draft_of, format_1.draft_of):
            pattern = name_draft(run / table / "part-*")
            for draft in pattern.parent.glob(pattern.name):
                draft.unlink()


def _add_columns(run: Path, table: str, schema: pa.Schema) -> None:
    """pandas and DuckDB see only the first part's columns, and Polars refuses parts that differ."""
    listed = list_parts(run, table)
    if not listed or set(schema.names) <= set(Part(run, table, listed[0]).schema.names):
        return
    for number in reversed(listed):  # the first one last, since it tells whether this is done
        _widen(Part(run, table, number), schema)


def _widen(part: Part, schema: pa.Schema) -> None:
    empty = pa.unify_schemas([part.schema, schema]).empty_table()
    groups = (
        (pa.concat_tables([empty, read()], promote_options="default"), ())
        for read in part.readers(part.commits, None, ())
    )
    write_part(part.path, empty.schema, chain([(empty, part.counts)], groups))
