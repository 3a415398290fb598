"""Parquet parts. Part N of every table holds the same games.

A part is committed once its file exists in the `games` table.
"""

import io
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from zlib import crc32

import pyarrow as pa
import pyarrow.parquet as pq

from orchestrator.errors import ArenaError

TABLES = ("players", "timeline", "commands", "logs", "games")  # in the order of committing
MAX_MISSING = 1_000_000
_PART = re.compile(r"part-[0-9]+\.parquet")
_SEAL, _DIGITS = b"tinyhold-arena crc32 ", 8


def part_name(number: int) -> str:
    return f"part-{number:06}.parquet"


def part_number(name: str) -> int:
    return int(name.removeprefix("part-").removesuffix(".parquet"))


def list_parts(run: Path, table: str = "games") -> list[str]:
    names = (path.name for path in (run / table).glob("part-*"))
    return sorted(filter(_PART.fullmatch, names), key=part_number)


def write_part(run: Path, name: str, tables: Mapping[str, pa.Table]) -> None:
    for table in TABLES:
        _write_draft(run / table / name, encode_part(run / table / name, tables[table]))
    for table in TABLES:
        _draft(run / table / name).replace(run / table / name)


def encode_part(path: Path, rows: pa.Table) -> bytes:
    table, buffer = path.parent.name, io.BytesIO()
    # Samples change slowly, so their differences pack smaller and faster than a dictionary.
    deltas = rows.column_names[1:] if table == "timeline" else []
    with pq.ParquetWriter(
        buffer,
        rows.schema,
        compression="zstd",
        use_dictionary=["game_id"] if deltas else table != "commands",
        column_encoding=dict.fromkeys(deltas, "DELTA_BINARY_PACKED") or None,
        write_statistics=["game_id"],
        store_schema=False,
    ) as writer:
        writer.write_table(rows)
        writer.add_key_value_metadata({"checksum": _SEAL + b"0" * _DIGITS})
    return _sealed(path, buffer.getvalue())


def _sealed(path: Path, content: bytes) -> bytes:
    """Fill in the checksum, which covers the table, the file name and all other bytes.

    Parquet's own checksums do not cover the footer.
    """
    before, seal, rest = content.rpartition(_SEAL)
    checksum = crc32(f"{path.parent.name}/{path.name}".encode())
    checksum = crc32(after := rest[_DIGITS:], crc32(before, checksum))
    return b"%b%b%08x%b" % (before, seal, checksum, after)


def missing_parts(run: Path, at_least: int) -> list[str]:
    """The gaps in the games table, whose parts are numbered in a row."""
    present = list_parts(run)
    end = max(at_least, part_number(present[-1]) + 1 if present else 0)
    if end - len(present) > MAX_MISSING:
        raise ArenaError(f"{run} is damaged: {end - len(present):,} of its parts are missing.")
    return sorted(set(map(part_name, range(end))) - set(present))


def check_complete(run: Path, at_least: int) -> None:
    """Raise if a part of the games table is missing. Other tables are checked when they are read.

    Runs of format 1 may have harmless gaps, left when a lost part's games were played again. They
    pass 0 for `at_least`, which allows gaps.
    """
    gaps = missing_parts(run, at_least) if at_least else []
    for name in sorted({*gaps, *list_parts(run, TABLES[0])} - set(list_parts(run))):
        path = run / "games" / name
        # Check the draft first, since a writer may be committing or discarding the part.
        is_gone = not _draft(path).exists() and not path.exists()
        if is_gone and (name in gaps or (run / TABLES[0] / name).exists()):
            raise ArenaError(f"{path} is missing. Resume the run to play its games again.")


def discard_unfinished(run: Path) -> None:
    """Remove what an interrupted writer, or a user who deleted a games part, left behind."""
    committed = set(list_parts(run))
    for table in TABLES:
        for name in set(list_parts(run, table)) - committed:
            (run / table / name).unlink()
        for draft in (run / table).glob(".part-*.draft"):
            draft.unlink()


def checked_bytes(path: Path) -> bytes:
    try:
        if _sealed(path, content := path.read_bytes()) == content:
            return content
        state = "damaged or altered"
    except FileNotFoundError:
        state = "missing"
    except OSError as error:
        raise ArenaError(f"Cannot read {path}: {error.strerror}.") from None
    raise ArenaError(
        f"{path} is {state}. Restore it, or delete {path.parents[1] / 'games' / path.name} "
        "and resume the run to play its games again."
    )


def read_part(path: Path, columns: Sequence[str] | None = None) -> pa.Table:
    with pq.ParquetFile(pa.BufferReader(checked_bytes(path))) as file:
        if absent := set(columns or ()) - set(file.schema_arrow.names):
            raise ArenaError(f"{path} has no column {min(absent)!r}.")
        return file.read(columns, use_threads=False).replace_schema_metadata()


def write_atomically(path: Path, data: bytes) -> None:
    _write_draft(path, data)
    _draft(path).replace(path)


def _write_draft(path: Path, data: bytes) -> None:
    with _draft(path).open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _draft(path: Path) -> Path:
    # pandas skips names that start with a dot, and a glob for *.parquet misses the suffix.
    return path.with_name(f".{path.name}.draft")
