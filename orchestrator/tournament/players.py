"""Bots by any name, for a game in the caller's own process: a `Match`, or an environment."""

import os
import weakref
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any, NoReturn

from orchestrator.bot import BaseBot, make_bot
from orchestrator.errors import ArenaError
from orchestrator.installed import load_game
from orchestrator.tournament.bots.in_process import new_bot
from orchestrator.tournament.bots.naming import BotName, Revision, StoredVersion, resolve
from orchestrator.tournament.bots.seats.host import SEED_STEP
from orchestrator.tournament.bots.standalone import python_bot

Maker = Callable[[int, int], Any]  # gives a new player for the game's seed and its slot


def maker_of(game_name: str, name: BotName) -> Maker:
    """Today's bot plays as plain Python does. A frozen one plays from its copy, in a process."""
    is_frozen = isinstance(resolve(load_game(game_name), name).target, StoredVersion | Revision)
    if is_frozen:
        return FrozenMaker(game_name, str(name))
    bot = new_bot(game_name, name)
    return partial(_plain, type(bot), {key: getattr(bot, key) for key in bot.parameters()})


def _plain(bot_class: type[BaseBot], settings: dict[str, float], seed: int, slot: int) -> BaseBot:
    return make_bot(bot_class, settings)


class FrozenMaker:
    """Its processes start when they are first needed, and end with its last player."""

    def __init__(self, game_name: str, name: str) -> None:
        self.game_name, self.name = game_name, name
        # By process id, since a fork must not use the connections of its parent.
        self._started: dict[int, Callable[[int], Any]] = {}

    def __call__(self, seed: int, slot: int) -> "FrozenPlayer":
        if (pid := os.getpid()) not in self._started:
            exits = ExitStack()
            make = exits.enter_context(python_bot(load_game(self.game_name), self.name))
            weakref.finalize(self, _close, exits, pid)
            self._started[pid] = make
        return FrozenPlayer(self, self._started[pid](seed + slot * SEED_STEP))

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return FrozenMaker, (self.game_name, self.name)


class FrozenPlayer:
    """Stands for the bot, and keeps its maker's processes alive."""

    def __init__(self, maker: FrozenMaker, proxy: Any) -> None:
        self._proxy, self._maker, self.frozen_name = proxy, maker, maker.name
        self.on_start, self.on_turn = proxy.on_start, proxy.on_turn

    @property
    def every_turns(self) -> int:
        return int(self._proxy.every_turns)

    def __reduce__(self) -> NoReturn:
        raise ArenaError(f"{self.frozen_name} has a process of its own, which cannot be pickled.")


def _close(exits: ExitStack, owner: int) -> None:
    if os.getpid() == owner:
        exits.close()
