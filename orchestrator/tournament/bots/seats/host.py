"""Loads bots of every kind, and plays a game between them."""

import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from orchestrator.game import WATCH_CALLS, WATCH_SLOT, Game, Played, ReplaysOpponents, Setup
from orchestrator.system.processes import on_one_core
from orchestrator.system.scratch import Scratch
from orchestrator.tournament.bots.frozen import FrozenVersion, Settings
from orchestrator.tournament.bots.seats.built_in import BuiltInBot, installed_class
from orchestrator.tournament.bots.seats.outside_seat import OutsideSeat
from orchestrator.tournament.bots.seats.process.spawner import Spawner
from orchestrator.tournament.bots.seats.python_seat import Allowance, PythonSeat, Surroundings
from orchestrator.tournament.bots.seats.seat import Aftermath, LoadedBot, tidy
from orchestrator.tournament.bots.seats.unfrozen_files import check_pinned
from orchestrator.tournament.options import Limits

# The step from one slot's seed to the next. It is odd, so the seeds also differ modulo 2**32.
SEED_STEP = 0x9E37_79B9_7F4A_7C15
# Bots that took less than this per tick in their last game are pinned to the engine's core. Slower
# ones would gain little from that, and may want more cores for their threads.
QUICK_SECONDS = 0.0001


class Seated(NamedTuple):
    bot: LoadedBot
    settings: Settings = MappingProxyType({})


def allowance_of(limits: Limits) -> Allowance:
    return Allowance(limits.turn_timeout, limits.import_timeout, limits.memory_limit)


class BotHost:
    """Owns the temporary folder and the spawner of the bots that it loads."""

    def __init__(self, game: Game, within: Path | None = None) -> None:
        self.game, self.watch = game, memoryview(bytearray(16)).cast("q")
        self._scratch = Scratch(within)
        folder = self._scratch.path
        self.surroundings = Surroundings(game, Spawner(game.name, folder), folder, self._show_life)

    def close(self) -> None:
        self.surroundings.spawner.close()
        self._scratch.close()

    def load(
        self, name: str, frozen: FrozenVersion, limits: Limits, allowance: Allowance
    ) -> LoadedBot:
        """`limits` are for an outside bot, and `allowance` is for a Python one."""
        check_pinned(name, frozen)
        if frozen.is_program:
            return OutsideSeat(name, frozen, self.game, limits, self.surroundings.folder)
        if not allowance.observer and (bot_class := installed_class(frozen)):
            return BuiltInBot(bot_class)
        return PythonSeat(name, frozen, allowance, self.surroundings)

    def play(
        self, setup: Setup, seats: Sequence[Seated | None], commands: bytes = b""
    ) -> tuple[Played, list[Aftermath]]:
        """A seat that is None repeats its part of the stored `commands`."""
        game, realtime = self.game, setup.conditions.realtime
        bots = {slot: seat.bot for slot, seat in enumerate(seats) if seat}
        players = [seat and partial(seat.bot.player, seat.settings) for seat in seats]
        for slot, bot in bots.items():
            bot.begin(setup.seed + slot * SEED_STEP)
        separate = {slot: bot for slot, bot in bots.items() if isinstance(bot, PythonSeat)}
        table = {slot: bot.connection for slot, bot in separate.items() if bot.connection}
        for connection in table.values():
            connection.table = table
        is_quick = all(bot.seconds_per_tick < QUICK_SECONDS for bot in separate.values())
        is_outside = any(isinstance(bot, OutsideSeat) for bot in bots.values())
        pids = [connection.interpreter.pid for connection in table.values()]
        # Built-in bots share this process's random generators, which are seeded for the slot of the
        # first such bot.
        first = next((slot for slot, bot in bots.items() if isinstance(bot, BuiltInBot)), 0)
        _seed_generators(setup.seed + first * SEED_STEP)
        with on_one_core(pids if is_quick and not (realtime or is_outside) else []):
            if not all(seats) and isinstance(game, ReplaysOpponents):
                played = game.play_against(setup, players, self.watch, commands)
            else:
                played = game.play(setup, list(filter(None, players)), self.watch)
        self.watch[WATCH_SLOT] = -1
        aftermaths = [seat.bot.finish() if seat else Aftermath() for seat in seats]
        for result, after in zip(played.seats, aftermaths, strict=True):
            result.error = after.error or (result.error and tidy(result.error))
            result.fatal |= after.is_fatal
            result.cpu_seconds += after.cpu_seconds
        for slot, bot in separate.items():
            bot.seconds_per_tick = aftermaths[slot].cpu_seconds / max(played.ticks, 1)
        played.logs = [*played.logs, *(entry for after in aftermaths for entry in after.logs)]
        return played, aftermaths

    def _show_life(self) -> None:
        self.watch[WATCH_CALLS] += 1


def _seed_generators(seed: int) -> None:
    random.seed(seed)
    if "numpy" in sys.modules:
        import_module("numpy.random").seed(seed % 2**32)


@contextmanager
def generators_kept() -> Iterator[None]:
    """Restore the global random generators, which a game in the caller's own process reseeds."""
    numpy = import_module("numpy.random") if "numpy" in sys.modules else None
    python_state, numpy_state = random.getstate(), numpy and numpy.get_state()
    try:
        yield
    finally:
        random.setstate(python_state)
        if numpy:
            numpy.set_state(numpy_state)
