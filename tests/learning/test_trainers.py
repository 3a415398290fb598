"""Other people's trainers take a few steps. .ci/learn installs one, and .ci/trainers them all."""

import runpy
from pathlib import Path

import gymnasium
import numpy as np
import psutil
import pytest

import orchestrator
from orchestrator.tinyhold.env import (
    MacroEnv,
    MacroParallelEnv,
    UnitsEnv,
    UnitsParallelEnv,
)

pytestmark = pytest.mark.slow
SMALL = {"map": "random-open-32", "flat": True}
OPTIONS = {"Macro": {**SMALL, "max_ticks": 600}, "Units": {**SMALL, "max_ticks": 24, "rows": 6}}
SINGLE = {"Macro": MacroEnv, "Units": UnitsEnv}
TWO_SIDED = {"Macro": MacroParallelEnv, "Units": UnitsParallelEnv}
PPO = {"n_steps": 8, "batch_size": 8, "n_epochs": 1, "seed": 1}
DRAWER = """import torch
from orchestrator.tinyhold import Bot

class Drawer(Bot):
    data = []

    def on_turn(self, view):
        view.log(drawn=torch.rand(1).item())
"""
kinds = pytest.mark.parametrize("kind", ["Macro", "Units"])


def library(name):
    return pytest.importorskip(name, reason=f"needs {name}; see .ci/learn and .ci/trainers")


def make(kind, **options):
    return gymnasium.make(f"TinyHold/{kind}-v0", **OPTIONS[kind] | options)


def is_open(masks, action, space):
    return np.asarray(masks)[space.nvec.cumsum() - space.nvec + action].all()


@kinds
def test_stable_baselines3_trains(kind):
    model = library("stable_baselines3").PPO("MlpPolicy", make(kind), **PPO).learn(16)
    assert len(model.ep_info_buffer) >= 2


@kinds
def test_sb3_contrib_keeps_to_the_masks(kind):
    env = make(kind)
    model = library("sb3_contrib").MaskablePPO("MlpPolicy", env, **PPO).learn(8)
    buffer = model.rollout_buffer
    assert not buffer.action_masks.all()
    for masks, action in zip(buffer.action_masks, buffer.actions.astype(int), strict=True):
        assert is_open(masks, action, env.action_space)


@kinds
def test_the_vector_form_gives_tensors_to_the_end_of_a_game(kind):
    torch = library("torch")
    library("array_api_compat")
    from gymnasium.wrappers.vector import NumpyToTorch

    env = NumpyToTorch(gymnasium.make_vec(f"TinyHold/{kind}-v0", 2, **OPTIONS[kind]))
    env.reset(seed=1)
    infos = {}
    while not infos:
        infos = env.step(torch.zeros(env.action_space.shape, dtype=torch.int64))[4]
    assert [env.unwrapped.pool.names[number] for number in infos["opponent"]] == ["expert"] * 2


@kinds
@pytest.mark.parametrize("masks", [False, True])
def test_rllib_trains(kind, masks, tmp_path, monkeypatch):
    library("tree")
    if [name for name, link in psutil.net_if_stats().items() if link.isup] != ["lo"]:
        pytest.skip("the Ray that RLlib starts would contact other machines; see .ci/trainers")
    from ray.rllib.algorithms.ppo import PPOConfig
    from ray.rllib.core.rl_module import RLModuleSpec
    from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule
    from ray.tune import register_env

    monkeypatch.setenv("HOME", str(tmp_path))  # where RLlib keeps its logs
    register_env("tinyhold", lambda config: SINGLE[kind](**config))
    config = PPOConfig().environment("tinyhold", env_config=OPTIONS[kind] | {"masks": masks})
    config.env_runners(num_env_runners=0)
    config.training(train_batch_size_per_learner=16, minibatch_size=8, num_epochs=1)
    if masks:
        config.rl_module(rl_module_spec=RLModuleSpec(ActionMaskingTorchRLModule))
    algorithm = config.build_algo()
    try:
        assert algorithm.train()["env_runners"]["num_episodes"] >= 2
    finally:
        algorithm.stop()


@kinds
def test_torchrl_collects_steps_that_keep_to_the_masks(kind):
    envs = library("torchrl.envs")
    env = make(kind, masks=True)
    wrapped = envs.GymWrapper(env, categorical_action_encoding=True)
    envs.check_env_specs(wrapped)
    steps = envs.TransformedEnv(wrapped, envs.ActionMask()).rollout(3)
    assert len(steps) == 3
    for step in steps:
        assert is_open(step["action_mask"], step["action"].numpy(), env.action_space)


@kinds
@pytest.mark.parametrize("masks", [False, True])
def test_torchrl_collects_steps_of_both_sides(kind, masks):
    envs = library("torchrl.envs")
    env = envs.PettingZooWrapper(TWO_SIDED[kind](**OPTIONS[kind], masks=masks))
    assert env.rollout(3)["next", "player", "reward"].shape == (3, 2, 1)


@kinds
def test_supersuit_makes_different_games_for_stable_baselines3(kind):
    supersuit, trainers = library("supersuit"), library("stable_baselines3")
    both = supersuit.pettingzoo_env_to_vec_env_v1(TWO_SIDED[kind](**OPTIONS[kind]))
    env = supersuit.concat_vec_envs_v1(both, 2, base_class="stable_baselines3")
    trainers.PPO("MlpPolicy", env, **PPO | {"seed": None}).learn(32)
    assert len({copy.par_env.match.engine.seed for copy in env.venv.vec_envs}) == 2


def test_the_example_clones_masters_fighting(tmp_path, monkeypatch):
    library("torch")
    monkeypatch.chdir(tmp_path)
    example = runpy.run_path(Path(__file__).parents[2] / "examples/clone_fight.py")
    assert example["main"](games=30, test_games=10, workers=0) > 0.8


def test_torchs_generator_differs_by_seed_and_slot(tmp_path):
    library("torch")
    (tmp_path / "drawer.py").write_text(DRAWER)
    bots = [tmp_path / "drawer.py", "idle"]
    run = orchestrator.run(bots, seeds=2, max_ticks=4, workers=0, out=tmp_path / "run")
    assert run.logs["value"].nunique() == 4
