"""One Parquet file of a table: its name and encoding, and reading it.

Games are stored in commits, which are numbered from 0. A part holds one commit or several in a
row. It is named after its first commit, and its footer lists the rows of each.
"""

import mmap
import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, BinaryIO

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from orchestrator.errors import ArenaError
from orchestrator.store.drafts import sync_folder
from orchestrator.store.seals import BLANK_SEALS, FOOTER, WHOLE, is_sealed, seal

TABLES = ("players", "timeline", "commands", "logs", "games")  # in the order of publishing
COMMIT = "commit"  # a column that is not stored, but that every part can give
_PART = re.compile(r"part-([0-9]{6}|[1-9][0-9]{6,})\.parquet")
_COUNTS = "rows_by_commit"
_MAX_GROUP_ROWS = 64 << 20  # the most that Arrow allows

NonNegative = Annotated[int, msgspec.Meta(ge=0)]
Group = tuple[pa.Table, Sequence[int]]  # a row group, and how many rows each further commit has


def part_path(run: Path, table: str, number: int) -> Path:
    return run.joinpath(table, f"part-{number:06}.parquet")


def draft_of(part: Path) -> Path:
    """Beside the table's folder, since Polars reads every file inside it, even a hidden one."""
    return part.parent.resolve().with_name(f".{part.parent.name}-{part.name}.draft")


def list_parts(run: Path, table: str = "games") -> list[int]:
    return list_numbers(run / table, _PART)


def list_numbers(folder: Path, pattern: re.Pattern[str]) -> list[int]:
    try:
        names = os.listdir(folder)  # noqa: PTH208
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise ArenaError(f"Cannot read {folder}: {error.strerror}.") from None
    return sorted(int(match[1]) for match in map(pattern.fullmatch, names) if match)


def write_part(path: Path, schema: pa.Schema, groups: Iterable[Group]) -> None:
    """The part appears whole or not at all. Only one row group is in memory at a time."""
    with (draft := draft_of(path)).open("w+b") as file:
        counts: list[int] = []
        with _parquet_writer(file, path.parent.name, schema) as writer:
            for rows, rows_by_commit in groups:
                counts += rows_by_commit
                if len(rows):
                    writer.write_table(rows, _MAX_GROUP_ROWS)
            writer.add_key_value_metadata({_COUNTS: msgspec.json.encode(counts), **BLANK_SEALS})
        file.flush()
        with mmap.mmap(file.fileno(), 0) as content:
            seal(path, content)
            content.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    sync_folder(path.parent)


def _parquet_writer(sink: BinaryIO, table: str, schema: pa.Schema) -> pq.ParquetWriter:
    # Samples change slowly, so their differences pack smaller and faster than a dictionary.
    deltas = schema.names[1:] if table == "timeline" else []
    unique = {"games": ("game_id", "state_hash", "cpu_seconds"), "commands": schema.names}
    return pq.ParquetWriter(
        sink,
        schema,
        compression="zstd",
        use_dictionary=[n for n in schema.names if n not in (*deltas, *unique.get(table, ()))],
        column_encoding=dict.fromkeys(deltas, "DELTA_BINARY_PACKED") or None,
        write_statistics=["game_id"],
        write_page_checksum=True,
        store_schema=False,
    )


