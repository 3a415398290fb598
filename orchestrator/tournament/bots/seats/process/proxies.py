"""What a game is given in place of a bot that is in another process."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from orchestrator.bot import BaseBot, Relayed
from orchestrator.errors import ArenaError
from orchestrator.game import SharesViews, ViewLender
from orchestrator.system.memory import SharedMemory
from orchestrator.tournament.bots.seats.process.interpreter import BotDied, BotRaised, Interpreter
from orchestrator.tournament.bots.seats.process.messages import BELLS_BYTES, TURN

ADVICE = 'See "Bots in processes of their own" in docs/internals/adding-a-game.md.'


class Connection:
    """One game's calls into a bot. It records any failure, since games swallow exceptions."""

    def __init__(self, interpreter: Interpreter, seconds: float | None) -> None:
        self.interpreter, self.seconds = interpreter, seconds
        self.failure: BotRaised | BotDied | None = None
        self.mistake: ArenaError | None = None  # of the game or the machine, and not of the bot
        self.before_turn: Callable[[], None] | None = None
        self.table: Mapping[int, Connection] = {}  # those of all the game's seats, by slot
        self.bells: SharedMemory | None = None  # the same for all of those connections

    def request(self, method: str, *arguments: object) -> Any:
        try:
            return self.interpreter.request(self.seconds, method, *arguments)
        except (BotRaised, BotDied) as failure:
            self.failure = failure
            raise

    def refuse(self, message: str) -> NoReturn:
        self.mistake = ArenaError(message)
        raise self.mistake


class ViewProxy(Relayed):
    """For a game that shares its views. The bot's `on_start` runs as part of its first turn."""

    every_turns = 1
    _lender: ViewLender

    def __init__(self, connection: Connection, game: SharesViews) -> None:
        self._connection, self._game = connection, game
        self._players = {slot: other.interpreter for slot, other in connection.table.items()}

    def on_start(self, view: object) -> None:
        connection, slot, peers = self._connection, None, {}
        try:
            self._lender = self._game.lend_view(view)
            if (memory := self._lender.memory) is not None:
                made = (other.bells for other in connection.table.values())
                connection.bells = next(filter(None, made), None) or SharedMemory(BELLS_BYTES)
        except OSError as error:
            connection.refuse(f"Cannot share the game with a bot's process: {error.strerror}.")
        if memory is not None and connection.bells:
            slot = next(
                (slot for slot, other in connection.table.items() if other is connection), 0
            )
            others = (item for item in self._players.items() if item[0] != slot)
            peers = {peer: player.writer for peer, player in others if not player.is_closed}
            connection.interpreter.share(
                slot, memory.descriptor, connection.bells, list(peers.values())
            )
        connection.request("borrow", self._lender.opening(), slot, list(peers))
        connection.interpreter.holder = self._lender.holder

    def on_turn(self, view: object) -> None:
        connection, lender = self._connection, self._lender
        if connection.before_turn:
            connection.before_turn()
        try:
            self.every_turns = lender.take(
                connection.interpreter.ask(TURN, lender.show(), connection.seconds)
            )
        except (BotRaised, BotDied) as failure:
            connection.failure = failure
            if isinstance(failure, BotRaised):
                lender.take(failure.orders)
            raise

    def relay(self) -> None:
        connection = self._connection
        if connection.before_turn:
            connection.before_turn()
        try:
            connection.interpreter.relay(self._players, connection.seconds)
        except (BotRaised, BotDied) as failure:
            connection.table[self._lender.holder()[0]].failure = failure
            raise


def call_proxy(connection: Connection, base: type[BaseBot], methods: frozenset[str]) -> BaseBot:
    """For any other game: an instance of `base` that passes on calls and attributes by pickling."""

    def call(name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if connection.before_turn:
            connection.before_turn()
        try:
            result, was_changed = connection.request("call", name, arguments, keywords)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            connection.refuse(
                f"What the game passes to `{name}` cannot be pickled: {error}. {ADVICE}"
            )
        if was_changed:
            connection.refuse(
                f"The bot changed what the game passed to `{name}`, a mere copy. {ADVICE}"
            )
        return result

    def get(self: object, name: str) -> Any:
        if name.startswith("__"):
            return object.__getattribute__(self, name)
        if name in methods:
            return lambda *arguments, **keywords: call(name, arguments, keywords)
        for value in connection.request("get", name):
            return value
        raise AttributeError(f"The bot has no attribute {name!r}.")

    def set_(self: object, name: str, value: object) -> None:
        connection.request("set", name, value)

    proxy: Any = type(base.__name__, (base,), {"__getattribute__": get, "__setattr__": set_})
    proxy.__abstractmethods__ = frozenset()
    bot: BaseBot = object.__new__(proxy)
    return bot
