"""How long the command takes when there is next to nothing to play."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.row import Row
from benchmarks.watched import ORCHESTRATE
from orchestrator.tournament.workers.ray_link import private_environment

BARE_RAY = """
import ray
ray.init(address="local", include_dashboard=False)
ray.shutdown()
"""


def measure() -> Iterator[Row]:
    for argument in ("--help", "bots"):
        seconds = statistics.median(_seconds([*ORCHESTRATE, argument]) for _ in range(9))
        yield Row(f"`orchestrate {argument}`", seconds, "s", at_most=0.2)
    tournament = [*ORCHESTRATE, "--bots=rush,economy,expert", "--seeds=1"]
    # The two alternate, so that a change in the machine's load affects both.
    turns = [(_seconds(tournament), _seconds([sys.executable, "-c", BARE_RAY])) for _ in range(5)]
    ours, bare = map(statistics.median, zip(*turns, strict=True))
    yield Row(
        "Three bots and one seed, start to exit, less a bare Ray start and stop",
        ours - bare,
        "s",
        at_most=2,
        detail=f"{ours:.2f} s and {bare:.2f} s",
    )


def _seconds(command: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        environment = private_environment(Path(folder)) if BARE_RAY in command else None
        started = time.perf_counter()
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        return time.perf_counter() - started