class Part:
    """An open part."""

    def __init__(self, run: Path, table: str, number: int) -> None:
        """Reads only the footer. Raises FileNotFoundError if there is no such file."""
        self.path, self._place = part_path(run, table, number), (run, table, number)
        with self._reading(), self.path.open("rb", buffering=0) as file:
            self._content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            self._footer = pq.ParquetFile(pa.BufferReader(self._content)).metadata
            # Format 1 has no list of commits, and no checksums for the footer or for pages.
            notes = self._footer.metadata or {}
            self._counts = notes.get(_COUNTS.encode(), b"[%d]" % self._footer.num_rows)
            self._has_page_checksums = b"footer" in notes
            if self._has_page_checksums and not is_sealed(self.path, self._content, FOOTER):
                raise ValueError
        self.commits = range(number, number + self._counts.count(b",") + 1)

    @cached_property
    def counts(self) -> list[int]:
        """The rows of each commit. A part may have thousands, and most reads need none."""
        with self._reading():
            counts = msgspec.json.decode(self._counts, type=list[NonNegative])
            if len(counts) != len(self.commits) or sum(counts) != self._footer.num_rows:
                raise ValueError
        return counts

    @cached_property
    def schema(self) -> pa.Schema:
        with self._reading():
            return self._footer.schema.to_arrow_schema().remove_metadata()

    def check(self) -> None:
        if not is_sealed(self.path, self._content, WHOLE):
            raise lost_part(*self._place, "damaged or altered")

    def readers(
        self, commits: Sequence[int], columns: Sequence[str] | None, coded: Sequence[str]
    ) -> Iterator[Callable[[], pa.Table]]:
        """For each row group with some of these sorted commits, a function that reads it.

        The rows are cut to start at the first of the commits and end at the last, and the columns
        in `coded` come as dictionaries. Reading all commits checks every byte, and reading some
        checks only the pages that hold them. Several threads may call the functions at once.
        """
        own = commits[
            bisect_left(commits, self.commits[0]) : bisect_right(commits, self.commits[-1])
        ]
        is_all = len(own) == len(self.commits)
        if is_all or not self._has_page_checksums:
            self.check()
        with self._reading():
            names = self._footer.schema.names
        check_columns(self.path, names, columns)
        coded = [name for name in columns or names if name in coded]
        start = 0
        for group in range(self._footer.num_row_groups):
            rows = range(start, start := start + self._footer.row_group(group).num_rows)
            if wanted := rows if is_all else self._rows_of(own, rows):
                yield partial(self._read, group, rows.start, wanted, columns, coded)

    @cached_property
    def _edges(self) -> NDArray[np.int64]:
        """The first row of each commit, and the end of the last."""
        return np.fromiter([0, *self.counts], np.int64).cumsum()

    def _rows_of(self, commits: Sequence[int], group: range) -> range:
        places = np.array(commits) - self.commits.start
        firsts, ends = self._edges[places], self._edges[places + 1]
        if not ((firsts < group.stop) & (ends > group.start)).any():
            return range(0)
        return range(max(group.start, firsts.item(0)), min(group.stop, ends.item(-1)))

    def _read(
        self,
        group: int,
        start: int,
        wanted: range,
        columns: Sequence[str] | None,
        coded: Sequence[str],
    ) -> pa.Table:
        stored = [name for name in columns if name != COMMIT] if columns else None
        with self._reading():
            rows = pq.ParquetFile(
                pa.BufferReader(self._content),
                metadata=self._footer,
                read_dictionary=coded,
                page_checksum_verification=True,
                pre_buffer=False,
            ).read_row_group(group, stored, use_threads=False)
        rows = rows.replace_schema_metadata().slice(wanted.start - start, len(wanted))
        if columns and COMMIT in columns:
            counts = np.diff(self._edges.clip(wanted.start, wanted.stop))
            numbers = np.arange(self.commits.start, self.commits.stop).repeat(counts)
            rows = rows.append_column(COMMIT, [numbers]).select(columns)
        return rows

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise
        except (OSError, ValueError, TypeError, RecursionError, pa.ArrowException) as error:
            if isinstance(error, OSError) and error.errno:
                raise ArenaError(f"Cannot read {self.path}: {error.strerror}.") from None
            raise lost_part(*self._place, "damaged or altered") from None


def check_columns(path: Path, names: Sequence[str], wanted: Sequence[str] | None) -> None:
    if absent := set(wanted or ()) - {*names, COMMIT}:
        raise ArenaError(f"{path} has no column {min(absent)!r}.")


def lost_part(run: Path, table: str, commit: int, state: str) -> ArenaError:
    """Says which file to delete, so that resuming repairs the run."""
    lost = to_delete = part_path(run, table, commit)
    earlier = [number for number in list_parts(run) if number <= commit]
    if (
        table != "games"
        and earlier
        and commit in (games := Part(run, "games", earlier[-1])).commits
    ):
        to_delete = games.path
        if state == "missing" and not part_path(run, table, earlier[-1]).exists():
            lost = part_path(run, table, earlier[-1])
    elif state == "missing":
        games_part = part_path(run, "games", commit)
        return ArenaError(f"{games_part} is missing. Resume the run to play its games again.")
    return ArenaError(
        f"{lost} is {state}. Restore it, or delete {to_delete} and resume the run to play its "
        "games again."
    )
