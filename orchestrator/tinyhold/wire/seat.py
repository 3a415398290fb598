"""An outside bot's seat in one game."""

import time
from collections.abc import Callable
from contextlib import suppress

from core_ext.tinyhold.engine import Engine
from orchestrator.bot import Remote
from orchestrator.system.time_limit import TimeLimit
from orchestrator.tinyhold.wire import BotFailure
from orchestrator.tinyhold.wire.broadcast import Broadcast
from orchestrator.tinyhold.wire.connection import Closed
from orchestrator.tinyhold.wire.link import Link
from orchestrator.tinyhold.wire.session import Session

MAX_RECONNECTIONS = 10  # in one game
RECONNECT_SECONDS = 2.0  # in real time (section 2.2)


class RemoteSeat(Remote):
    """Plays like a `Bot`, between `join` and `leave`."""

    every_turns = 1

    def __init__(self, link: Link, realtime: bool, give_back: Callable[[Link], None]) -> None:
        self.link, self.realtime, self._give_back = link, realtime, give_back
        self._game: Broadcast | None = None
        self._cpu_before = 0.0
        self._losses = 0
        self._retry_at = 0.0
        self._time_limit: TimeLimit | None = None

    def join(self, engine: Engine, slot: int, map_id: str) -> None:
        self.link.open(engine.rules.catalog, self.realtime)
        assert self.link.session
        self.link.session.refused = 0
        self.link.games += 1
        self._cpu_before = self.link.activity.cpu_seconds()
        self._game = Broadcast(engine, slot, f"g{self.link.games}", map_id)

    @property
    def logs(self) -> list[tuple[int, int, str, float | str]]:
        return self._game.pen.flush() if self._game else []

    def on_start(self, view: object) -> None:
        pass

    def on_turn(self, view: object) -> None:
        self.link.received = 0
        while self.link.session or not self.realtime or time.monotonic() >= self._retry_at:
            try:
                return self._take_turn()
            except Closed as failure:
                self._lose_connection(failure)

    def listen(self) -> None:
        """In real time: answer what has arrived, and notice a bot that no longer reads."""
        link, session = self.link, self.link.session
        if not session:
            return
        try:
            received = None
            while received != link.received:
                received = link.received
                link.exchange(0)
        except Closed as failure:
            return self._lose_connection(failure)
        session.send_warnings()
        if session.connection.awaits_pong and self._time_limit and self._time_limit.is_spent():
            seconds = link.program.turn_timeout
            raise BotFailure(f"timed out: it did not answer within {seconds:g} s")

    def leave(self, failure: BaseException | None, forfeiters: set[int]) -> None:
        """The bot is kept for another game, unless it failed."""
        link, session = self.link, self.link.session
        self.refused += session.refused if session else 0
        self.cpu_seconds = max(link.activity.cpu_seconds() - self._cpu_before, 0)
        if isinstance(failure, BotFailure):
            self.error = link.explain(failure)
        is_sound = False
        if session and not failure:
            with suppress(BotFailure):
                if session.game:
                    session.end_game(forfeiters)
                link.rest()
                is_sound = True
        if is_sound:
            self.output = link.process.take_output() if link.process else ""
            self._give_back(link)
        else:
            self.output = link.close()

    def _take_turn(self) -> None:
        session = self.link.session or self._reconnect()
        assert self._game
        if session.game is None:
            session.start_game(self._game)
        elif not session.show_turn():
            return
        if not self.realtime:
            self.link.await_turn()
        elif not session.connection.awaits_pong:
            self._time_limit = TimeLimit(self.link.activity, self.link.program.turn_timeout)
            session.connection.ping()

    def _reconnect(self) -> Session:
        assert self._game
        self.link.greet(self._game.engine.rules.catalog, self.link.program.turn_timeout)
        assert self.link.session
        return self.link.session

    def _lose_connection(self, failure: Closed) -> None:
        self.refused += self.link.session.refused if self.link.session else 0
        self.link.disconnect()
        self._losses += 1
        self._retry_at = time.monotonic() + RECONNECT_SECONDS
        if self._losses > MAX_RECONNECTIONS:
            raise Closed(f"{failure}, {self._losses} times in one game")
