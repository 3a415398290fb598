"""The CPU time that `compare` needs to find a change of micro, in whole games and in `fight`."""

import tempfile
from collections.abc import Iterator
from typing import NamedTuple

import orchestrator
from benchmarks.lineup import FIRST_SEED, SHARED_OPPONENTS
from benchmarks.row import Row
from orchestrator.comparison import compare

KITER = SHARED_OPPONENTS / "kiter.py"
CHANGES = ("focus=0", "dodge=0")
REPEATS = 3  # comparisons, each on other seeds


class Cost(NamedTuple):
    seconds: float  # of the games that counted, in the engine's process and the bots'
    games: float
    found: int  # the comparisons that called the unchanged bot better

    def __str__(self) -> str:
        return (
            f"{self.seconds:.2f} s in {self.games:.0f} games, right {self.found} of {REPEATS} times"
        )


def measure() -> Iterator[Row]:
    for change in CHANGES if KITER.is_file() else ():
        whole, drilled = cost_of(change, None), cost_of(change, "fight")
        yield Row(
            f"Finding kiter.py's `{change}`: the CPU time of `fight` over that of whole games",
            drilled.seconds / whole.seconds,
            "times",
            at_most=0.1,
            detail=f"{drilled}; whole games {whole}",
        )


def cost_of(change: str, drill: str | None) -> Cost:
    seconds, games, found = 0.0, 0, 0
    for repeat in range(REPEATS):
        with tempfile.TemporaryDirectory() as out:
            seed = FIRST_SEED + 100_000 * repeat
            result = compare(KITER, f"{KITER}:{change}", drill=drill, seed=seed, out=out, workers=0)
            rows = orchestrator.load(out).games
        seconds += rows["cpu_seconds"][rows["seed"] < seed + result.test.pairs].sum()
        games, found = games + result.games, found + (result.test.verdict == "better")
    return Cost(seconds / REPEATS, games / REPEATS, found)
