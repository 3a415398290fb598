"""One Python bot for games outside a tournament. Unless a run has frozen it, it plays in place."""

import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from importlib.metadata import EntryPoint
from typing import Any

from orchestrator.bot import BaseBot, running_bot_code
from orchestrator.errors import ArenaError
from orchestrator.game import Game
from orchestrator.installed import is_built_in
from orchestrator.outside.config import BOTS_FILE, read_entry
from orchestrator.store.output import keep_files
from orchestrator.tournament.bots.entrant import checked_settings
from orchestrator.tournament.bots.naming import (
    Named,
    PythonFile,
    Revision,
    StoredVersion,
    TomlEntry,
    resolve,
)
from orchestrator.tournament.bots.registry import find_bots
from orchestrator.tournament.bots.seats.built_in import BuiltInBot
from orchestrator.tournament.bots.seats.host import BotHost
from orchestrator.tournament.bots.seats.python_seat import Allowance, PythonSeat
from orchestrator.tournament.bots.seats.seat import LoadedBot
from orchestrator.tournament.bots.versions import python_sources
from orchestrator.tournament.options import Limits

ALLOWANCE = Allowance(is_interactive=True)


@contextmanager
def python_bot(game: Game, name: str) -> Iterator[Callable[[int], Any]]:
    """Gives a function that makes a new player for the game with a given seed.

    A player's game ends when nothing refers to the player any more.
    """
    bot = resolve(game, name)
    idle: list[LoadedBot] = []
    lock = threading.Lock()

    def finish(loaded: LoadedBot) -> None:
        files = loaded.finish().files
        if isinstance(bot.target, StoredVersion):
            keep_files(bot.target.run, bot.target.label, time.strftime("%Y%m%d-%H%M%S"), files)
        idle.append(loaded)

    def make(seed: int) -> BaseBot:
        with lock:
            loaded = idle.pop() if idle else exits.enter_context(closing(load()))
            loaded.begin(seed)
            with running_bot_code():
                player = loaded.player(settings)
            exits.callback(weakref.finalize(player, finish, loaded))
            return player

    with closing(BotHost(game)) as host, ExitStack() as exits:
        load = _loader(name, bot, host)
        idle.append(exits.enter_context(closing(load())))
        settings = checked_settings(bot.base, idle[0].parameters(), bot.settings)
        yield make


def _loader(name: str, bot: Named, host: BotHost) -> Callable[[], LoadedBot]:
    target = bot.target
    is_library = isinstance(target, TomlEntry) and read_entry(*target).library
    if is_library or isinstance(target, StoredVersion | Revision):
        [entrant] = find_bots(host.game, [name], in_process=True)
        if not entrant.frozen.is_program:
            return lambda: host.load(name, entrant.frozen, Limits(), ALLOWANCE)
    elif isinstance(target, EntryPoint) and is_built_in(target):
        return lambda: BuiltInBot(target.load())
    elif isinstance(target, EntryPoint | PythonFile):
        if isinstance(target, PythonFile):
            source = python_sources.of_file(bot.base, *target)
        else:
            source = python_sources.of_module(bot.base, target.module, target.attr)
        return lambda: PythonSeat(bot.base, source.launch, ALLOWANCE, host.surroundings)
    raise ArenaError(f"{name} is in {BOTS_FILE}, so it is its own program: start it yourself.")
