"""An outside bot's seat in one game."""

import time
from collections.abc import Callable
from contextlib import suppress

from core_ext.tinyhold.engine import Engine
from core_ext.websocket import BotFailure, Closed
from orchestrator.bot import Remote
from orchestrator.errors import ArenaError
from orchestrator.system.time_limit import SLICE_SECONDS, TimeLimit
from orchestrator.tinyhold.wire.host.broadcast import Broadcast
from orchestrator.tinyhold.wire.host.connection import Connection, connect
from orchestrator.tinyhold.wire.host.link import NO_PONG, Link
from orchestrator.tinyhold.wire.host.session import Session

MAX_RECONNECTIONS = 10  # in one game
RECONNECT_SECONDS = 2.0  # in real time (section 2.2)
MAX_SEED = 2**53 - 1  # JavaScript rounds larger numbers
REUSED_IDS = (
    "uses the same request ids in each game. The arena accepts that, but the real game may answer "
    "`duplicate` and drop the commands. Keep counting from game to game."
)


class RemoteSeat(Remote):
    """Plays like a `Bot`, between `join` and `leave`."""

    every_turns = 1

    def __init__(self, link: Link, realtime: bool, give_back: Callable[[Link], None]) -> None:
        self.link, self.realtime, self._give_back = link, realtime, give_back
        self._game: Broadcast | None = None
        self._cpu_before = 0.0
        self._losses = 0
        self._lost_at = self._retry_at = 0.0
        self._dialled: Connection | None = None  # in real time, until its handshake is done
        self._time_limit: TimeLimit | None = None

    def join(self, engine: Engine, slot: int, map_id: str) -> None:
        if engine.seed > MAX_SEED:
            raise ArenaError(
                f"The Bot API cannot carry a seed above {MAX_SEED}, such as {engine.seed}, "
                "since JavaScript would round it. Give a smaller --seed."
            )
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
        link = self.link
        while link.session or not self.realtime:
            try:
                session = link.session or self._reconnect()
                if session.reuses_request_ids:
                    link.program.on_remark(REUSED_IDS)
                if session.game is None:
                    assert self._game
                    session.start_game(self._game)
                elif not session.show_turn():
                    return
                if self.realtime:
                    self._watch_for_hang(session)
                elif not session.hears_turn_done(SLICE_SECONDS):  # most need no time limit
                    link.await_turn()
                return
            except Closed as failure:
                self._lose_connection(failure)

    def listen(self) -> None:
        """In real time: answer what has arrived, and notice a bot that no longer reads."""
        link, session = self.link, self.link.session
        if not session:
            return self._redial()
        try:
            while session.hear(0):
                pass
        except Closed as failure:
            return self._lose_connection(failure)
        session.send_warnings()
        if session.connection.awaits_pong and self._time_limit and self._time_limit.is_spent():
            seconds = link.program.turn_timeout
            raise BotFailure(f"{NO_PONG} within {seconds:g} s")

    def leave(self, failure: BaseException | None, forfeiters: set[int]) -> None:
        """The bot is kept for another game, unless it failed."""
        link, session = self.link, self.link.session
        self._hang_up()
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

    def _watch_for_hang(self, session: Session) -> None:
        if not session.connection.awaits_pong:
            self._time_limit = TimeLimit(self.link.activity, self.link.program.turn_timeout)
            session.connection.ping()
        session.connection.flush()

    def _reconnect(self) -> Session:
        assert self._game
        self.link.greet(self._game.engine.rules.catalog, self.link.program.turn_timeout)
        assert self.link.session
        return self.link.session

    def _redial(self) -> None:
        """Take a step towards a new connection, without ever holding up the game."""
        link, now = self.link, time.monotonic()
        assert self._game
        if now >= self._retry_at and not self._dialled:
            if ending := link.process and link.process.ending():
                raise BotFailure(ending)
            self._dialled, self._retry_at = connect(link.port), now + RECONNECT_SECONDS
        if connection := self._dialled:
            try:
                connection.exchange(0)
            except BotFailure:
                self._hang_up()
            if connection.is_open:
                link.session = Session(connection, link.key, self._game.engine.rules.catalog)
                self._dialled = None
        if not link.session and now - self._lost_at > link.program.start_timeout:
            raise BotFailure(f"timed out: it was away for {link.program.start_timeout:g} s")

    def _hang_up(self) -> None:
        if self._dialled:
            self._dialled.close()
        self._dialled = None

    def _lose_connection(self, failure: Closed) -> None:
        self.refused += self.link.session.refused if self.link.session else 0
        self.link.disconnect()
        self._losses += 1
        self._lost_at = time.monotonic()
        self._retry_at = self._lost_at + RECONNECT_SECONDS
        if self._losses > MAX_RECONNECTIONS:
            raise Closed(f"{failure}, {self._losses} times in one game")
