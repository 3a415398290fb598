"""Made-up games, numbered from 0, so that a table's right content follows from its last game.

As a program, it stores such games for ever in the run that it is given, and publishes them often.
"""

import shutil
import sys
import time
from array import array
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pytest

from orchestrator.installed import load_game
from orchestrator.store import publishing
from orchestrator.store.parts import TABLES, Part, write_part
from orchestrator.store.records import GameRow, Logs, Record, Records, SeatRow
from orchestrator.store.stored_run import StoredRun
from orchestrator.store.writer import Writer

GAME = load_game("tinyhold")
LIBRARIES = {
    "pandas": lambda folder: list(pd.read_parquet(folder)["game_id"]),
    "polars": lambda folder: list(pl.read_parquet(folder)["game_id"]),
    "duckdb": lambda folder: [
        row[0] for row in duckdb.read_parquet(f"{folder}/*.parquet").fetchall()
    ],
}


def game_id(number):
    return f"{number * 0x9E3779B97F4A7C15 % 2**64:016x}"


def row_count(table, number):
    return {"players": 2, "timeline": 1 + number % 3, "logs": number % 2}.get(table, 1)


def record(number):
    name = game_id(number)
    bots = f"a{number % 5}", f"b{number % 7}"
    row = GameRow(
        name, "", "map", number, *bots, 1, "decided", 9, 9, "", 0, "", "", True, "", "", 1
    )
    totals = (number,) * len(GAME.totals)
    seats = [
        SeatRow(name, slot, bots[slot], "", 0, 0, f"error {number}", totals) for slot in (0, 1)
    ]
    samples = array("i", [number] * (2 + len(GAME.metrics)) * row_count("timeline", number))
    logs = Logs.of([(0, number, "text", str(number))]) if number % 2 else None
    return Record(row, seats, samples.tobytes(), b"%d" % number, logs)


def expected(table, games):
    return [game_id(number) for number in range(games) for _ in range(row_count(table, number))]


def commit(writer, times=1, games=2):
    for _ in range(times):
        writer.add(Records.of([record(len(writer) + number) for number in range(games)]))
        writer.flush()


def open_writer(path):
    return Writer(path, GAME)


def store(path, commits):
    writer = open_writer(path)
    commit(writer, commits)
    writer.close()
    return StoredRun(path)


def rewrite(path, rows, to=None):
    """Give a part other rows, as many as it had, with a checksum that fits."""
    part = Part(path.parents[1], path.parent.name, int(path.stem.removeprefix("part-")))
    write_part(to or path, rows.schema, [(rows, part.counts)])


def public_parts(path):
    """What would tell if one of them were changed or replaced."""
    parts = (part for table in TABLES for part in (path / table).iterdir())
    return {part: (part.read_bytes(), part.stat().st_ino) for part in parts}


@contextmanager
def states_of(path):
    """Copies of the run before each rename and removal: whatever a kill can leave."""
    copies = []

    def copy():
        copies.append(shutil.copytree(path, path.with_name(f"state-{len(copies)}")))

    def after_copy(step):
        return lambda *arguments, **options: copy() or step(*arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        for name in ("replace", "unlink"):
            patch.setattr(Path, name, after_copy(getattr(Path, name)))
        yield copies
    copy()


def assert_whole(path, games):
    run = StoredRun(path)
    assert run.faults() == []
    for table in TABLES:
        assert list(run.table(table)["game_id"]) == expected(table, games)
        for read in LIBRARIES.values():
            assert read(path / table) == expected(table, games)


def _store_for_ever(path):
    publishing.SHORTEST_PAUSE, publishing.LONGEST_WAIT = 0, 0.1
    writer = open_writer(path)
    while True:
        commit(writer)
        print(len(writer), flush=True)
        time.sleep(0.02)


if __name__ == "__main__":
    _store_for_ever(Path(sys.argv[1]))
