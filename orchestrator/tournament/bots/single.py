"""One Python bot, for use outside a tournament."""

import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from orchestrator.errors import ArenaError
from orchestrator.game import Game
from orchestrator.outside.config import BOTS_FILE, read_tables
from orchestrator.tournament.bots import python
from orchestrator.tournament.bots.registry import find_bots
from orchestrator.tournament.bots.sandbox import seed_generators


@contextmanager
def python_bot(game: Game, name: str) -> Iterator[Callable[[int], Any]]:
    """Gives a function that makes a new player for the game with a given seed."""
    if name.partition(":")[0] in read_tables():
        raise ArenaError(f"{name} is in {BOTS_FILE}, so it is its own program: start it yourself.")
    [entrant] = find_bots(game, [name], in_process=True)
    importing = threading.Lock()
    with tempfile.TemporaryDirectory(prefix="arena-bots-") as folder:
        entrant.code.unpack(Path(folder))
        opened = python.PythonBot(entrant.code, Path(folder), game)

        def make(seed: int) -> Any:
            with importing:
                seed_generators(seed)
                return opened.seat(entrant.settings)

        yield make
