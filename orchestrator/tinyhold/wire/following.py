"""One of our bots in a game that runs elsewhere."""

from typing import Any

from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.layout import PartialLayout
from core_ext.tinyhold.rules import RuleBook
from core_ext.tinyhold.snapshot_loader import SnapshotLoader
from core_ext.tinyhold.view import View
from orchestrator.tinyhold.bot import Bot
from orchestrator.tinyhold.wire import MAX_EVERY_TURNS, TICKS_PER_TURN
from orchestrator.tinyhold.wire.messages import GameStarted
from orchestrator.tinyhold.wire.terrain import layout_of, our_slots

NO_TICK_LIMIT = 10_000_000


class FollowedGame:
    """Feed `snapshot_loader` with the game's snapshots, and call `think`.

    If the game `may_hide` parts of the map, the view takes in what later snapshots show. It then
    needs every `navigationGrid` too.
    """

    def __init__(
        self, started: GameStarted, rules: RuleBook, bot: Bot, may_hide: bool = False
    ) -> None:
        slots = our_slots(started)
        self.game_id, self.you, self.bot = started.game_id, started.you, bot
        self.layout = PartialLayout(*layout_of(started)) if may_hide else layout_of(started)
        seed, online = started.seed % 2**64, started.mode == "online"
        self.engine = Engine(rules, self.layout, seed, NO_TICK_LIMIT, online, bases=False)
        self.snapshot_loader = SnapshotLoader(self.engine, slots)
        if may_hide:
            self.snapshot_loader.load_grids(started.map.passable, started.map.buildable)
        self.snapshot_loader.load(started.snapshot)
        if started.you.slot not in slots:
            raise ValueError(f"the game has no slot {started.you.slot}")
        self.view = View(self.engine, slots[started.you.slot])
        self.due_turn = 0
        self.has_begun = False

    def continues_as(self, started: GameStarted) -> bool:
        """Whether this is the same game, after a reconnection."""
        same = (started.game_id, started.you, started.seed % 2**64)
        is_later = started.snapshot.tick >= max(self.engine.tick, 1)
        return is_later and same == (self.game_id, self.you, self.engine.seed)

    def think(self) -> None:
        """Call the bot if its turn is due. What it raises is raised here."""
        view, bot = self.view, self.bot
        view.update(is_turn := self.engine.tick >= self.due_turn * TICKS_PER_TURN)
        if not is_turn:
            return
        self.due_turn = view.turn + 1
        if not self.has_begun:
            self.has_begun = True
            bot.on_start(view)
        bot.on_turn(view)
        if not 1 <= bot.every_turns <= MAX_EVERY_TURNS:
            raise ValueError(f"every_turns must be from 1 to {MAX_EVERY_TURNS}")
        self.due_turn = view.turn + bot.every_turns

    def take_commands(self) -> list[dict[str, Any]]:
        commands = self.engine.take_commands(self.view.slot)
        return list(map(self.snapshot_loader.with_game_ids, commands))
