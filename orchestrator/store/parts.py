"""Parquet parts. Part N of every table holds the same games, and counts once `games` has it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from orchestrator.errors import ArenaError

TABLES = ("players", "timeline", "commands", "logs", "games")  # in the order of committing


def part_name(number: int) -> str:
    return f"part-{number:06}.parquet"


def part_number(name: str) -> int:
    return int(name.removeprefix("part-").removesuffix(".parquet"))


def list_parts(run: Path, table: str = "games") -> list[str]:
    return sorted(
        (path.name for path in (run / table).glob("part-*[0-9].parquet")), key=part_number
    )


def write_part(run: Path, name: str, tables: Mapping[str, pa.Table]) -> None:
    for table in TABLES:
        # Samples change slowly, so their differences pack smaller and faster than a dictionary.
        deltas = tables[table].column_names[1:] if table == "timeline" else []
        with _draft(run / table / name).open("wb") as file:
            pq.write_table(
                tables[table],
                file,
                compression="zstd",
                use_dictionary=["game_id"] if deltas else table != "commands",
                column_encoding=dict.fromkeys(deltas, "DELTA_BINARY_PACKED") or None,
                write_statistics=["game_id"],
                write_page_checksum=True,
                store_schema=False,
            )
            file.flush()
            os.fsync(file.fileno())
    for table in TABLES:
        _draft(run / table / name).replace(run / table / name)


def check_complete(run: Path) -> None:
    """Name a part that has gone from the games table; the other tables' are missed on reading."""
    for name in set(list_parts(run, TABLES[0])) - set(list_parts(run)):
        path = run / "games" / name
        if not _draft(path).exists() and not path.exists():
            raise ArenaError(f"{path} is missing. Resume the run to play its games again.")


def discard_unfinished(run: Path) -> None:
    """Remove what an interrupted writer, or a user who deleted a games part, left behind."""
    committed = set(list_parts(run))
    for table in TABLES:
        for name in set(list_parts(run, table)) - committed:
            (run / table / name).unlink()
        for draft in (run / table).glob(".part-*.draft"):
            draft.unlink()


@contextmanager
def open_part(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            yield file
    except (OSError, pa.ArrowException) as error:
        state = f"damaged ({error})" if path.exists() else "missing"
        raise ArenaError(
            f"{path} is {state}. Restore it, or delete {path.parents[1] / 'games' / path.name} "
            "and resume the run to play its games again."
        ) from None


def read_part(path: Path, columns: Sequence[str] | None = None) -> pa.Table:
    with open_part(path) as file:
        if absent := set(columns or ()) - set(file.schema_arrow.names):
            raise ArenaError(f"{path} has no column {min(absent)!r}.")
        return file.read(columns, use_threads=False)


def write_atomically(path: Path, data: bytes) -> None:
    with _draft(path).open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    _draft(path).replace(path)


def _draft(path: Path) -> Path:
    # pandas skips names that start with a dot, and a glob for *.parquet misses the suffix.
    return path.with_name(f".{path.name}.draft")
