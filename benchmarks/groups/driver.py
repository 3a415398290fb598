"""How many games the driver can plan, collect from Ray and store, and in how much memory."""

import json
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path

from benchmarks.lineup import FIRST_SEED, SERIOUS_BOTS
from benchmarks.row import Row
from orchestrator.game import Played, Setup
from orchestrator.installed import installed_bots, load_game
from orchestrator.tournament.options import make_conditions

CAPACITY_GAMES = 50_000
FEW_GAMES, MANY_GAMES = 10_000, 1_000_000
ENTRY_POINTS = """
[tinyhold_arena.games]
recorded = benchmarks.recorded:GAME
[tinyhold_arena.bots.recorded]
idle = tinyhold_bots.idle:Idle
"""


def measure() -> Iterator[Row]:
    wall, cpu, _ = _drive(_record(max_ticks=None), CAPACITY_GAMES)
    yield Row(
        "The driver's capacity for real-sized results, per CPU-second of all its threads",
        CAPACITY_GAMES / cpu,
        "games",
        at_least=20_000,
        detail=f"{CAPACITY_GAMES / wall:,.0f} a second on cores shared with Ray and the workers",
    )
    brief = _record(max_ticks=300)  # a million whole games would take gigabytes of disk
    few, many = _drive(brief, FEW_GAMES)[2], _drive(brief, MANY_GAMES)[2]
    yield Row(
        f"The driver's peak memory, {MANY_GAMES:,} games against {FEW_GAMES:,}",
        many / few,
        "times",
        at_most=1.25,
        detail=f"{many:.0f} MB and {few:.0f} MB",
    )


def _record(max_ticks: int | None) -> list[Played]:
    game = load_game("tinyhold")
    bots = [installed_bots(game)[name].load() for name in SERIOUS_BOTS]
    source, conditions = game.find_map(game.default_map), make_conditions(game, None, max_ticks)
    watch = memoryview(bytearray(16)).cast("q")
    return [
        game.play(Setup(source, seed, conditions), pair, watch)
        for seed in range(FIRST_SEED, FIRST_SEED + 8)
        for pair in permutations(bots, 2)
    ]


def _drive(recordings: list[Played], games: int) -> list[float]:
    """Wall seconds, CPU seconds and peak megabytes of a driver."""
    with tempfile.TemporaryDirectory() as folder:
        (metadata := Path(folder, "recorded-1.dist-info")).mkdir()
        (metadata / "METADATA").write_text("Name: recorded\nVersion: 1\n")
        (metadata / "entry_points.txt").write_text(ENTRY_POINTS)
        (file := Path(folder, "recordings")).write_bytes(pickle.dumps(recordings))
        paths = os.pathsep.join([folder, str(Path(__file__).parents[2])])
        printed = subprocess.check_output(
            [sys.executable, "-m", "benchmarks.recorded", str(games), folder],
            env=os.environ | {"PYTHONPATH": paths, "RECORDINGS": str(file)},
        )
    return [float(value) for value in json.loads(printed)]
