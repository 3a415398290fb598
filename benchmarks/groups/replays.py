"""Exporting and verifying stored games, against simulating them alone, and what drawing costs."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path
from statistics import median

import orchestrator
from benchmarks.row import Row
from orchestrator.replay.stored import verify, write_pages

GAMES, SHAPES = 60, 10
ARTIST = """
from orchestrator.tinyhold import param
from tinyhold_bots.expert import Expert

class Artist(Expert):
    shapes = param(0, 0, 100)

    def on_turn(self, view):
        super().on_turn(view)
        for unit in view.own("unit")[: self.shapes]:
            view.draw.line(unit, view.home)
"""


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
    yield from _drawing()


def _drawing() -> Iterator[Row]:
    """Whole runs, from playing to storing, of a bot in its own process."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("bots").mkdir()
        Path("bots/artist.py").write_text(ARTIST)

        def play(shapes: int, out: str) -> float:
            bots = f"artist:shapes={shapes},rush"
            return _seconds(lambda: orchestrator.run(bots, seeds=GAMES // 2, workers=0, out=out))

        plain, drawn = (min(play(n, f"{n}-{again}") for again in range(2)) for n in (0, SHAPES))
        size = sum(part.stat().st_size for part in Path(f"{SHAPES}-0/commands").rglob("*.parquet"))
        detail = (
            f"{1000 * drawn / GAMES:.1f} against {1000 * plain / GAMES:.1f} ms a game; "
            f"{size / GAMES / 1000:.0f} kB a game"
        )
        what = f"Drawing {SHAPES} moving shapes a turn, to drawing none"
        yield Row(what, drawn / plain, "x", detail=detail)


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
