"""Gymnasium's form for one game."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from orchestrator.errors import ArenaError
from orchestrator.tinyhold.env.batch import METADATA, Batch
from orchestrator.tinyhold.env.controls import Controls, of_seat
from orchestrator.tinyhold.env.episode import Episode
from orchestrator.tinyhold.env.games import Games
from orchestrator.tinyhold.match import Match


class SingleEnv(gymnasium.Env[Any, Any]):
    metadata = METADATA

    def __init__(self, games: Games, controls: Controls) -> None:
        self._batch, self.pool = Batch(games, controls, 1, 1), games.pool
        self.observation_space = self._batch.controls.observation_space
        self.action_space = self._batch.controls.action_space
        self.render_mode = games.render_mode

    @property
    def match(self) -> Match:
        """The game being played."""
        return self._batch.matches[0]

    @property
    def episode(self) -> Episode:
        """The game being played, or the one that has just ended."""
        return self._batch.episode(0)

    def action_masks(self) -> NDArray[np.bool_]:
        """As sb3-contrib takes them."""
        return np.array(self._batch.controls.masks()[0])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._batch.begin(0, self.np_random, options)
        controls = self._batch.controls
        return of_seat(controls.observe(fresh=True), 0), controls.info(0)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        batch = self._batch
        if batch.is_over[0]:
            raise ArenaError("The game is over. Call reset to begin another.")
        rewards, ended = batch.step(np.asarray(action)[None])
        observation = of_seat(batch.controls.observe(fresh=True), 0)
        info = batch.controls.info(0) | (batch.result(0) if ended else {})
        truncated = batch.is_truncated(0)
        return observation, float(rewards[0]), bool(ended) and not truncated, truncated, info

    def render(self) -> Any:
        return self._batch.picture(0) if self.render_mode else None
