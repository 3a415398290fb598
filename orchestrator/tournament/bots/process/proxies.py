"""What a game is given in place of a bot that is in another process."""

import pickle
import time
from collections.abc import Callable
from typing import Any, NoReturn

from orchestrator.bot import BaseBot
from orchestrator.errors import ArenaError
from orchestrator.game import SharesViews, ViewLender
from orchestrator.system.processes import leave_core, share_core
from orchestrator.tournament.bots.process.interpreter import BotDied, BotRaised, Interpreter
from orchestrator.tournament.bots.process.messages import TURN

# A bot whose early turns are this quick is bound to the engine's core. A slower one would gain
# little by that, and may want more cores for its threads.
TIMED_TURNS = range(4, 20)
QUICK_TURN_SECONDS = 0.0005
ADVICE = 'See "Bots in processes of their own" in docs/adding-a-game.md.'


class Line:
    """One game's calls into a bot. It keeps what went wrong, since games swallow exceptions."""

    def __init__(self, interpreter: Interpreter, seconds: float | None) -> None:
        self.interpreter, self.seconds = interpreter, seconds
        self.failure: BotRaised | BotDied | None = None
        self.mistake: ArenaError | None = None  # of the game's, and not the bot's
        self.before_turn: Callable[[], None] | None = None
        self.former_cores: set[int] | None = None

    def request(self, method: str, *arguments: object) -> Any:
        try:
            return self.interpreter.request(self.seconds, method, *arguments)
        except (BotRaised, BotDied) as failure:
            self.failure = failure
            raise

    def refuse(self, message: str) -> NoReturn:
        self.mistake = ArenaError(f"{message} {ADVICE}")
        raise self.mistake

    def hang_up(self) -> None:
        leave_core(self.former_cores)
        self.former_cores = None


class ViewProxy(BaseBot):
    """For a game that shares its views. The bot's `on_start` runs as part of its first turn."""

    every_turns = 1
    _lender: ViewLender

    def __init__(self, line: Line, game: SharesViews, may_share_core: bool) -> None:
        self._line, self._game = line, game
        self._turns = 0 if may_share_core else TIMED_TURNS.stop + 1
        self._timed_from = 0.0

    def on_start(self, view: object) -> None:
        self._lender = self._game.lend_view(view)
        if (memory := self._lender.memory) is not None:
            self._line.interpreter.pass_descriptor(memory.descriptor)
        self._line.request("borrow", self._lender.opening(), len(memory or b""))

    def on_turn(self, view: object) -> None:
        line, lender = self._line, self._lender
        if self._turns <= TIMED_TURNS.stop:
            self._time_turn()
        if line.before_turn:
            line.before_turn()
        try:
            self.every_turns = lender.take(line.interpreter.ask(TURN, lender.show(), line.seconds))
        except (BotRaised, BotDied) as failure:
            line.failure = failure
            if isinstance(failure, BotRaised):
                lender.take(failure.orders)
            raise

    def _time_turn(self) -> None:
        if self._turns == TIMED_TURNS.start:
            self._timed_from = time.monotonic()
        elif self._turns == TIMED_TURNS.stop:
            seconds = (time.monotonic() - self._timed_from) / len(TIMED_TURNS)
            if seconds < QUICK_TURN_SECONDS:
                self._line.former_cores = share_core(self._line.interpreter.pid)
        self._turns += 1


def call_proxy(line: Line, base: type[BaseBot], methods: frozenset[str]) -> BaseBot:
    """For any other game: an instance of `base` that passes on calls and attributes by pickling."""

    def call(name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if line.before_turn:
            line.before_turn()
        try:
            result, was_changed = line.request("call", name, arguments, keywords)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            line.refuse(f"What the game passes to `{name}` cannot be pickled: {error}.")
        if was_changed:
            line.refuse(f"The bot changed what the game passed to `{name}`, which is only a copy.")
        return result

    def get(self: object, name: str) -> Any:
        if name.startswith("__"):
            return object.__getattribute__(self, name)
        if name in methods:
            return lambda *arguments, **keywords: call(name, arguments, keywords)
        for value in line.request("get", name):
            return value
        raise AttributeError(f"The bot has no attribute {name!r}.")

    def set_(self: object, name: str, value: object) -> None:
        line.request("set", name, value)

    proxy: Any = type(base.__name__, (base,), {"__getattribute__": get, "__setattr__": set_})
    proxy.__abstractmethods__ = frozenset()
    bot: BaseBot = object.__new__(proxy)
    return bot
