"""A game that returns recorded TinyHold results at once, so that the driver is the bottleneck.

Run as a module, it plays the given number of games on Ray. It prints the driver's wall and CPU time
for playing them, and its peak memory, which also covers the final standings and report. The
driver's `ray_host` counts as part of it.
"""

import json
import os
import pickle
import re
import sys
import time
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import cycle
from pathlib import Path

import psutil

from orchestrator.game import Played, Player, Setup
from orchestrator.tinyhold.game import TinyHold

BATCH_GAMES = 50  # about the size of a batch on a cluster of 100 cores


class Recorded(TinyHold):
    name = "recorded"

    def play(self, setup: Setup, players: Sequence[Player], watch: memoryview) -> Played:
        return next(_recordings())


@cache
def _recordings() -> Iterator[Played]:
    return cycle(pickle.loads(Path(os.environ["RECORDINGS"]).read_bytes()))


def main(games: int, out: str) -> None:
    import orchestrator
    from orchestrator.tournament import arena

    arena.MAX_BATCH = BATCH_GAMES
    orchestrator.run("idle,idle", game="recorded", seeds=100, out=f"{out}/warm")
    [host] = (p for p in psutil.Process().children(True) if "ray_host" in str(p.cmdline()))

    def cpu_seconds() -> float:
        return time.process_time() + host.cpu_times().user + host.cpu_times().system

    wall, cpu = time.perf_counter(), cpu_seconds()
    run = orchestrator.run("idle,idle", game="recorded", seeds=games // 2, out=f"{out}/run")
    wall, cpu = time.perf_counter() - wall, cpu_seconds() - cpu
    orchestrator.write_report(run)
    print(json.dumps([wall, cpu, _peak_megabytes(os.getpid()) + _peak_megabytes(host.pid)]))


def _peak_megabytes(pid: int) -> float:
    """getrusage would report the peak of the process that started it, if that was larger."""
    [kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kilobytes) / 1000


GAME = Recorded()

if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
