"""The Bot API server of `serve`. It lets in the game's page, and hands it to a bot."""

import re
import secrets
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import Server, ServerConnection, serve

from orchestrator.errors import ArenaError
from orchestrator.tinyhold.wire import MAX_GAME_MESSAGE_BYTES, ORIGIN
from orchestrator.tinyhold.wire import messages as wire
from orchestrator.tinyhold.wire.captures import Captures
from orchestrator.tinyhold.wire.lenient import read
from orchestrator.tinyhold.wire.serve.page import Greeting, Page, Tap

ORIGINS = re.compile(rf"{re.escape(ORIGIN)}|http://(localhost|127\.0\.0\.1)(:[0-9]+)?")
HELLO_SECONDS = 10.0


class ServedBot(Protocol):
    def converse(self, page: Page) -> AbstractContextManager[Callable[[wire.Message], None]]:
        """Gives what hears the messages after `hello`. Raises ArenaError if the bot cannot play."""


@dataclass
class BotServer:
    bot: ServedBot
    key: str
    captures: Path
    report: Callable[[str], None]
    record: Callable[[], AbstractContextManager[Tap | None]] = nullcontext  # for each connection

    def listen(self, port: int) -> Server:
        try:
            return serve(
                self._converse,
                "127.0.0.1",
                port,
                origins=[ORIGINS],
                compression=None,
                max_size=MAX_GAME_MESSAGE_BYTES,
                ping_interval=None,
            )
        except OSError as error:
            raise ArenaError(f"Cannot listen on port {port}: {error.strerror}.") from None

    def _converse(self, socket: ServerConnection) -> None:
        with suppress(ConnectionClosed, TimeoutError):
            if not (greeting := self._admit(socket)):
                return
            self.report("The game has connected.")
            try:
                with self.record() as tap:
                    captures = Captures(self.captures, self.report)
                    page = Page(socket, greeting, captures, tap, self.report)
                    with self.bot.converse(page) as hear:
                        page.listen(hear)
            except ArenaError as error:
                self.report(str(error))
                socket.close(1011, "the bot cannot play")
            finally:
                self.report("The game has disconnected.")

    def _admit(self, socket: ServerConnection) -> Greeting | None:
        data = socket.recv(HELLO_SECONDS, decode=False)
        try:
            envelope = read(data, wire.Envelope)
            is_key = secrets.compare_digest(ascii(envelope.key), ascii(self.key))
            if envelope.type == "hello" and is_key:
                if (hello := read(data, wire.Hello)).protocol != 1:
                    raise ValueError(f"it speaks protocol {hello.protocol}, not 1")
                return Greeting(data, hello, self.key)
            self.report("Refused a connection with a wrong key.")
            socket.close(1008, "wrong key")
        except (ValueError, RecursionError) as error:
            self.report(f"Cannot follow the game: {error}")
            socket.close(1007, "unusable message")
        return None
