"""All the CPU time of a game with an outside bot, compared with parsing one of its turns whole."""

import json
import shlex
import sys
import tempfile
import timeit
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import psutil

from benchmarks.groups.wire import MAP, full_turn, parse_seconds, write_starter
from benchmarks.row import Row
from orchestrator.game import Setup
from orchestrator.program import Entry, Program
from orchestrator.system.activity import Activity
from orchestrator.tinyhold.game import GAME
from orchestrator.tinyhold.wire import TICKS_PER_TURN
from orchestrator.tournament.options import make_conditions
from tinyhold_bots.economy import Economy

PROGRAMS = Path(__file__).parents[2] / "tests" / "wire" / "programs"
WARM_UP_SEED = 99


def measure() -> Iterator[Row]:
    if not (PROGRAMS / "node_modules" / "ws").is_dir():
        raise RuntimeError(f"run `npm install` in {PROGRAMS}")
    by_node, text = parse_seconds(), full_turn().decode()
    # timeit turns the garbage collector off, which makes the peer faster than it is in a bot.
    by_python = min(timeit.repeat(partial(json.loads, text), number=5, repeat=5)) / 5

    seconds = turn_seconds("node scanner.mjs", PROGRAMS, games=3)
    yield row("An unmodified Node bot on ws, against JSON.parse", seconds, by_node, 0.2)
    seconds = turn_seconds(f"{shlex.quote(sys.executable)} scanner.py", PROGRAMS, games=2)
    yield row("An unmodified Python bot, against json.loads", seconds, by_python, 0.2)
    with tempfile.TemporaryDirectory() as folder:
        write_starter(Path(folder))
        seconds = turn_seconds("node bot.mjs", Path(folder), games=8, preload=False)
    # The target is twice the 13,700 ticks per CPU-second of release 0.1.0.
    yield row("The JS starter with extensions, against JSON.parse", seconds, by_node, 0.024)


def row(what: str, seconds: float, peer: float, at_most: float) -> Row:
    speed = f"{TICKS_PER_TURN / seconds:,.0f} ticks per CPU-second"
    detail = f"{seconds * 1e3:.3f} against {peer * 1e3:.1f} ms a turn: {speed}"
    return Row(what, seconds / peer, "×", at_most=at_most, detail=detail)


def turn_seconds(command: str, folder: Path, games: int, preload: bool = True) -> float:
    """CPU seconds for a turn of whole games against `economy`: ours, the bot's and the kernel's.

    One game comes first, since a tournament's games are played by a process that has warmed up.
    """
    watch = memoryview(bytearray(16)).cast("q")
    program = Program(Entry(f"{command} {{port}} {{key}}", preload=preload), folder, 10, 30)
    ours = Activity(parent=psutil.Process().pid)
    with closing(GAME.outsider(program)) as bot:

        def play(seed: int) -> int:
            setup = Setup(GAME.find_map(MAP), seed, make_conditions(GAME))
            played = GAME.play(setup, [partial(bot.seat, {}, False), Economy], watch)
            if played.outcome == "forfeit":
                raise RuntimeError(f"the game failed: {played.seats}")
            return played.ticks

        play(WARM_UP_SEED)
        began = ours.cpu_seconds()
        ticks = sum(map(play, range(1, games + 1)))
        return (ours.cpu_seconds() - began) / ticks * TICKS_PER_TURN
