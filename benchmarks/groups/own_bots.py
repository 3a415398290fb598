"""Users' own Python bots, each in a process of its own."""

import runpy
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.lineup import FIRST_SEED, SHARED_OPPONENTS
from benchmarks.row import Row
from benchmarks.tinyhold import play, scores_of
from orchestrator.tinyhold import Match
from orchestrator.tinyhold.game import GAME
from orchestrator.tournament.bots.registry import find_bots
from tinyhold_bots.expert import Expert

MAP = "random-forest-96"
KITER = SHARED_OPPONENTS / "kiter.py"
SKIRMISHER = Path(__file__).resolve().parents[2] / "examples/skirmisher.py"
SEEDS = 200
KITER_IN_PROCESS = 161_000  # ticks per CPU-second in release 0.1.0, on the machine of docs/speed.md


def measure() -> Iterator[Row]:
    play(MAP, 1, ["rush", "idle"])  # imports what a run needs
    with tempfile.TemporaryDirectory() as folder:
        starter = Path(folder, "mine.py")
        starter.write_text(GAME.starter("mine", "python")["mine.py"], encoding="utf-8")
        speed = play(MAP, SEEDS, [str(starter)] * 2).ticks_per_second
        what = "The `orchestrate new` bot, uncompiled, against itself"
        yield Row(what, speed, "ticks per CPU-second", at_least=250_000)
        yield _freezing_row(starter)
    timed = play(MAP, SEEDS, [str(SKIRMISHER), "expert"])
    yield Row(
        "skirmisher.py against `expert`",
        timed.ticks_per_second,
        "ticks per CPU-second",
        at_least=350_000,
        detail=f"it scores {scores_of('skirmisher', timed.games).mean():.0f}%",
    )
    if KITER.is_file():
        games = play(MAP, SEEDS // 2, [str(SKIRMISHER), str(KITER)]).games
        yield Row("Its score against kiter.py", scores_of("skirmisher", games).mean(), "%", 50)
        speed = play(MAP, SEEDS, [str(KITER), "expert"]).ticks_per_second
        yield Row(
            "kiter.py against `expert`",
            speed,
            "ticks per CPU-second",
            at_least=0.8 * KITER_IN_PROCESS,
            detail=f"{_in_one_process():,.0f} as a `Match` in one process",
        )
        yield _freezing_row(KITER)


def _freezing_row(path: Path) -> Row:
    def seconds() -> float:
        started = time.perf_counter()
        find_bots(GAME, [path])
        return time.perf_counter() - started

    median = statistics.median(seconds() for _ in range(5))
    return Row(f"Freezing and checking {path.name}", median, "s", at_most=0.5)


def _in_one_process() -> float:
    kiter, started = runpy.run_path(str(KITER))["Mine"], time.process_time()
    seeds = range(FIRST_SEED, FIRST_SEED + SEEDS)
    ticks = sum(Match(MAP, seed, bots=[kiter(), Expert()]).play().tick for seed in seeds)
    return ticks / (time.process_time() - started)
