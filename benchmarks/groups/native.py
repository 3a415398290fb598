"""Bots in C++ and Rust, each in a process of its own."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

import orchestrator
from benchmarks.lineup import SHARED_OPPONENTS
from benchmarks.row import Row
from benchmarks.tinyhold import play, scores_of

MAP = "random-forest-96"
SEEDS = 200
KITER = Path(__file__).resolve().parents[1] / "kiter.cpp"
PYTHON_KITER = SHARED_OPPONENTS / "kiter.py"
UNIT = "ticks per CPU-second"


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, language in (("cpp", "cpp"), ("rust", "rust"), ("native-kiter", "cpp")):
            orchestrator.new(name, language=language, notify=lambda _: None)
        shutil.copy(KITER, "bots/native-kiter/bot.cpp")
        play(MAP, 1, ["cpp", "rust", "native-kiter"])  # builds them, and imports what a run needs
        for name, language in (("cpp", "C++"), ("rust", "Rust")):
            speed = play(MAP, SEEDS, [name, "expert"]).ticks_per_second
            yield Row(f"The {language} starter against `expert`", speed, UNIT, at_least=300_000)
        ours = play(MAP, SEEDS // 2, ["native-kiter", "expert"])
    score = scores_of("native-kiter", ours.games).mean()
    what = "kiter.cpp against `expert`"
    yield Row(what, ours.ticks_per_second, UNIT, detail=f"it scores {score:.0f}%")
    if PYTHON_KITER.is_file():
        speed = play(MAP, SEEDS // 2, [str(PYTHON_KITER), "expert"]).ticks_per_second
        ratio, detail = ours.ticks_per_second / speed, f"kiter.py plays {speed:,.0f}"
        yield Row("The same, against kiter.py's speed", ratio, "×", at_least=2, detail=detail)
