"""Whether `orchestrate explain` is right, on seeds that nothing was fitted to, and how quick."""

import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import permutations
from pathlib import Path

import numpy as np

import orchestrator
from benchmarks.faulty_bots import FAULTY_BOTS
from benchmarks.lineup import FIRST_SEED, SERIOUS_BOTS, SHARED_OPPONENTS
from benchmarks.planted import PLANTS, Plant, Recorded, measured, play
from benchmarks.row import Row
from orchestrator.explanations.causes import weigh
from orchestrator.tinyhold.explaining.review import Review
from orchestrator.tournament.bots.naming import BotName

STARTER = str(files("orchestrator.tinyhold") / "starters" / "bot.py")
KITER = [str(path) for path in SHARED_OPPONENTS.glob("kiter.py")]  # if it is there
HELD_OUT = "master", STARTER, *KITER  # the chance to win was fitted without them
# `rush` is not among the sound bots, since it really does lose most of the fights that it starts.
SOUND = (*(bot for bot in SERIOUS_BOTS if bot != "rush"), "master", *KITER)
GAMES = 24  # for each planted fault in each bot
ENOUGH_LOSSES = 6  # with fewer, the fault did that bot no harm


def measure() -> Iterator[Row]:
    yield from planted_rows()
    yield from sound_rows()
    yield from chance_rows()
    yield from speed_rows()


def planted_rows() -> Iterator[Row]:
    hosts = *SERIOUS_BOTS, "master", STARTER
    tampered = ((cause, bot, plant) for cause in PLANTS for plant in PLANTS[cause] for bot in hosts)
    yield _first_named("in a bot's commands", tampered)
    written = ((cause, bot, None) for cause, bots in FAULTY_BOTS.items() for bot in bots)
    yield _first_named("by a subclass or a parameter", written)


def _first_named(how: str, plantings: Iterable[tuple[str, BotName, Plant | None]]) -> Row:
    cases, right = Counter[str](), Counter[str]()
    for cause, bot, plant in plantings:
        games = measured(bot, plant, range(FIRST_SEED, FIRST_SEED + GAMES))
        if sum(game.score < 1 for game in games) >= ENOUGH_LOSSES:
            first = weigh(games)[0]
            cases[cause] += 1
            right[cause] += first.is_named and first.cause == cause
    detail = ", ".join(f"{cause} {right[cause]} of {cases[cause]}" for cause in cases)
    share = 100 * right.total() / cases.total()
    return Row(f"A cause planted {how} is named first", share, "%", at_least=90, detail=detail)


def sound_rows() -> Iterator[Row]:
    invented, seeds = [], range(FIRST_SEED, FIRST_SEED + 160)
    for bot in SOUND:
        # The best bots lose only to themselves.
        games = measured(bot, None, seeds, (*SERIOUS_BOTS, bot, bot))
        invented += [f"{Path(bot).stem}: {c.cause}" for c in weigh(games) if c.is_named]
    what = f"Causes named for {len(SOUND)} sound bots"
    yield Row(what, len(invented), "causes", at_most=0, detail=", ".join(invented))


def chance_rows() -> Iterator[Row]:
    six = [*permutations(SERIOUS_BOTS, 2)] * 60
    brier, gaps = judge(play(pair, FIRST_SEED + n) for n, pair in enumerate(six))
    yield Row("Brier score over the six bots' round robin", brier, "", at_most=0.1)
    yield from _calibration("held-out seeds", gaps)
    others = [(bot, opponent) for bot in HELD_OUT for opponent in SERIOUS_BOTS] * 30
    brier, gaps = judge(play(pair, FIRST_SEED + n) for n, pair in enumerate(others))
    yield Row("Brier score of held-out bots against the six", brier, "")
    yield from _calibration("held-out bots", gaps)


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


def _calibration(what: str, gaps: list[tuple[float, float]]) -> Iterator[Row]:
    mean = 100 * sum(share * abs(gap) for share, gap in gaps)
    detail = "by band, from 0 to 50%: " + ", ".join(f"{100 * gap:+.1f}" for _, gap in gaps)
    yield Row(f"Mean calibration error on {what}", mean, "points", at_most=5)
    worst = 100 * max(abs(gap) for _, gap in gaps)
    yield Row(f"The worst band's error on {what}", worst, "points", at_most=5, detail=detail)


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
