"""All the CPU time of a game with an outside bot, compared with parsing one of its turns whole."""

import json
import shlex
import sys
import tempfile
import time
import timeit
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.groups.wire import MAP, full_turn, parse_seconds, write_starter
from benchmarks.row import Row
from orchestrator.bot import BaseBot
from orchestrator.game import Setup
from orchestrator.program import Entry, Program
from orchestrator.system.activity import Activity
from orchestrator.tinyhold.game import GAME
from orchestrator.tinyhold.wire import TICKS_PER_TURN
from orchestrator.tournament.options import make_conditions
from tinyhold_bots.economy import Economy
from tinyhold_bots.expert import Expert

PROGRAMS = Path(__file__).parents[2] / "tests" / "wire" / "programs"
WARM_UP_SEED = 99


class Cost(NamedTuple):
    """CPU seconds for a turn, the kernel's included."""

    whole: float
    arena: float  # with the engine and the opponent


def measure() -> Iterator[Row]:
    if not (PROGRAMS / "node_modules" / "ws").is_dir():
        raise RuntimeError(f"run `npm install` in {PROGRAMS}")
    by_node, text = parse_seconds(), full_turn().decode()
    # timeit turns the garbage collector off, which makes the peer faster than it is in a bot.
    by_python = min(timeit.repeat(partial(json.loads, text), number=5, repeat=5)) / 5

    seconds = turn_cost("node scanner.mjs", PROGRAMS, games=3).whole
    yield row("An unmodified Node bot on ws, against JSON.parse", seconds, by_node, 0.2)
    seconds = turn_cost(f"{shlex.quote(sys.executable)} scanner.py", PROGRAMS, games=2).whole
    yield row("An unmodified Python bot, against json.loads", seconds, by_python, 0.2)
    with tempfile.TemporaryDirectory() as folder:
        write_starter(Path(folder))
        seconds = turn_cost("node bot.mjs", Path(folder), games=8, preload=False).whole
        cost = turn_cost("node bot.mjs", Path(folder), 24, preload=False, opponent=Expert)
    # The target is twice the 13,700 ticks per CPU-second of release 0.1.0.
    yield row("The JS starter with extensions, against JSON.parse", seconds, by_node, 0.024)
    yield Row(
        "The arena's share of a turn of the JS starter, against `expert`",
        cost.arena * 1e6,
        "µs",
        at_most=25,
        detail=f"Node's share is {(cost.whole - cost.arena) * 1e6:.0f} µs",
    )


def row(what: str, seconds: float, peer: float, at_most: float) -> Row:
    speed = f"{TICKS_PER_TURN / seconds:,.0f} ticks per CPU-second"
    detail = f"{seconds * 1e3:.3f} against {peer * 1e3:.1f} ms a turn: {speed}"
    return Row(what, seconds / peer, "×", at_most=at_most, detail=detail)


def turn_cost(
    command: str, folder: Path, games: int, preload: bool = True, opponent: type[BaseBot] = Economy
) -> Cost:
    """The cost of a turn in whole games, with all that it takes to begin and end them.

    One game comes first, since a tournament's games are played by a process that has warmed up.
    """
    watch = memoryview(bytearray(16)).cast("q")
    program = Program(Entry(f"{command} {{port}} {{key}}", preload=preload), folder, 10, 30)
    ours = Activity(parent=psutil.Process().pid)
    with closing(GAME.outsider(program)) as bot:

        def play(seed: int) -> int:
            setup = Setup(GAME.find_map(MAP), seed, make_conditions(GAME))
            played = GAME.play(setup, [partial(bot.seat, {}, False), opponent], watch)
            if played.outcome == "forfeit":
                raise RuntimeError(f"the game failed: {played.seats}")
            return played.ticks

        play(WARM_UP_SEED)
        began = Cost(ours.cpu_seconds(), time.process_time())
        turns = sum(map(play, range(1, games + 1))) / TICKS_PER_TURN
        arena = time.process_time() - began.arena
        return Cost((ours.cpu_seconds() - began.whole) / turns, arena / turns)
