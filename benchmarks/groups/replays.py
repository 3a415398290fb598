"""Exporting and verifying stored games, against simulating them alone."""

import tempfile
import time
from collections.abc import Callable, Iterator
from statistics import median

import orchestrator
from benchmarks.row import Row
from orchestrator.replay.stored import verify, write_pages


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        run = orchestrator.run("expert,economy,rush", seeds=4, workers=0, out=folder)
        ids = list(run.games["game_id"])
        games = [(run.setup(game), run.commands(game), run.row(game).ticks) for game in ids]
        bare = _seconds(lambda: [run.game.replay_hash(*game) for game in games])
        for what, work in (
            ("Writing replay pages", lambda: write_pages(run, ids)),
            ("Verifying a run", lambda: list(verify(run))),
        ):
            seconds = _seconds(work)
            detail = (
                f"{1000 * seconds / len(ids):.1f} against {1000 * bare / len(ids):.1f} ms a game"
            )
            yield Row(f"{what}, to simulating on one core", seconds / bare, "x", detail=detail)
        sizes = [page.stat().st_size / 1e6 for page in (run.path / "replays").iterdir()]
        yield Row("A replay page on random-forest-96, median", median(sizes), "MB", at_most=2)


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
