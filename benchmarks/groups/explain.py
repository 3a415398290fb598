"""Whether `orchestrate explain` is right, on seeds that nothing was fitted to, and how quick."""

import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import permutations

import numpy as np

import orchestrator
from benchmarks.lineup import FIRST_SEED, SERIOUS_BOTS
from benchmarks.planted import PLANTS, Recorded, measured, play
from benchmarks.row import Row
from orchestrator.analysis.causes import weigh
from orchestrator.tinyhold.explaining.review import Review

STARTER = str(files("orchestrator.tinyhold") / "starters" / "bot.py")
HELD_OUT = "master", STARTER  # the chance to win was fitted without them
# `rush` is not among the sound bots, since it really does lose most of the fights that it starts.
SOUND = (*(bot for bot in SERIOUS_BOTS if bot != "rush"), "master")
GAMES = 24  # for each planted fault in each bot
ENOUGH_LOSSES = 6  # with fewer, the fault did that bot no harm


def measure() -> Iterator[Row]:
    yield from planted_rows()
    yield from sound_rows()
    yield from chance_rows()
    yield from speed_rows()


def planted_rows() -> Iterator[Row]:
    cases, right = Counter[str](), Counter[str]()
    for cause in PLANTS:
        cases[cause], right[cause] = planted_cases(cause)
    detail = ", ".join(f"{cause} {right[cause]} of {cases[cause]}" for cause in PLANTS)
    share = 100 * right.total() / cases.total()
    yield Row("A planted cause is named first", share, "%", at_least=90, detail=detail)


def planted_cases(cause: str) -> tuple[int, int]:
    """How often the cause was planted to some effect, and how often it then came first."""
    firsts = []
    for plant in PLANTS[cause]:
        for bot in (*SERIOUS_BOTS, "master"):
            games = measured(bot, plant, range(FIRST_SEED, FIRST_SEED + GAMES))
            if sum(game.score < 1 for game in games) >= ENOUGH_LOSSES:
                firsts.append(weigh(games)[0])
    return len(firsts), sum(first.is_named and first.cause == cause for first in firsts)


def sound_rows() -> Iterator[Row]:
    invented = [
        f"{bot}: {cause.cause}"
        for bot in SOUND
        for cause in weigh(measured(bot, None, range(FIRST_SEED, FIRST_SEED + 240)))
        if cause.is_named
    ]
    what = f"Causes named for {len(SOUND)} sound bots"
    yield Row(what, len(invented), "causes", at_most=0, detail=", ".join(invented))


def chance_rows() -> Iterator[Row]:
    six = [*permutations(SERIOUS_BOTS, 2)] * 60
    brier, gaps = judge(play(pair, FIRST_SEED + n) for n, pair in enumerate(six))
    yield Row("Brier score over the six bots' round robin", brier, "", at_most=0.1)
    yield _calibration("held-out seeds", gaps)
    others = [(bot, opponent) for bot in HELD_OUT for opponent in SERIOUS_BOTS] * 60
    brier, gaps = judge(play(pair, FIRST_SEED + n) for n, pair in enumerate(others))
    yield Row("Brier score of held-out bots against the six", brier, "")
    yield _calibration("held-out bots", gaps)


def judge(games: Iterable[Recorded]) -> tuple[float, list[tuple[float, float]]]:
    """The Brier score over all moments, and the calibration.

    That is, for each band of ten points of the underdog's chance, its share of the moments, and by
    how much the real results exceeded the chance.
    """
    curves = [(np.array(Review(*game[:3]).chance()[1]), game.score_a) for game in games]
    chance = np.concatenate([curve for curve, _ in curves])
    error = np.concatenate([score - curve for curve, score in curves])
    band = np.minimum(10 * np.minimum(chance, 1 - chance), 4).astype(int)
    moments = np.bincount(band)
    gaps = np.bincount(band, error * np.sign(0.5 - chance)) / np.maximum(moments, 1)
    return float((error**2).mean()), list(zip(moments / len(band), gaps, strict=True))


def _calibration(what: str, gaps: list[tuple[float, float]]) -> Row:
    mean = 100 * sum(share * abs(gap) for share, gap in gaps)
    detail = "by band, from 0 to 50%: " + ", ".join(f"{100 * gap:+.1f}" for _, gap in gaps)
    return Row(f"Mean calibration error on {what}", mean, "points", at_most=5, detail=detail)


def speed_rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        # `rush` loses nearly every game, and every lost game is replayed.
        run = orchestrator.run(SERIOUS_BOTS, seeds=100, format="gauntlet", out=folder)
        for what, argument, target in (
            ("Explaining a game, the whole command", run.games["game_id"].iloc[0], 1),
            ("Explaining a bot's 1,000 games, the whole command", "--bot=rush", 15),
        ):
            command = [sys.executable, "-m", "orchestrator", "explain", folder, argument]
            started = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            yield Row(what, time.perf_counter() - started, "s", at_most=target)
