"""A Python bot under `--realtime`, where the game does not wait for it (section 4)."""

import time
from typing import Any, cast

import msgspec

from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.snaps import Snapshot
from core_ext.tinyhold.snapshot import DeltaWriter
from core_ext.tinyhold.view import View
from orchestrator.bot import BaseBot, Remote
from orchestrator.tinyhold.bot import Bot
from orchestrator.tinyhold.wire import TICK_SECONDS
from orchestrator.tinyhold.wire.following import FollowedGame
from orchestrator.tinyhold.wire.host.broadcast import Broadcast
from orchestrator.tinyhold.wire.messages import GameStarted


class ClockedBot(Bot, Remote):
    """The bot's commands are delayed by its thinking time, and it misses the turns in between.

    It plays on a copy of the game, as under `serve`, because commands given through the real view
    would take effect at once.
    """

    def __init__(self, bot: Bot, engine: Engine, slot: int) -> None:
        self._engine, self._slot = engine, slot
        started = b"".join(Broadcast(engine, slot, "", "").started(1))
        self._game = FollowedGame(msgspec.json.decode(started, type=GameStarted), engine.rules, bot)
        self._deltas = DeltaWriter(engine)
        self._commands: list[dict[str, Any]] = []
        self._ready_tick = 0

    def on_turn(self, view: View) -> None:
        game = self._game
        if self._engine.tick < self._ready_tick or view.turn < game.due_turn:
            return
        game.snapshot_loader.load(msgspec.json.decode(self._deltas.encode(), type=Snapshot))
        began = time.monotonic()
        try:
            game.think()
        finally:
            view.logs.extend(game.view.logs)
            game.view.logs.clear()
            self.refused = game.engine.totals(self._slot)["rejected_commands"]
        self._ready_tick = self._engine.tick + int((time.monotonic() - began) / TICK_SECONDS)
        self._commands = game.take_commands()
        self.deliver()

    def deliver(self) -> None:
        """Call it before each tick."""
        if self._engine.tick >= self._ready_tick:
            for command in self._commands:
                self._engine.submit(self._slot, command)
            self._commands = []


def on_the_clock(bots: list[BaseBot | None], engine: Engine) -> list[BaseBot | None]:
    return [
        bot if bot is None or isinstance(bot, Remote) else ClockedBot(cast(Bot, bot), engine, slot)
        for slot, bot in enumerate(bots)
    ]
