"""Gymnasium's form for many games, all in this process."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from orchestrator.errors import ArenaError
from orchestrator.tinyhold.env.batch import METADATA, Batch, Controls, of_seat
from orchestrator.tinyhold.env.games import Games
from orchestrator.tinyhold.match import Match


class NativeVectorEnv(VectorEnv[Any, Any, Any]):
    """It plays the same games as a `SyncVectorEnv` of single environments with the same seed."""

    def __init__(
        self,
        games: Games,
        controls: Controls,
        count: int,
        copy: bool,
        autoreset_mode: AutoresetMode | str,
    ) -> None:
        self._batch, self.pool = Batch(games, controls, count, 1), games.pool
        self.num_envs, self.copy, self.render_mode = count, copy, games.render_mode
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = METADATA | {"autoreset_mode": self.autoreset_mode}
        self.single_observation_space = controls.observation_space
        self.single_action_space = controls.action_space
        self.observation_space = batch_space(controls.observation_space, count)
        self.action_space = batch_space(controls.action_space, count)
        self._randoms = [seeding.np_random()[0] for _ in range(count)]

    @property
    def matches(self) -> list[Match]:
        """The games being played."""
        return list(self._batch.matches)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        games = range(self.num_envs)
        if isinstance(seed, int):
            super().reset(seed=seed)
            seed = [seed + game for game in games]
        seeds = [None] * len(games) if seed is None else seed
        chosen = (options or {}).get("reset_mask", [True] * len(games))
        if not len(seeds) == len(chosen) == len(games):
            raise ValueError(f"A list of seeds or a reset_mask must have {len(games)} items.")
        for game in games:
            if chosen[game] or game >= len(self._batch.matches):
                if seeds[game] is not None:
                    self._randoms[game] = seeding.np_random(seeds[game])[0]
                self._batch.begin(game, self._randoms[game], options)
        return self._batch.controls.observe(self.copy), {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        batch, infos = self._batch, dict[str, Any]()
        to_begin = batch.is_over.nonzero()[0].tolist()
        if to_begin and self.autoreset_mode == AutoresetMode.DISABLED:
            raise ArenaError(f"The games {to_begin} are over. Reset them with a reset_mask.")
        rewards, ended = batch.step(actions)
        terminated, truncated = np.zeros((2, self.num_envs), bool)
        is_same_step = self.autoreset_mode == AutoresetMode.SAME_STEP
        last = batch.controls.observe(fresh=True) if ended and is_same_step else None
        for game in ended:
            (truncated if batch.is_truncated(game) else terminated)[game] = True
            info = batch.result(game)
            if is_same_step:
                info = {"final_obs": of_seat(last, game), "final_info": info}
                to_begin.append(game)
            infos = self._add_info(infos, info, game)
        for game in to_begin:
            batch.begin(game, self._randoms[game])
        return batch.controls.observe(self.copy), rewards, terminated, truncated, infos

    def render(self) -> Any:
        return tuple(map(self._batch.picture, range(self.num_envs))) if self.render_mode else None
