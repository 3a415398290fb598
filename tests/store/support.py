"""Made-up games, numbered from 0, so that a table's right content follows from its last game.

As a program, it stores such games for ever: RUN [the exchange of folders after which it is killed].
"""

import os
import signal
import sys
import threading
import time
from array import array
from itertools import count, pairwise
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl

from orchestrator.installed import load_game
from orchestrator.store import lull, merge
from orchestrator.store.parts import TABLES
from orchestrator.store.records import GameRow, Logs, Record, SeatRow
from orchestrator.store.stored_run import StoredRun
from orchestrator.store.writer import Writer

GAME = load_game("tinyhold")
# Each takes a table's folder, or a list of its files.
LIBRARIES = {
    "pandas": lambda source: list(pd.read_parquet(source)["game_id"]),
    "polars": lambda source: list(pl.read_parquet(source)["game_id"]),
    "duckdb": lambda source: [
        row[0]
        for row in duckdb.read_parquet(
            source if isinstance(source, list) else f"{source}/*.parquet"
        ).fetchall()
    ],
}
GONE = (FileNotFoundError, duckdb.IOException)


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
        writer.add([record(len(writer) + number) for number in range(games)])
        writer.flush()


def open_writer(path):
    def notify(message):
        raise SystemExit(message)

    return Writer(path, GAME, notify)


def store(path, commits):
    writer = open_writer(path)
    commit(writer, commits)
    writer.close()
    return StoredRun(path)


def merge_now(path, *edges):
    for start, stop in pairwise(edges):
        never = threading.Event()
        merge.merge(path, range(start, stop), threading.Lock(), never, lull.Lull([path], never))


def assert_whole(path, games):
    run = StoredRun(path)
    assert run.faults() == []
    for table in TABLES:
        assert list(run.table(table)["game_id"]) == expected(table, games)
        for read in LIBRARIES.values():
            assert read(path / table) == expected(table, games)


def _store_for_ever(path, fatal=0):
    exchanges, exchange = count(1), merge.exchange

    def exchange_and_die(*folders):
        exchange(*folders)
        if next(exchanges) == fatal:
            os.kill(os.getpid(), signal.SIGKILL)

    merge.exchange, lull.LONGEST = exchange_and_die, 0
    writer = open_writer(path)
    while True:
        commit(writer)
        print(len(writer), flush=True)
        time.sleep(0.02)


if __name__ == "__main__":
    _store_for_ever(Path(sys.argv[1]), *map(int, sys.argv[2:]))
