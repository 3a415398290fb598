"""Commits that are stored but not yet published. Only this package reads them.

A commit is one file, so it has all five tables or does not exist. The file is a zip archive of
Arrow streams, since thousands of them may wait, and Parquet takes several times as long to open.
"""

import re
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np
import pyarrow as pa

from orchestrator.errors import ArenaError
from orchestrator.store.drafts import drafting
from orchestrator.store.parts import COMMIT, check_columns, list_numbers
from orchestrator.store.tables import with_coded

PENDING = "pending"
GROUP_BYTES = 2 << 20  # in memory; fetching one game decodes this much of each table
_NAME = re.compile(r"commit-([0-9]{6}|[1-9][0-9]{6,})\.zip")


def pending_path(run: Path, number: int) -> Path:
    return run.joinpath(PENDING, f"commit-{number:06}.zip")


def list_pending(run: Path) -> list[int]:
    return list_numbers(run / PENDING, _NAME)


def write_pending(run: Path, number: int, tables: Mapping[str, pa.Table]) -> int:
    """Return the file's size."""
    (run / PENDING).mkdir(exist_ok=True)
    with drafting(path := pending_path(run, number)) as file, ZipFile(file, "w") as archive:
        for table, rows in tables.items():
            with (
                archive.open(_member(table, number), "w") as member,
                pa.ipc.new_stream(member, rows.schema) as writer,
            ):
                writer.write_table(rows)
    return path.stat().st_size


def remove_pending(run: Path) -> None:
    """Remove every pending commit and draft, and their folder unless a user has files in it."""
    for path in (*(run / PENDING).glob("commit-*.zip"), *(run / PENDING).glob(".commit-*.draft")):
        path.unlink()
    with suppress(OSError):
        (run / PENDING).rmdir()


def _member(table: str, number: int) -> str:
    """With the number, so that a file in the place of another is noticed."""
    return f"{table}-{number}.arrows"


class PendingPart:
    """One table's rows of some pending commits: a row group that is not yet in a `Part`."""

    def __init__(self, run: Path, table: str, commits: Sequence[int]) -> None:
        """Takes the first of these sorted commits, and more while they are pending and fit.

        Raises FileNotFoundError if the first is not pending.
        """
        self.path = pending_path(run, commits[0])
        pieces = [_read_pending(run, table, commits[0])]
        size = pieces[0].get_total_buffer_size()
        with suppress(FileNotFoundError):
            while size < GROUP_BYTES and len(pieces) < len(commits):
                pieces.append(_read_pending(run, table, commits[len(pieces)]))
                size += pieces[-1].get_total_buffer_size()
        self._numbers, self.counts = commits[: len(pieces)], list(map(len, pieces))
        self.commits = range(self._numbers[0], self._numbers[-1] + 1)
        self.rows = pa.concat_tables(pieces).combine_chunks()
        self.schema: pa.Schema = self.rows.schema

    def readers(
        self, commits: Sequence[int], columns: Sequence[str] | None, coded: Sequence[str]
    ) -> Iterator[Callable[[], pa.Table]]:
        """As `Part.readers`, for the commits that it was opened with."""
        check_columns(self.path, self.schema.names, columns)
        if len(self.rows):
            yield partial(self._read, columns, coded)

    def _read(self, columns: Sequence[str] | None, coded: Sequence[str]) -> pa.Table:
        rows = self.rows.append_column(COMMIT, [np.repeat(self._numbers, self.counts)])
        rows = rows.select(columns or self.schema.names)
        return rows.cast(with_coded(rows.schema, coded))


def _read_pending(run: Path, table: str, number: int) -> pa.Table:
    try:
        with ZipFile(path := pending_path(run, number)) as archive:
            return pa.ipc.open_stream(archive.read(_member(table, number))).read_all()
    except FileNotFoundError:
        raise
    except PermissionError as error:
        raise ArenaError(f"Cannot read {path}: {error.strerror}.") from None
    except (BadZipFile, KeyError, EOFError, OSError, RuntimeError, ValueError, zlib.error):
        raise ArenaError(
            f"{path} is damaged or altered. Restore it, or delete it and resume the run to play "
            "its games and the later ones again."
        ) from None
