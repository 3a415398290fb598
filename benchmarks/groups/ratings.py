"""Rating a million games, and reporting on a small and a large run."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.row import Row
from benchmarks.simulated import SimulatedRun, simulate_games
from orchestrator.analysis import rate
from orchestrator.analysis.report import write_report


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _ratings(Path(folder))
        for bots, games, limit in ((3, 6, 1), (6, 100_000, 5), (40, 100_000, 5)):
            run = SimulatedRun(Path(folder, str(bots)), _tournament(bots, games))
            seconds = _seconds(write_report, run)
            yield Row(f"Report on {games:,} games among {bots} bots", seconds, "s", at_most=limit)


def _ratings(folder: Path) -> Iterator[Row]:
    games = _tournament(200, 1_000_000)
    what = "Rating 1,000,000 games among 200 bots"
    yield Row(f"{what}: `rate`", _seconds(rate, games), "s", at_most=2)
    games.to_csv(folder / "games.csv", index=False)
    games.to_parquet(folder / "games.parquet")
    orchestrate = Path(sys.executable).with_name("orchestrate")
    for name in ("games.csv", "games.parquet"):
        command = [orchestrate, "ratings", folder / name]
        seconds = _seconds(subprocess.check_output, command)
        yield Row(f"{what}: `orchestrate ratings {name}`, start to exit", seconds, "s", at_most=2)


def _tournament(bots: int, games: int) -> pd.DataFrame:
    rng = np.random.default_rng(bots)
    elo = {f"bot-{number}": rng.normal(0, 200) for number in range(bots)}
    return simulate_games(elo, games // (bots * (bots - 1)) + 1, rng)[:games]


def _seconds(work: Callable[..., object], argument: object) -> float:
    start = time.perf_counter()
    work(argument)
    return time.perf_counter() - start
