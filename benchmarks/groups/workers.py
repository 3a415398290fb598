"""A real round robin on Ray: how it scales, and what it costs in memory and on disk."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import orchestrator
from benchmarks.lineup import BOTS_OPTION, FIRST_SEED, SERIOUS_BOTS
from benchmarks.row import Row
from benchmarks.watched import watch
from orchestrator.tournament.workers.ray_link import LINK

SECONDS = 60  # of the run on two workers


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        options = [BOTS_OPTION, f"--seeds={SECONDS // 2}", f"--seed={FIRST_SEED}", "--out", folder]
        worker = max(sample.worker_mb for sample in watch(options, every=0.5))
        games = orchestrator.load(folder).games
        size = sum(part.stat().st_size for part in Path(folder).glob("*/*.parquet"))
    yield Row("A stored game, replay included", size / len(games) / 1000, "kB", at_most=10)
    what = "A worker's memory"
    yield Row(what, worker, "MB", at_least=1, at_most=200)  # 0 would mean that none was found

    seeds = round(2 * SECONDS * games["seed"].nunique() / games["cpu_seconds"].sum())
    two, one = _seconds(seeds, workers=2), _seconds(seeds, workers=1)
    detail = f"{seeds} seeds in {two:.1f} s and {one:.1f} s"
    yield Row("Two Ray workers against one", one / two, "times", at_least=1.85, detail=detail)


def _seconds(seeds: int, workers: int) -> float:
    # Restart Ray with just this many cores. With a core to spare, a single worker would idle
    # between batches, and the speed-up of two would look better than it is.
    LINK.close()
    with tempfile.TemporaryDirectory() as out:
        # This untimed run starts Ray, whose start-up is measured separately.
        orchestrator.run(SERIOUS_BOTS, seeds=1, workers=workers, out=f"{out}/start")
        started = time.perf_counter()
        orchestrator.run(
            SERIOUS_BOTS, seeds=seeds, seed=FIRST_SEED, workers=workers, out=f"{out}/run"
        )
        return time.perf_counter() - started
