"""One running copy of an outside bot: connecting to it, and detecting the end of its turn."""

import socket
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from core_ext.websocket import BotFailure, Closed
from orchestrator.outside.process import BotProcess, fresh_key
from orchestrator.program import Program
from orchestrator.system.activity import Activity, listener_on
from orchestrator.system.ports import Lease, claim_port
from orchestrator.system.processes import let_others_run
from orchestrator.system.time_limit import SLICE_SECONDS, TimeLimit
from orchestrator.tinyhold.wire.host.connection import Connection, connect
from orchestrator.tinyhold.wire.host.preload import Shortener, with_preload
from orchestrator.tinyhold.wire.host.session import Session

RETRY_SECONDS = 0.01
KEY_SECONDS = 2.0  # from listening to printing its key
REST_SECONDS = 1.0  # to finish with `hello` or `gameEnded`
CONFIG_SECONDS = 0.5
VACATE_SECONDS = 3.0  # how long to wait for a killed worker's bot to free its fixed port
FIRST_NAP, LONGEST_NAP = 2e-5, 1e-3  # seconds between looks at a working bot
NO_PONG = "timed out: it did not answer a WebSocket ping with a pong, as every server must,"


class Restless(BotFailure):
    """It answers pings, but one of its threads goes on working."""


class Link:
    def __init__(self, program: Program, settings: Mapping[str, float]) -> None:
        self.program, self.settings = program, settings
        self.process: BotProcess | None = None
        self.session: Session | None = None
        self.on_wait: Callable[[], None] = lambda: None  # shows that the engine is not stuck
        self.games = 0
        self.activity = Activity()
        self.wants_preload = program.entry.preload
        self.note: Path | None = None  # for the preload to create
        self._is_preloaded = False
        self.port = program.entry.port or 0
        self.lease = Lease(self.port, self._stop) if self.port else None
        self.key = program.entry.key or fresh_key()
        self._prints_key = False  # true while the bot's printed key has yet to be read
        self._claim: socket.socket | None = None

    def open(self, rules: Mapping[str, Any], realtime: bool = False) -> None:
        """Start the bot and send `hello`, unless it is connected and already has these rules."""
        # In real time, a bot should need as long for a turn as it does in the real game.
        preloaded = self.wants_preload and not realtime
        if self.process and preloaded != self._is_preloaded:
            self._stop()
        self._is_preloaded = preloaded
        if self.session and self.session.rules == rules:
            with suppress(BotFailure):
                return self.rest()
        self.disconnect()
        if self.process and self.process.ending():
            self._stop()
        if self.process or self.program.entry.url:
            return self.greet(rules, self.program.turn_timeout)
        self._start()
        self.greet(rules, self.program.start_timeout)
        self.program.on_ready()

    def start(self) -> None:
        """Start the bot for somebody else to talk to, and wait until it listens."""
        if not self.program.entry.url:
            self._start()
        self._shake_hands(self.program.start_timeout).close()

    def greet(self, rules: Mapping[str, Any], seconds: float) -> None:
        self.disconnect()
        connection = self._shake_hands(seconds)
        self.session = Session(connection, self.key, rules)
        try:
            self.rest(seconds)
            self._await_config(self.session)
        except Closed as failure:
            raise Closed(f"{failure} right after `hello`, as a bot does on a wrong key") from None
        if connection.takes_shortened:
            self.session.shortener = Shortener()

    def await_turn(self) -> None:
        """Wait for the end of the bot's turn.

        A bot that uses `turnDone` ends the turn itself. Any other has finished once it has read all
        our messages, is asleep, and has sent nothing more that needs an answer.
        """
        session = self.session
        assert session
        waiting = self._waiting(self.program.turn_timeout, "timed out: it did not finish a turn")
        if session.owes_turn_done:
            while session.owes_turn_done:
                next(waiting)
                session.hear(SLICE_SECONDS)
            return
        sent = None
        while sent != session.sent:
            sent = session.sent
            self._round_trip(waiting)
            if sent == session.sent:
                self._await_sleep(waiting)
                self._round_trip(waiting)  # anything sent before it slept precedes this pong

    def rest(self, seconds: float | None = None) -> None:
        """Let the bot finish what it does between games."""
        assert self.session
        self.session.received = 0
        waiting = self._waiting(seconds or self.program.turn_timeout, NO_PONG)
        self._round_trip(waiting)
        with suppress(Restless):
            self._await_sleep(self._waiting(REST_SECONDS, ""))
        self._round_trip(waiting)

    def explain(self, failure: BotFailure) -> str:
        """A sentence that names the cause, followed by the bot's last output."""
        if not self.process:
            return f"The bot {failure}.".replace(self.key, "[key]")
        ending = self.process.ending(0.5 if isinstance(failure, Closed) else 0)
        return self.process.without_keys(f"The bot {ending or failure}.{self.process.tail()}")

    def listener(self) -> int | None:
        """The process that serves the bot's port, if we may see it."""
        return listener_on(self.port)

    def disconnect(self) -> None:
        if self.session:
            self.session.connection.close()
        self.session = None

    def close(self) -> str:
        """Returns the rest of the bot's output."""
        if not self.lease:
            return self._stop()
        self.lease.recall()
        try:
            return self._stop()
        finally:
            self.lease.release()

    def _stop(self) -> str:
        self.disconnect()
        if self._claim:
            self._claim.close()
        process, self.process = self.process, None
        return process.end() if process else ""

    def _start(self) -> None:
        entry, time_limit = self.program.entry, TimeLimit(Activity(), VACATE_SECONDS)
        while entry.port and (stranger := connect(self.port)):
            stranger.close()
            if time_limit.is_spent():
                raise BotFailure(f"cannot have port {self.port}, where another program listens")
            self.on_wait()
            time.sleep(2 * SLICE_SECONDS)
        if not entry.port:
            self._claim = claim_port()
            self.port = self._claim.getsockname()[1]
        self._prints_key = not entry.key and "key" not in entry.placeholders()
        adapt = partial(with_preload, port=self.port, folder=self.program.folder, note=self.note)
        self.process = BotProcess(
            self.program, self.settings, self.port, adapt if self._is_preloaded else dict
        )
        self.key, self.activity = self.process.key, self.process.activity

    def _shake_hands(self, seconds: float) -> Connection:
        connection = self._connect(seconds)
        try:
            waiting = self._waiting(seconds, "did not finish the WebSocket handshake")
            while not connection.is_open:
                next(waiting)
                connection.exchange(SLICE_SECONDS)
            self._learn_key()
        except BaseException:
            connection.close()
            raise
        return connection

    def _connect(self, seconds: float) -> Connection:
        waiting = self._waiting(seconds, f"timed out: it did not listen on port {self.port}")
        while not (connection := connect(self.port)):
            if ending := self.process and self.process.ending():
                raise BotFailure(ending)
            if not self.process and not self.games:
                raise BotFailure(f"is not listening at {self.program.entry.url}")
            next(waiting)
            time.sleep(RETRY_SECONDS)
        if not self.process:
            self.activity = Activity(root=self.listener())
        return connection

    def _learn_key(self) -> None:
        if self.process and self._prints_key:
            self._prints_key = False
            time_limit = TimeLimit(self.activity, KEY_SECONDS)
            while not self.process.adopt_printed_key() and not time_limit.is_spent():
                self.on_wait()
                time.sleep(RETRY_SECONDS)
            self.key = self.process.key

    def _await_config(self, session: Session) -> None:
        """Wait briefly for `config` from a bot whose process we cannot watch.

        If the bot has threads, its answer to `hello` may come after its pongs.
        """
        if not session.received and not self.activity.includes(self.listener()):
            time_limit = TimeLimit(self.activity, CONFIG_SECONDS)
            while not session.received and not time_limit.is_spent():
                self.on_wait()
                session.hear(SLICE_SECONDS)

    def _waiting(self, seconds: float, complaint: str) -> Iterator[None]:
        """Call `next` on the result in each round of a wait. It raises when the time is up."""
        time_limit = TimeLimit(self.activity, seconds)
        while not time_limit.is_spent():
            self.on_wait()
            yield
        raise BotFailure(f"{complaint} within {seconds:g} s")

    def _round_trip(self, waiting: Iterator[None]) -> None:
        assert self.session
        connection = self.session.connection
        connection.ping()
        while connection.awaits_pong or not connection.is_open:
            next(waiting)
            self.session.hear(SLICE_SECONDS)

    def _await_sleep(self, waiting: Iterator[None]) -> None:
        nap = FIRST_NAP
        let_others_run()  # it may share our core, and need only a moment after its pong
        while not self.activity.is_asleep():
            try:
                next(waiting)
            except BotFailure as failure:
                raise Restless(*failure.args) from None
            time.sleep(nap)
            nap = min(1.5 * nap, LONGEST_NAP)
