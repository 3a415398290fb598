"""A game that returns recorded TinyHold results at once, so that the driver is the bottleneck.

Run as a module, it plays the given number of games on Ray. It prints the driver's wall and CPU time
for playing them, and its peak memory, which also covers the final standings and report.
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
    wall, cpu = time.perf_counter(), time.process_time()
    run = orchestrator.run("idle,idle", game="recorded", seeds=games // 2, out=f"{out}/run")
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    orchestrator.write_report(run)
    # getrusage would report the peak of the process that started this one, if that was larger.
    [peak_kb] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    print(json.dumps([wall, cpu, int(peak_kb) / 1000]))


GAME = Recorded()

if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
