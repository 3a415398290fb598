"""Tuxánci behind the arena's `Game` protocol."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from mmap import mmap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from core_ext.tuxanci.lockstep import LockstepBorrower, LockstepReferee
from core_ext.tuxanci.referee import METRICS, Referee
from core_ext.tuxanci.sharing import Borrower, Lender
from core_ext.tuxanci.view import View
from orchestrator.bot import BaseBot, Relayed, Remote
from orchestrator.errors import ArenaError
from orchestrator.game import Conditions, MapSource, Played, Player, Setup
from orchestrator.seating import hash_at, result, seat_players
from orchestrator.system.memory import SharedMemory
from orchestrator.tuxanci.arenas import ARENAS, DEFAULT_ARENA, find_arena
from orchestrator.tuxanci.bot import Bot
from orchestrator.tuxanci.match import DEFAULT_MAX_TICKS
from orchestrator.tuxanci.rules import TICK_SECONDS, load_rules
from orchestrator.tuxanci.setups import engine_for

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from orchestrator.game import Outsider
    from orchestrator.program import Program
    from orchestrator.replay.facts import Facts, Table
    from orchestrator.replay.film import Film
    from orchestrator.tuxanci.review import Review


class Tuxanci:
    name = "tuxanci"
    sim_version = 1
    tick_seconds = TICK_SECONDS
    default_map = DEFAULT_ARENA
    varied_maps: tuple[str, ...] = (DEFAULT_ARENA, "random-pipes")
    anchor_bot = "hunter"
    levelled_bot = ""
    default_max_ticks = DEFAULT_MAX_TICKS
    bot_class: type[BaseBot] = Bot
    totals: tuple[str, ...] = ("points", "kills", "deaths", "suicides", "fired", "pickups")
    metrics: tuple[str, ...] = METRICS
    charts: Mapping[str, tuple[str, ...]] = {
        "Points": ("points",),
        "Rounds fired": ("fired",),
        "Items picked up": ("pickups",),
    }
    unit_metrics: tuple[str, ...] = ()
    maps = ARENAS
    accounts: Mapping[str, str] = {}
    strategies: tuple[str, ...] = ("hunter", "sniper", "collector")

    def load_rules(self, path: Path | None) -> dict[str, Any]:
        return msgspec.structs.asdict(load_rules(path))

    def check_conditions(self, conditions: Conditions) -> None:
        if conditions.teams or conditions.online:
            raise ArenaError("A game of Tuxánci is a duel: it has no --teams and no --online.")

    def find_map(self, name: str) -> MapSource:
        return find_arena(name)

    def draw_map(self, setup: Setup) -> Figure:
        from orchestrator.tuxanci.arena_picture import draw_arena

        return draw_arena(engine_for(setup), f"{setup.map.name}, seed {setup.seed}")

    def starter(self, name: str, language: str) -> Mapping[str, str]:
        if language.lower() != "python":
            raise ArenaError(f"There is no Tuxánci starter in {language}. Choose python.")
        return {f"{name}.py": files(__package__).joinpath("starters/bot.py").read_text("utf-8")}

    def play(self, setup: Setup, players: Sequence[Player], watch: memoryview) -> Played:
        return self.play_against(setup, players, watch, b"")

    def play_against(
        self, setup: Setup, players: Sequence[Player | None], watch: memoryview, commands: bytes
    ) -> Played:
        engine = engine_for(setup)
        engine.load_record(commands, free_slot=0 if players[0] else 1)
        if setup.keeps_refusals:
            engine.keep_refusals()
        bots, failures = seat_players(players, watch)
        is_clocked = setup.conditions.realtime or any(isinstance(bot, Remote) for bot in bots)
        relayed = [slot for slot, bot in enumerate(bots) if isinstance(bot, Relayed)]
        referee = (LockstepReferee if relayed and not is_clocked else Referee)(engine, bots, watch)
        referee.failures.update(failures)
        if isinstance(referee, LockstepReferee):
            referee.relay_to(relayed, SharedMemory)
        if is_clocked:
            from orchestrator.tuxanci.net.rated import host_duel

            host_duel(setup, engine, referee, bots, watch)
        referee.run()
        return result(engine, referee, self.totals, engine.record(), bots)

    def lend_view(self, view: View | Lender) -> Lender:
        return view if isinstance(view, Lender) else Lender(view)

    def borrow_view(self, opening: Any, memory: mmap | None) -> Borrower:
        return Borrower(*opening) if memory is None else LockstepBorrower(memory, *opening)

    def outsider(self, program: Program) -> Outsider:
        from orchestrator.tuxanci.net.rated import OutsideClient

        return OutsideClient(program)

    def replay_hash(self, setup: Setup, commands: bytes, ticks: int) -> str:
        return hash_at(engine_for(setup, commands), ticks)

    def replay_hashes(self, setup: Setup, commands: bytes, ticks: int) -> Iterator[str]:
        engine = engine_for(setup, commands)
        return (hash_at(engine, tick) for tick in range(ticks + 1))

    def film(self, setup: Setup, commands: bytes, ticks: int) -> Film:
        from orchestrator.tuxanci.painter import film_record

        return film_record(engine_for(setup, commands), ticks)

    def review(self, setup: Setup, commands: bytes, ticks: int) -> Review:
        from orchestrator.tuxanci.review import Review

        return Review(engine_for(setup, commands), ticks)

    def facts(self, table: Table, setup: Setup, commands: bytes, ticks: int) -> Facts:
        from orchestrator.tuxanci.review import events_of, orders_of

        return (orders_of if table == "orders" else events_of)(engine_for(setup, commands), ticks)


GAME = Tuxanci()
