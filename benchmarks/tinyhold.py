"""Timed TinyHold tournaments, for the groups that need them."""

import resource
import tempfile
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

import orchestrator
from benchmarks.lineup import FIRST_SEED, SERIOUS_BOTS


class Timed(NamedTuple):
    games: pd.DataFrame
    cpu_seconds: float

    @property
    def ticks_per_second(self) -> float:
        return float(self.games["ticks"].sum() / self.cpu_seconds)

    @property
    def unit_ticks_per_second(self) -> float:
        return float(self.games["unit_ticks"].sum() / self.cpu_seconds)


def cpu_seconds_so_far() -> float:
    """The CPU time of this process and of all its descendants that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def play(map_name: str, seeds: int, bots: Sequence[str] = SERIOUS_BOTS, **options: Any) -> Timed:
    """Time a whole tournament: checks, maps, the bots' processes, the engine, writing Parquet."""
    options = {"workers": 0, "seed": FIRST_SEED} | options
    with tempfile.TemporaryDirectory() as folder:
        began = cpu_seconds_so_far()
        run = orchestrator.run(bots, [map_name], seeds, out=folder, **options)
        cpu_seconds = cpu_seconds_so_far() - began
        return Timed(run.games, cpu_seconds)


def scores_of(bot: str, games: pd.DataFrame) -> "pd.Series[float]":
    """The bot's score against each opponent, in percent."""
    as_a = games[games["bot_a"] == bot].groupby("bot_b", observed=True)["score_a"].mean()
    as_b = games[games["bot_b"] == bot].groupby("bot_a", observed=True)["score_a"].mean()
    return 50 * (as_a + 1 - as_b)
