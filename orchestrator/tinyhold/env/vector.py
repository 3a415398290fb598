"""Gymnasium's form for many games, all in this process."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from orchestrator.errors import ArenaError
from orchestrator.tinyhold.env.batch import METADATA, Batch
from orchestrator.tinyhold.env.controls import Controls, of_seat
from orchestrator.tinyhold.env.episode import Episode
from orchestrator.tinyhold.env.games import Games
from orchestrator.tinyhold.match import Match
from orchestrator.tournament.options import check_range


class NativeVectorEnv(VectorEnv[Any, Any, Any]):
    """It plays the same games as a `SyncVectorEnv` of single environments with the same seed."""

    def __init__(
        self,
        games: Games,
        controls: Controls,
        count: int,
        copy: bool,
        autoreset_mode: AutoresetMode | str,
        max_episode_steps: int | None,
    ) -> None:
        if max_episode_steps is not None:
            check_range("`max_episode_steps`", max_episode_steps, 1, 10**9)
        self._max_steps, self._steps = max_episode_steps, np.zeros(count, int)
        self.episodes: list[Episode | None] = [None] * count  # the last that each game has ended
        self._batch, self.pool = Batch(games, controls, count, 1), games.pool
        controls = self._batch.controls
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

    def action_masks(self) -> NDArray[np.bool_]:
        return self._batch.controls.masks().copy()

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
                self._begin(game, options)
        return self._batch.controls.observe(self.copy), {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        batch, infos = self._batch, dict[str, Any]()
        to_begin = batch.is_over.nonzero()[0].tolist()
        if to_begin and self.autoreset_mode == AutoresetMode.DISABLED:
            raise ArenaError(f"The games {to_begin} are over. Reset them with a reset_mask.")
        rewards, ended = batch.step(actions)
        cut_short = self._cut_short()
        ended += cut_short
        terminated, truncated = np.zeros((2, self.num_envs), bool)
        is_same_step = self.autoreset_mode == AutoresetMode.SAME_STEP
        last = batch.controls.observe(fresh=True) if ended and is_same_step else None
        for game in ended:
            is_truncated = game in cut_short or batch.is_truncated(game)
            (truncated if is_truncated else terminated)[game] = True
            self.episodes[game], info = batch.episode(game), {}
            if game not in cut_short:
                # As a number, since wrappers convert every array in the infos to a tensor.
                info = batch.result(game)
                info["opponent"] = self.pool.names.index(info["opponent"])
            if is_same_step:
                info = {"final_obs": of_seat(last, game), "final_info": info}
                to_begin.append(game)
            infos = self._add_info(infos, info, game)
        for game in to_begin:
            self._begin(game)
        return batch.controls.observe(self.copy), rewards, terminated, truncated, infos

    def render(self) -> Any:
        return tuple(map(self._batch.picture, range(self.num_envs))) if self.render_mode else None

    def _begin(self, game: int, options: dict[str, Any] | None = None) -> None:
        self._steps[game] = 0
        self._batch.begin(game, self._randoms[game], options)

    def _cut_short(self) -> list[int]:
        """Ends the games that have had their steps, as Gymnasium's `TimeLimit` would."""
        if self._max_steps is None:
            return []
        self._steps += 1
        is_cut = (self._steps >= self._max_steps) & ~self._batch.is_over
        self._batch.is_over |= is_cut
        return [int(game) for game in is_cut.nonzero()[0]]
