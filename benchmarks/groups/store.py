"""The store at 500 versions and two million games, in the files that a month of play leaves."""

import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

import orchestrator
from benchmarks.row import Row
from benchmarks.stored import make_run
from orchestrator.installed import load_game
from orchestrator.store.parts import TABLES, list_parts
from orchestrator.store.pending import list_pending
from orchestrator.store.roster import Roster
from orchestrator.tournament.arena import Arena
from orchestrator.tournament.bots.registry import find_bots
from orchestrator.tournament.labels import enrol

GAME = load_game("tinyhold")
RATED = ["bot_a", "bot_b", "score_a", "map", "seed", "outcome", "conditions"]


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        make_run(path := Path(folder))
        yield from large_run(path)


def large_run(path: Path) -> Iterator[Row]:
    what = "Two million games, 500 versions"
    [bot] = find_bots(GAME, "rush")
    seconds = _seconds(lambda: enrol(Roster(path, GAME.name), replace(bot, base="late")))
    yield Row(f"{what}: storing one more version", seconds, "s", at_most=0.1)
    files = f"{len(list_parts(path))} parts and {len(list_pending(path)):,} pending commits"
    seconds = _seconds(lambda: orchestrator.load(path).game_columns(RATED).to_pandas())
    yield Row(f"{what}: the columns for ratings, with an hour pending", seconds, "s", detail=files)
    yield Row(f"{what}: opening it after a kill, which publishes that hour", _opening(path), "s")
    yield Row(f"{what}: opening the run to resume it", _opening(path), "s", at_most=1)
    ours = _seconds(lambda: orchestrator.load(path).game_columns(RATED).to_pandas())
    theirs = _seconds(lambda: pd.read_parquet(path / "games", columns=RATED))
    yield _ratio(f"{what}: the columns for ratings, against pandas", theirs, ours, 1)

    run = orchestrator.load(path)
    ids = run.game_columns(["game_id"])["game_id"]
    first, second = (ids[len(ids) // share].as_py() for share in (2, 3))
    run.row(first)
    ours = _seconds(lambda: [run.rows(table, second) for table in TABLES])
    only = [("game_id", "==", second)]
    theirs = _seconds(lambda: pd.read_parquet(path / "commands", filters=only))
    yield _ratio(f"{what}: a game's rows of all tables, against pandas on one", theirs, ours, 5)


def _opening(path: Path) -> float:
    start = time.perf_counter()
    with Arena(GAME, path, workers=0):
        return time.perf_counter() - start


def _ratio(what: str, slow: float, fast: float, at_least: float) -> Row:
    return Row(what, slow / fast, "×", at_least, detail=f"{fast:.3f} s and {slow:.3f} s")


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
