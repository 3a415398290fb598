"""Games that are stepped together. Every form of an environment is a thin layer over this."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.referee import Referee
from core_ext.tinyhold.stepping import step_games, write_standings
from orchestrator.errors import ArenaError
from orchestrator.game import Setup
from orchestrator.tinyhold.drill_match import DrillMatch
from orchestrator.tinyhold.env.controls import Controls
from orchestrator.tinyhold.env.episode import Episode
from orchestrator.tinyhold.env.flat import Flat
from orchestrator.tinyhold.env.games import SEEDS, Games
from orchestrator.tinyhold.match import Match
from orchestrator.tinyhold.wire import TICKS_PER_TURN

PICTURE_PIXELS = 600
AGENTS = ("player_0", "player_1")  # by slot, where agents play both sides
METADATA = {"render_modes": ["rgb_array"], "render_fps": 8}


class Batch:
    """The seats of a game are next to each other. With two agents in a game, they go by slot."""

    def __init__(self, games: Games, controls: Controls, count: int, agents: int) -> None:
        self.games, self.agents = games, agents
        self.controls = Flat(controls, games.masks) if games.flat else controls
        self._setups: list[Setup] = []
        self.matches: list[Match] = []
        self._engines: list[Engine] = []
        self._referees: list[Referee] = []
        self._opponents = [""] * count
        self._sides = np.zeros((count, agents), np.int32)
        self._totals = np.zeros((count, agents))  # the reward so far
        self.is_over = np.zeros(count, bool)

    def begin(
        self, game: int, random: np.random.Generator, options: Mapping[str, Any] | None = None
    ) -> None:
        """The first games must be begun in the order of their numbers."""
        games, controls = self.games, self.controls
        drawn = random.integers([SEEDS[0], 0, 0], [SEEDS[1], len(games.maps), 2]).tolist()
        seed, side = (options or {}).get("game_seed", drawn[0]), drawn[2]
        sides = [0, 1] if self.agents == 2 else [side if games.side is None else games.side]
        bots = [controls.new_bot() if slot in sides else None for slot in (0, 1)]
        if self.agents == 1:
            other = 1 - sides[0]
            self._opponents[game], bots[other] = games.pool.draw(random, seed, other)
        setup = games.setup(drawn[1], seed)
        match = games.match(setup, bots)
        if late := match.tick % TICKS_PER_TURN:  # a stored moment may lie between two turns
            match.step(TICKS_PER_TURN - late)
        for agent, side in enumerate(sides):
            controls.take_seat(game * self.agents + agent, match.view(side), bots[side])
        place = slice(game, game + 1)
        self.matches[place], self._engines[place] = [match], [match.engine]
        self._referees[place], self._setups[place] = [match._seated()], [setup]
        self._sides[game], self.is_over[game] = sides, False
        self._totals[place] = self._totals_of(place)

    def step(self, actions: Any) -> tuple[NDArray[np.float64], list[int]]:
        """Returns each seat's reward, and the games that have ended. Those that were over wait."""
        if not self.matches:
            raise ArenaError("Call reset before step.")
        given, shape = np.asarray(actions), self.controls.action_space.shape or ()
        if given.shape != (self._sides.size, *shape) or given.dtype.kind not in "iu":
            raise ValueError(
                f"Expected {self._sides.size} action(s) of whole numbers, each of the shape "
                f"{shape}, but got {given.dtype} of the shape {given.shape}."
            )
        sitting_out = self.is_over.repeat(self.agents).nonzero()[0].tolist()
        self.controls.act(np.ascontiguousarray(given, np.int64), sitting_out)
        ended = step_games(self._engines, self._referees, self.controls.ticks, self.is_over)
        before, self._totals = self._totals, self._totals_of(slice(None))
        return (self._totals - before).ravel(), ended

    def _totals_of(self, games: slice) -> NDArray[np.float64]:
        sides, reward = self._sides[games], self.games.reward
        totals = np.zeros(sides.shape)
        if reward is not None:
            seats = zip(self.matches[games], sides.tolist(), strict=True)
            totals[:] = [[reward(match, side) for side in each] for match, each in seats]
            if not np.isfinite(totals).all():
                raise ArenaError("`reward` gave None, NaN or an infinite number.")
        elif self.games.drill is None:
            write_standings(self._engines[games], sides, totals)
        else:
            for game in self.is_over[games].nonzero()[0]:
                totals[game] = [_score(self.matches[games][game], side) for side in sides[game]]
        return totals

    def is_truncated(self, game: int) -> bool:
        """A drill's time is part of its task, so only a whole game is ever cut short."""
        return self.games.drill is None and self.matches[game].outcome == "tick-limit"

    def result(self, game: int, agent: int = 0) -> dict[str, Any]:
        match, side = self.matches[game], int(self._sides[game, agent])
        result = {"score": _score(match, side), "won": match.winner == side, "side": side}
        result |= {"ticks": match.tick, "game_seed": match.engine.seed}
        return result | ({"opponent": self._opponents[game]} if self.agents == 1 else {})

    def episode(self, game: int) -> Episode:
        """The game as it stands."""
        if not self.matches:
            raise ArenaError("There is no episode yet. Call reset to begin one.")
        match, sides = self.matches[game], AGENTS
        if self.agents == 1:
            opponent = self._opponents[game]
            sides = (opponent, "agent") if self._sides[game, 0] else ("agent", opponent)
        position = match.position if isinstance(match, DrillMatch) else None
        return Episode(self._setups[game], match.engine, position, sides, _score(match, 0))

    def picture(self, game: int) -> NDArray[np.uint8]:
        if not self.matches:
            raise ArenaError("Call reset before render.")
        match = self.matches[game]
        png = match.watch(0).picture(match.tick, size=PICTURE_PIXELS)._repr_png_()
        return np.array(Image.open(io.BytesIO(png or b"")).convert("RGB"))


def _score(match: Match, side: int) -> float:
    if isinstance(match, DrillMatch):
        return match.score(side)
    return 0.5 if match.winner is None else float(match.winner == side)
