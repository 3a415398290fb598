"""TinyHold behind the arena's `Game` protocol."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from mmap import mmap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from core_ext.tinyhold.engine import LATEST_VERSION
from core_ext.tinyhold.names import UNIT_NAMES
from core_ext.tinyhold.referee import METRICS, Referee
from core_ext.tinyhold.replay_clone import clone_without_future_commands
from core_ext.tinyhold.sharing import Borrower, Lender
from core_ext.tinyhold.view import View
from orchestrator.bot import BaseBot, Parameter, Relayed, Remote
from orchestrator.drill import BaseDrill, Moment
from orchestrator.game import Conditions, MapSource, Played, Player, Setup
from orchestrator.seating import hash_at, result, seat_players
from orchestrator.system.memory import SharedMemory
from orchestrator.tinyhold import fights, maps
from orchestrator.tinyhold.bot import Bot
from orchestrator.tinyhold.drill import Drill
from orchestrator.tinyhold.drill_match import DrillMatch, Staged
from orchestrator.tinyhold.explaining import ACCOUNTS
from orchestrator.tinyhold.match import DEFAULT_MAP, DEFAULT_MAX_TICKS
from orchestrator.tinyhold.position import moment_of
from orchestrator.tinyhold.recordings import SUFFIX
from orchestrator.tinyhold.rules import load_rules, rule_book
from orchestrator.tinyhold.setups import commands_of, engine_for, layout_for
from orchestrator.tinyhold.starters import starter_files
from orchestrator.tinyhold.wire import TICK_SECONDS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from orchestrator.game import Outsider
    from orchestrator.program import Program
    from orchestrator.replay.facts import Facts, Table
    from orchestrator.replay.film import Film
    from orchestrator.tinyhold.explaining.review import Review

# As `Conditions` has them. They are made here, so that a bot's process has them before it forks.
_DEFAULT_RULES = rule_book(msgspec.json.encode(load_rules(), order="sorted").decode())


class TinyHold:
    name = "tinyhold"
    sim_version = LATEST_VERSION
    tick_seconds = TICK_SECONDS
    default_map = DEFAULT_MAP
    anchor_bot = "expert"
    levelled_bot = "master"
    varied_maps: tuple[str, ...] = (
        "random-open-32",
        "random-open-56",
        "random-open-96",
        "random-forest-40",
        "random-forest-64",
        "random-forest-96",
    )
    default_max_ticks = DEFAULT_MAX_TICKS
    bot_class: type[BaseBot] = Bot
    totals: tuple[str, ...] = (
        "gold_gathered",
        "wood_gathered",
        "trained",
        "built",
        "lost",
        "killed",
    )
    metrics: tuple[str, ...] = METRICS
    charts: Mapping[str, tuple[str, ...]] = {
        "Resources gathered": ("gathered",),
        "Workers": ("workers",),
        "Army": ("army",),
    }
    unit_metrics: tuple[str, ...] = UNIT_NAMES
    maps = maps.MAPS
    accounts: Mapping[str, str] = ACCOUNTS
    # `expert` is left out, since it counters them all.
    strategies: tuple[str, ...] = ("rush", "economy", "turtle", "archers", "spears")
    recording_suffix = SUFFIX
    drill_class: type[BaseDrill] = Drill
    drills: Mapping[str, Path] = {
        name: Path(__file__).with_name("drills") / f"{name}.py"
        for name in ("fight", "opening", "defence")
    }

    def load_rules(self, path: Path | None) -> dict[str, Any]:
        return load_rules(path)

    def unchanged_since(self, conditions: Conditions) -> int:
        return 2 if conditions.online else 1

    def find_map(self, name: str) -> MapSource:
        return maps.find_map(name)

    def check_map(self, source: MapSource, conditions: Conditions) -> None:
        if source.content is not None and not conditions.drill:
            engine_for(Setup(source, 1, conditions))

    def find_drill_map(self, name: str) -> MapSource:
        size = maps.blank_size(name)
        return MapSource(f"blank-{size}") if size else maps.find_map(name)

    def draw_map(self, setup: Setup) -> Figure:
        from orchestrator.tinyhold.map_picture import draw_layout

        return draw_layout(layout_for(setup), f"{setup.map.name}, seed {setup.seed}")

    def starter(self, name: str, language: str) -> Mapping[str, str]:
        return starter_files(name, language)

    def play(self, setup: Setup, players: Sequence[Player], watch: memoryview) -> Played:
        return self.play_against(setup, players, watch, b"")

    def play_against(
        self, setup: Setup, players: Sequence[Player | None], watch: memoryview, commands: bytes
    ) -> Played:
        staged = Staged(setup) if setup.conditions.drill and not commands else None
        commands = msgspec.msgpack.encode([staged.position]) if staged else commands
        engine = engine_for(setup, commands, [slot for slot, bot in enumerate(players) if bot])
        if setup.keeps_refusals:
            engine.keep_refusals()
        bots, failures = seat_players(players, watch)
        if setup.conditions.realtime:
            from orchestrator.tinyhold.wire.host.clocked import on_the_clock

            bots = on_the_clock(bots, engine)
        relayed = [slot for slot, bot in enumerate(bots) if isinstance(bot, Relayed)]
        referee = Referee(engine, bots, watch, relayed)
        referee.failures.update(failures)
        if staged:
            staged.attach(referee, engine)
        if setup.conditions.realtime or any(isinstance(bot, Remote) for bot in bots):
            from orchestrator.tinyhold.wire.host.hosting import host_game

            host_game(setup, engine, referee, bots, watch)
        else:
            referee.run()
        position = msgspec.msgpack.decode(commands)[0] if setup.conditions.drill else None
        commands = commands_of(engine, position)
        if referee.is_torn:
            tick, engine = engine.tick, engine_for(setup, commands)
            engine.advance(tick)
        played = result(engine, referee, self.totals, commands, bots)
        if staged and played.outcome != "forfeit":
            played.outcome, played.score_a = "drill", staged.score(engine, 0)
        return played

    def moment(self, setup: Setup, commands: bytes, tick: int) -> Moment:
        engine = engine_for(setup, commands)
        engine.advance(tick)
        return moment_of(clone_without_future_commands(engine), setup.map.name)

    def recorded_moment(self, path: Path, tick: int) -> tuple[Moment, int]:
        from orchestrator.tinyhold.playback.recording import Recording

        recording = Recording(path)
        return moment_of(recording.match(tick).engine, "recorded"), recording.slot % 2

    def rehearse(self, setup: Setup) -> tuple[str, float]:
        match = DrillMatch.of_setup(setup).play()
        return match.state_hash, match.score()

    def lend_view(self, view: View) -> Lender:
        return Lender(view, SharedMemory, _DEFAULT_RULES)

    def borrow_view(self, opening: tuple[Any, Any, int, bool, int], memory: mmap) -> Borrower:
        return Borrower(opening[0] or _DEFAULT_RULES, *opening[1:], memory)

    @staticmethod
    def native_bot(library: Path, parameters: Mapping[str, Parameter]) -> type[BaseBot]:
        from orchestrator.tinyhold.native import native_bot

        return native_bot(library, parameters)

    def outsider(self, program: Program) -> Outsider:
        from orchestrator.tinyhold.wire.host.outsider import WebSocketBot

        return WebSocketBot(program)

    def fights(self, rules: str, seed: int) -> Mapping[tuple[str, str], float]:
        return fights.all_fights(rules, seed)

    def micro_fights(self, rules: str, seed: int) -> Mapping[tuple[str, str], float]:
        from tinyhold_bots.playbook.micro import Micro

        return fights.all_fights(rules, seed, Micro)

    def replay_hash(self, setup: Setup, commands: bytes, ticks: int) -> str:
        return hash_at(engine_for(setup, commands), ticks)

    def replay_hashes(self, setup: Setup, commands: bytes, ticks: int) -> Iterator[str]:
        engine = engine_for(setup, commands)
        return (hash_at(engine, tick) for tick in range(ticks + 1))

    def film(self, setup: Setup, commands: bytes, ticks: int) -> Film:
        from core_ext.tinyhold.chronicle import Chronicle
        from orchestrator.tinyhold.explaining.facts import orders_of
        from orchestrator.tinyhold.explaining.review import Review
        from orchestrator.tinyhold.painter import film_record

        chronicle = Chronicle(engine_for(setup, commands), surveys=True, orders=True)
        film = film_record(chronicle, ticks)
        review = Review(chronicle, setup.conditions.rules)
        return replace(film, review=review, order_facts=orders_of(chronicle))

    def review(self, setup: Setup, commands: bytes, ticks: int) -> Review:
        from core_ext.tinyhold.chronicle import Chronicle
        from orchestrator.tinyhold.explaining.review import Review

        chronicle = Chronicle(engine_for(setup, commands), surveys=True)
        return Review(chronicle.play(ticks), setup.conditions.rules)

    def facts(self, table: Table, setup: Setup, commands: bytes, ticks: int) -> Facts:
        from core_ext.tinyhold.chronicle import Chronicle
        from orchestrator.tinyhold.explaining.facts import events_of, orders_of

        chronicle = Chronicle(engine_for(setup, commands), orders=table == "orders").play(ticks)
        return orders_of(chronicle) if table == "orders" else events_of(chronicle)


GAME = TinyHold()
