"""A `library` bot of bots.toml, which its game turns into an ordinary bot class."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from orchestrator.bot import BaseBot
from orchestrator.errors import ArenaError
from orchestrator.game import Game, HasNativeBots
from orchestrator.program import Entry


class Library:
    """Unpickling it gives the bot's class, so a bot's process loads it as any pickled class."""

    def __init__(self, game: Game, entry: Entry, home: Path) -> None:
        if not isinstance(game, HasNativeBots):
            raise ArenaError(f"{entry.library} is a library, and {game.name} has no native bots.")
        self._load = game.native_bot
        self._arguments = home / Path(entry.library).expanduser(), entry.declared()

    def load(self) -> type[BaseBot]:
        return self._load(*self._arguments)

    def __reduce__(self) -> tuple[Callable[..., type[BaseBot]], tuple[Any, ...]]:
        return self._load, self._arguments
