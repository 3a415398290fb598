"""sb3-contrib's MaskablePPO, on the games of `Shards`."""

from typing import Any, BinaryIO

import numpy as np
import torch
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnv

from orchestrator.tinyhold.learning.shards import Shards
from tinyhold_bots.macro.learned import Network, described

STEPS_PER_ROUND = 32  # of each game
FIRST_RATE, LAST_RATE = 1e-3, 1e-4
SETTINGS = {"batch_size": 256, "n_epochs": 5, "gamma": 0.995, "gae_lambda": 0.9, "ent_coef": 0.005}
LAYERS = [64, 64]


class _Games(VecEnv):  # type: ignore[misc]
    def __init__(self, shards: Shards, seed: int) -> None:
        env = shards.local.env
        self.shards, self.first_seed = shards, seed
        super().__init__(shards.games, env.single_observation_space, env.single_action_space)
        self.results: list[tuple[str, bool]] = []

    def reset(self) -> NDArray[np.float32]:
        self.latest = self.shards.play("reset", self.first_seed)
        return self.latest.observations

    def step_async(self, actions: NDArray[np.int64]) -> None:
        self.latest = self.shards.play("step", actions)
        self.results += self.latest.results.tolist()

    def step_wait(self) -> tuple[Any, ...]:
        step = self.latest
        return step.observations, step.rewards, step.dones, [{}] * self.num_envs

    def env_method(self, method_name: str, *_: Any, **__: Any) -> NDArray[np.bool_]:
        assert method_name == "action_masks"
        return self.latest.masks

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.shards.local.env, attr_name)]

    def _unused(self, *_: Any, **__: Any) -> None:
        raise NotImplementedError

    close = set_attr = env_is_wrapped = _unused  # abstract in VecEnv, and never called by PPO


class Learner:
    def __init__(self, shards: Shards, seed: int) -> None:
        torch.set_num_threads(1)  # more only slow so small a network
        torch.distributions.Distribution.set_default_validate_args(False)
        self._games, self._rate = _Games(shards, seed), FIRST_RATE
        self._model = MaskablePPO(
            "MlpPolicy",
            self._games,
            learning_rate=lambda _: self._rate,
            n_steps=STEPS_PER_ROUND,
            policy_kwargs={"net_arch": LAYERS},
            seed=seed,
            device="cpu",
            **SETTINGS,
        )
        self._model.set_logger(Logger(None, []))
        self.steps_per_round = STEPS_PER_ROUND * shards.games

    def play_round(self, share_done: float) -> list[tuple[str, bool]]:
        """Returns the opponent of each game that has ended, and whether it was won."""
        self._rate = FIRST_RATE + (LAST_RATE - FIRST_RATE) * share_done
        self._games.results = []
        self._model.learn(self.steps_per_round, reset_num_timesteps=False)
        return self._games.results

    def network(self) -> Network:
        policy = self._model.policy
        parameters = *policy.mlp_extractor.policy_net.parameters(), *policy.action_net.parameters()
        arrays = [parameter.detach().numpy() for parameter in parameters]
        return Network(arrays, described(self._games.shards.local.bot))

    def save(self, file: BinaryIO) -> None:
        policy = self._model.policy
        torch.save([policy.state_dict(), policy.optimizer.state_dict()], file)

    def load(self, file: BinaryIO) -> None:
        """Unlike the library's own format, this one cannot hold code."""
        weights, moments = torch.load(file, weights_only=True)
        self._model.policy.load_state_dict(weights)
        self._model.policy.optimizer.load_state_dict(moments)
