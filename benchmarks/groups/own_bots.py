"""Users' own Python bots, each in a process of its own."""

import runpy
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.lineup import FIRST_SEED, SHARED_OPPONENTS
from benchmarks.row import Row
from benchmarks.tinyhold import play, scores_of
from orchestrator import tuxanci
from orchestrator.tinyhold import Match
from orchestrator.tinyhold.game import GAME
from orchestrator.tournament.bots.registry import find_bots
from orchestrator.tuxanci.game import GAME as TUXANCI
from tinyhold_bots.expert import Expert
from tuxanci_bots.fighters import Hunter

MAP = "random-forest-96"
ARENA = "random-walls"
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
        yield from _tuxanci_rows(Path(folder, "tux.py"))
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
        kiter = runpy.run_path(str(KITER))["Mine"]
        speed = play(MAP, SEEDS, [str(KITER), "expert"]).ticks_per_second
        yield Row(
            "kiter.py against `expert`",
            speed,
            "ticks per CPU-second",
            at_least=0.8 * KITER_IN_PROCESS,
            detail=_in_one_process(partial(Match, MAP), [kiter, Expert], SEEDS),
        )
        yield _freezing_row(KITER)


def _tuxanci_rows(starter: Path) -> Iterator[Row]:
    starter.write_text(TUXANCI.starter("tux", "python")["tux.py"], encoding="utf-8")
    bot = runpy.run_path(str(starter))["Starter"]
    # The starter's games against itself are ten times as long.
    for name, opponent, seeds in (("`hunter`", "hunter", SEEDS), ("itself", str(starter), 20)):
        speed = play(ARENA, seeds, [str(starter), opponent], game="tuxanci").ticks_per_second
        other = Hunter if opponent == "hunter" else bot
        alone = _in_one_process(partial(tuxanci.Match, ARENA), [bot, other], seeds)
        what = f"Tuxánci's `orchestrate new` bot against {name}"
        yield Row(what, speed, "ticks per CPU-second", detail=alone)


def _freezing_row(path: Path) -> Row:
    def seconds() -> float:
        started = time.perf_counter()
        find_bots(GAME, [path])
        return time.perf_counter() - started

    median = statistics.median(seconds() for _ in range(5))
    return Row(f"Freezing and checking {path.name}", median, "s", at_most=0.5)


def _in_one_process(match: Callable[..., Any], bots: Sequence[type], seeds: int) -> str:
    started, ticks = time.process_time(), 0
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        ticks += match(seed, bots=[bot() for bot in bots]).play().tick
    return f"{ticks / (time.process_time() - started):,.0f} as a `Match` in one process"
