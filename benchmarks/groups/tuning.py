"""What `orchestrate tune` gains with its defaults, and a check that it reports no false gain."""

import tempfile
import time
from collections.abc import Iterator

import orchestrator
from benchmarks.lineup import FIRST_SEED
from benchmarks.row import Row
from orchestrator.bot import param
from orchestrator.commands.playing import TUNING_GAMES
from orchestrator.studies.tuning.result import Tuning
from tinyhold_bots.rush import Rush

AGAINST = "rush,economy,spears"


class Placebo(Rush):
    """Never reads its last parameter."""

    colour = param(0.5, 0.0, 1.0)


def measure(games: int = TUNING_GAMES) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        found = orchestrator.tune("rush", AGAINST, games=games, seed=FIRST_SEED, out=folder)
        found.write_report()
        minutes = (time.perf_counter() - began) / 60
        yield gain_row("rush tuned: gain on fresh seeds", found, 100, None)
        yield Row("rush tuned: time", minutes, "min", at_most=10, detail=found.entry)
    with tempfile.TemporaryDirectory() as folder:
        found = orchestrator.tune(
            Placebo, AGAINST, params="colour", games=games // 6, seed=FIRST_SEED, out=folder
        )
        yield gain_row("A parameter that does nothing: gain", found, 0, 0)


def gain_row(what: str, found: Tuning, at_least: float, at_most: float | None) -> Row:
    return Row(what, found.gain.value, "Elo", at_least, at_most, found.sentence())
