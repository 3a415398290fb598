"""Steps of the learning environments, against stepping a bare `Match`."""

import tempfile
import time
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np

import orchestrator
from benchmarks.lineup import FIRST_SEED
from benchmarks.row import Row
from orchestrator.tinyhold import Match
from orchestrator.tinyhold.env import UnitsEnv, demonstrations

GAMES = 64
UNITS_STEPS = 3000  # of each game, which is about two whole games
ORDER_SHARE = 1 / 16  # of the units and buildings, that get a random order in a turn


def measure() -> Iterator[Row]:
    bare, unit = _bare_speed(), "steps per CPU-second"
    for what, target, options in (
        ("64 games", 60_000, {}),
        ("64 games, reusing the buffers", 60_000, {"copy": False}),
    ):
        speed = _vector_speed("Units", UNITS_STEPS, **options)
        detail = f"{speed / bare:.2f} of a bare `Match.step`"
        yield Row(f"Units against `expert`, {what}", speed, unit, target, detail=detail)
    planes = _vector_speed("Units", UNITS_STEPS // 6, planes=True, copy=False)
    yield Row("The same with planes", planes, unit)
    yield Row("Units against `expert`, one game", _single_speed(), unit)
    yield Row("Macro against `expert`, 64 games", _vector_speed("Macro", 50), unit)
    yield Row("Demonstrations from `expert`'s stored games", _demonstration_speed(), unit, 30_000)


def _demonstration_speed() -> float:
    with tempfile.TemporaryDirectory() as folder:
        run = orchestrator.run("expert,economy", seeds=20, seed=FIRST_SEED, out=folder, workers=0)
        began = time.process_time()
        steps = sum(len(batch.actions) for batch in demonstrations(run, "expert"))
        return steps / (time.process_time() - began)


def _vector_speed(kind: str, steps: int, **options: Any) -> float:
    env = gymnasium.make_vec(f"TinyHold/{kind}-v0", GAMES, opponent="expert", **options)
    env.reset(seed=FIRST_SEED)
    random, actions = np.random.default_rng(FIRST_SEED), []
    for _ in range(61):
        actions.append(action := env.action_space.sample())
        if kind == "Units":
            action[random.random(action.shape[:2]) > ORDER_SHARE, 0] = 0
    began = time.process_time()
    for step in range(steps):
        env.step(actions[step % len(actions)])
    return GAMES * steps / (time.process_time() - began)


def _single_speed() -> float:
    env = UnitsEnv(opponent="expert")
    env.reset(seed=FIRST_SEED)
    action, steps = 0 * env.action_space.sample(), 10 * UNITS_STEPS
    began = time.process_time()
    for _ in range(steps):
        if env.step(action)[4]:
            env.reset()
    return steps / (time.process_time() - began)


def _bare_speed() -> float:
    steps, began = 0, time.process_time()
    for seed in range(FIRST_SEED, FIRST_SEED + GAMES):
        match = Match(seed=seed, bots=[None, "expert"])
        while match.step(4).outcome is None:
            steps += 1
    return steps / (time.process_time() - began)
