"""Whom an agent plays against."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from functools import partial
from math import inf
from pathlib import Path

import numpy as np

from core_ext.tinyhold.view import View
from orchestrator.bot import account_of
from orchestrator.errors import ArenaError
from orchestrator.tinyhold.bot import Bot
from orchestrator.tournament.bots.naming import split_names
from orchestrator.tournament.players import Maker, maker_of

Opponent = str | Path | type[Bot] | Bot
Opponents = Opponent | Sequence[Opponent] | Mapping[Opponent, float]


class Pool:
    """Opponents, one of which is drawn for each game. `weights` may be changed at any time.

    With `forfeits`, one that raises gives up its game, and is noted in `failures` with its error.
    """

    def __init__(self, opponents: Opponents = (), forfeits: bool = False) -> None:
        self.weights: dict[str, float] = {}
        self.forfeits = forfeits
        self.failures: list[tuple[str, str]] = []
        self._opponents: dict[str, Opponent] = {}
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

    @property
    def names(self) -> list[str]:
        """In the order in which they were added."""
        return list(self._opponents)

    def __getstate__(self) -> tuple[dict[str, Opponent], dict[str, float], bool]:
        return self._opponents, self.weights, self.forfeits

    def __setstate__(self, state: tuple[dict[str, Opponent], dict[str, float], bool]) -> None:
        """Each name is looked up anew, since another process has not imported its file."""
        opponents, weights, forfeits = state
        Pool.__init__(self, forfeits=forfeits)
        for name, opponent in opponents.items():
            self.add(opponent, name=name)
        self.weights = dict(weights)

    def add(self, opponent: Opponent, weight: float = 1, name: str | None = None) -> None:
        """It replaces any opponent of the same name. An instance is copied for each game."""
        name = name or _name_of(opponent)
        self._makers[name] = (
            partial(_copy, opponent)
            if isinstance(opponent, Bot)
            else maker_of("tinyhold", opponent)
        )
        self._opponents[name], self.weights[name] = opponent, weight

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
        bot = self._makers[name](seed, slot)
        return name, _Forfeiting(name, bot, self.failures) if self.forfeits else bot


class _Forfeiting(Bot):
    def __init__(self, name: str, bot: Bot, failures: list[tuple[str, str]]) -> None:
        self._name, self._bot, self._failures, self._has_failed = name, bot, failures, False

    def on_start(self, view: View) -> None:
        self._try(self._bot.on_start, view)

    def on_turn(self, view: View) -> None:
        if not self._has_failed:
            self._try(self._bot.on_turn, view)
            self.every_turns = self._bot.every_turns
        if self._has_failed:
            view.surrender()

    def _try(self, method: Callable[[View], object], view: View) -> None:
        try:
            method(view)
        except Exception as failure:
            self._has_failed = True
            self._failures.append((self._name, account_of(failure)))


def _copy(bot: Bot, seed: int, slot: int) -> Bot:
    return deepcopy(bot)


def _name_of(opponent: Opponent) -> str:
    if isinstance(opponent, Bot):
        return type(opponent).__name__
    return opponent.__name__ if isinstance(opponent, type) else str(opponent)
