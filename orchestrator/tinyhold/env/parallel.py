"""PettingZoo's form, in which agents play both sides."""

from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.utils import seeding
from pettingzoo import ParallelEnv

from orchestrator.errors import ArenaError
from orchestrator.tinyhold.env.batch import AGENTS, METADATA, Batch
from orchestrator.tinyhold.env.controls import Controls, of_seat
from orchestrator.tinyhold.env.episode import Episode
from orchestrator.tinyhold.env.games import Games
from orchestrator.tinyhold.match import Match

ByAgent = dict[str, Any]


class TwoSidedEnv(ParallelEnv[str, Any, Any]):
    def __init__(self, name: str, games: Games, controls: Controls) -> None:
        if games.opponent is not None:
            raise ArenaError("Agents play both sides here, so there is no `opponent`.")
        self._batch, self._random = Batch(games, controls, 1, 2), seeding.np_random()[0]
        controls = self._batch.controls
        self.metadata, self.render_mode = METADATA | {"name": name}, games.render_mode
        self.possible_agents, self.agents = list(AGENTS), []
        self.observation_spaces = {agent: deepcopy(controls.observation_space) for agent in AGENTS}
        self.action_spaces = {agent: deepcopy(controls.action_space) for agent in AGENTS}

    @property
    def match(self) -> Match:
        """The game being played."""
        return self._batch.matches[0]

    @property
    def episode(self) -> Episode:
        """The game being played, or the one that has just ended."""
        return self._batch.episode(0)

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        if seed is not None:
            self._random = seeding.np_random(seed)[0]
        self._batch.begin(0, self._random, options)
        self.agents = list(AGENTS)
        return self._observe()

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        batch = self._batch
        if not self.agents:
            raise ArenaError("No game is being played. Call reset to begin one.")
        rewards, ended = batch.step(np.stack([actions[agent] for agent in AGENTS]))
        observations, infos = self._observe()
        if ended:
            self.agents = []
            for seat, agent in enumerate(AGENTS):
                infos[agent] |= batch.result(0, seat)
        truncated = batch.is_truncated(0)
        return (
            observations,
            dict(zip(AGENTS, rewards.tolist(), strict=True)),
            dict.fromkeys(AGENTS, bool(ended) and not truncated),
            dict.fromkeys(AGENTS, truncated),
            infos,
        )

    def render(self) -> Any:
        return self._batch.picture(0) if self.render_mode else None

    def _observe(self) -> tuple[ByAgent, ByAgent]:
        controls = self._batch.controls
        both = controls.observe(fresh=True)
        observations = {agent: of_seat(both, seat) for seat, agent in enumerate(AGENTS)}
        return observations, {agent: controls.info(seat) for seat, agent in enumerate(AGENTS)}
