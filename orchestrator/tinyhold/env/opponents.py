"""Whom an agent plays against."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import partial
from math import inf
from pathlib import Path

import numpy as np

from orchestrator.errors import ArenaError
from orchestrator.tinyhold.bot import Bot
from orchestrator.tournament.bots.naming import split_names
from orchestrator.tournament.players import Maker, maker_of

Opponent = str | Path | type[Bot] | Bot
Opponents = Opponent | Sequence[Opponent] | Mapping[Opponent, float]


class Pool:
    """Opponents, one of which is drawn for each game. `weights` may be changed at any time."""

    def __init__(self, opponents: Opponents = ()) -> None:
        self.weights: dict[str, float] = {}
        self._makers: dict[str, Maker] = {}
        if isinstance(opponents, str):
            opponents = split_names(opponents)
        elif not isinstance(opponents, Sequence | Mapping):
            opponents = [opponents]
        for opponent in opponents:
            name = _name_of(opponent)
            while name in self.weights:
                name += "'"
            self.add(opponent, opponents[opponent] if isinstance(opponents, Mapping) else 1, name)

    def add(self, opponent: Opponent, weight: float = 1, name: str | None = None) -> None:
        """It replaces any opponent of the same name. An instance is copied for each game."""
        name = name or _name_of(opponent)
        self._makers[name] = (
            partial(_copy, opponent)
            if isinstance(opponent, Bot)
            else maker_of("tinyhold", opponent)
        )
        self.weights[name] = weight

    def draw(self, random: np.random.Generator, seed: int, slot: int) -> tuple[str, Bot]:
        """An opponent for that slot of the game with that seed."""
        if unknown := self.weights.keys() - self._makers.keys():
            raise ArenaError(f"The pool has a weight for {unknown.pop()!r}, which was never added.")
        weights = np.array(list(self.weights.values()), float)
        if not 0 < weights.sum() < inf or weights.min() < 0:
            raise ArenaError(
                f"A pool needs a positive weight and no negative one, but has {self.weights}."
            )
        name = list(self.weights)[random.choice(len(weights), p=weights / weights.sum())]
        return name, self._makers[name](seed, slot)


def _copy(bot: Bot, seed: int, slot: int) -> Bot:
    return deepcopy(bot)


def _name_of(opponent: Opponent) -> str:
    if isinstance(opponent, Bot):
        return type(opponent).__name__
    return opponent.__name__ if isinstance(opponent, type) else str(opponent)
