"""One Parquet file of a table: its name and encoding, and reading it.

Games are stored in commits, which are numbered from 0. A part holds one commit or, once merged,
several in a row. It is named after its first commit, and its footer lists the rows of each.
"""

import io
import json
import mmap
import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from orchestrator.errors import ArenaError
from orchestrator.store.seals import BLANK_SEALS, FOOTER, WHOLE, is_sealed, seal
from orchestrator.system.listing import names_in

TABLES = ("players", "timeline", "commands", "logs", "games")  # in the order of committing
COMMIT = "commit"  # a column that is not stored, but that every part can give
_PART = re.compile(r"part-([0-9]{6}|[1-9][0-9]{6,})\.parquet")
_COUNTS = "rows_by_commit"
_MAX_GROUP_ROWS = 64 << 20  # the most that Arrow allows


def part_path(run: Path, table: str, number: int) -> Path:
    return run / table / f"part-{number:06}.parquet"


def draft_of(part: Path) -> Path:
    """Beside the table's folder, since Polars reads every file inside it, even a hidden one."""
    return part.parent.resolve().with_name(f".{part.parent.name}-{part.name}.draft")


def is_part(name: str) -> bool:
    return bool(_PART.fullmatch(name))


def list_parts(run: Path, table: str = "games") -> list[int]:
    try:
        names = names_in(run / table)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise ArenaError(f"Cannot read {run / table}: {error.strerror}.") from None
    return sorted(int(match[1]) for match in map(_PART.fullmatch, names) if match)


def encode_part(path: Path, rows: pa.Table, commits: int = 1) -> bytes:
    """A part whose first commit has all the rows."""
    buffer = io.BytesIO()
    _encode(
        buffer, path, rows.schema, [rows] if len(rows) else [], [len(rows)] + [0] * (commits - 1)
    )
    content = bytearray(buffer.getbuffer())
    seal(path, content)
    return bytes(content)


def write_groups(
    path: Path, schema: pa.Schema, groups: Iterable[pa.Table], counts: Sequence[int]
) -> None:
    """Write a large part, with one row group in memory at a time."""
    with path.open("w+b") as file:
        _encode(file, path, schema, groups, counts)
        file.flush()
        with mmap.mmap(file.fileno(), 0) as content:
            seal(path, content)
            content.flush()
        os.fsync(file.fileno())


def _encode(
    sink: BinaryIO, path: Path, schema: pa.Schema, groups: Iterable[pa.Table], counts: Sequence[int]
) -> None:
    table = path.parent.name
    # Samples change slowly, so their differences pack smaller and faster than a dictionary.
    deltas = schema.names[1:] if table == "timeline" else []
    unique = {"games": ("game_id", "state_hash", "cpu_seconds"), "commands": schema.names}
    with pq.ParquetWriter(
        sink,
        schema,
        compression="zstd",
        use_dictionary=[n for n in schema.names if n not in (*deltas, *unique.get(table, ()))],
        column_encoding=dict.fromkeys(deltas, "DELTA_BINARY_PACKED") or None,
        write_statistics=["game_id"],
        write_page_checksum=True,
        store_schema=False,
    ) as writer:
        for group in groups:
            writer.write_table(group, _MAX_GROUP_ROWS)
        listed = json.dumps(counts, separators=(",", ":"))
        writer.add_key_value_metadata({_COUNTS: listed, **BLANK_SEALS})


class Part:
    """An open part. It stays readable when a merge replaces or removes its file."""

    def __init__(self, run: Path, table: str, number: int) -> None:
        """Reads only the footer. Raises FileNotFoundError if there is no such file."""
        self.path, self._place = part_path(run, table, number), (run, table, number)
        with self._reading(), self.path.open("rb") as file:
            self._content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            self._file = self._open()
            footer = self._file.metadata
            # Format 1 has no list of commits, and no checksums for the footer or for pages.
            listed = (notes := footer.metadata or {}).get(_COUNTS.encode())
            self._has_page_checksums = b"footer" in notes
            if self._has_page_checksums and not is_sealed(self.path, self._content, FOOTER):
                raise ValueError
            self.counts: list[int] = json.loads(listed) if listed else [footer.num_rows]
            if not self.counts or min(self.counts) < 0 or sum(self.counts) != footer.num_rows:
                raise ValueError
            self.schema: pa.Schema = self._file.schema_arrow.remove_metadata()
        self.commits = range(number, number + len(self.counts))

    def check(self) -> None:
        if not is_sealed(self.path, self._content, WHOLE):
            raise lost_part(*self._place, "damaged or altered")

    def groups(
        self,
        commits: Sequence[int],
        columns: Sequence[str] | None = None,
        coded: Sequence[str] = (),
    ) -> Iterator[pa.Table]:
        """The row groups with these sorted commits, cut to start at the first and end at the last.

        The columns in `coded` come as dictionaries. Reading all commits checks every byte, and
        reading some checks only the pages that hold them.
        """
        return (read() for read in self.readers(commits, columns, coded))

    def readers(
        self, commits: Sequence[int], columns: Sequence[str] | None, coded: Sequence[str]
    ) -> Iterator[Callable[[], pa.Table]]:
        """For each of `groups`, a function that reads it. Several threads may call them at once."""
        own = commits[
            bisect_left(commits, self.commits[0]) : bisect_right(commits, self.commits[-1])
        ]
        if len(own) == len(self.commits) or not self._has_page_checksums:
            self.check()
        if absent := set(columns or ()) - {*self.schema.names, COMMIT}:
            raise ArenaError(f"{self.path} has no column {min(absent)!r}.")
        stored = [name for name in columns if name != COMMIT] if columns else None
        coded = [name for name in coded if name in self.schema.names]
        footer, ends = self._file.metadata, np.cumsum([0, *self.counts])

        def read(group: int, start: int, low: int, high: int) -> pa.Table:
            with self._reading():
                file = (
                    self._open(footer, coded) if coded or footer.num_row_groups > 1 else self._file
                )
                rows = file.read_row_group(group, stored, use_threads=False)
            rows = rows.replace_schema_metadata().slice(low - start, high - low)
            if columns and COMMIT in columns:
                numbers = np.repeat(self.commits, np.diff(ends.clip(low, high)))
                rows = rows.append_column(COMMIT, [numbers]).select(columns)
            return rows

        places = np.array(own) - self.commits.start
        firsts, lasts, start = ends[places], ends[places + 1], 0
        for group in range(footer.num_row_groups):
            stop = start + footer.row_group(group).num_rows
            if ((firsts < stop) & (lasts > start)).any():
                low, high = max(start, firsts.item(0)), min(stop, lasts.item(-1))
                yield partial(read, group, start, low, high)
            start = stop

    def _open(
        self, footer: pq.FileMetaData | None = None, coded: Sequence[str] = ()
    ) -> pq.ParquetFile:
        return pq.ParquetFile(
            pa.BufferReader(self._content),
            metadata=footer,
            read_dictionary=coded,
            page_checksum_verification=True,
            pre_buffer=False,
        )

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


def lost_part(run: Path, table: str, commit: int, state: str) -> ArenaError:
    first = max((number for number in list_parts(run) if number <= commit), default=commit)
    if table == "games":
        first = commit
    elif state == "missing" and not part_path(run, table, first).exists():
        commit = first
    return ArenaError(
        f"{part_path(run, table, commit)} is {state}. Restore it, or delete "
        f"{part_path(run, 'games', first)} and resume the run to play its games again."
    )
