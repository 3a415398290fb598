"""A bot of bots.toml under `serve`: messages pass between it and the game's page as they are."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from threading import Event, Lock, Thread

from websockets.exceptions import ConnectionClosed, InvalidHandshake
from websockets.frames import EXTERNAL_CLOSE_CODES, CloseCode
from websockets.sync.client import ClientConnection, connect
from websockets.typing import Origin

from core_ext.websocket import MAX_READ_BYTES, BotFailure
from orchestrator.errors import ArenaError
from orchestrator.program import Program
from orchestrator.tinyhold.wire import messages as wire
from orchestrator.tinyhold.wire.host.connection import dial
from orchestrator.tinyhold.wire.host.link import Link
from orchestrator.tinyhold.wire.serve.page import Page

OUTPUT_SECONDS = 0.2  # between two looks at what the bot has printed
CLOSE_SECONDS = 1.0
EXIT_SECONDS = 5.0  # for a bot that has stopped listening to finish exiting


@contextmanager
def relayed(
    program: Program, settings: Mapping[str, float], report: Callable[[str], None]
) -> Iterator["RelayedBot"]:
    """Starts the bot, or raises ArenaError. What the bot prints is reported."""
    with closing(RelayedBot(Link(program, settings), report)) as bot:
        bot.wake()
        Thread(target=bot.echo_output, daemon=True).start()
        yield bot


class RelayedBot:
    def __init__(self, link: Link, report: Callable[[str], None]) -> None:
        self.link, self._report = link, report
        self._lock, self._closed = Lock(), Event()

    def wake(self, exit_seconds: float = 0) -> None:
        """Start the bot, unless it is still running after that long."""
        link = self.link
        with self._lock:
            if self._closed.is_set():
                raise ArenaError("The bot has been stopped.")
            if link.process and (ending := link.process.ending(exit_seconds)):
                self._show(link.close())
                self._report(f"The bot {ending}, and is started again.")
            try:
                if not link.process:
                    link.start()
            except BotFailure as failure:
                explanation = link.explain(failure)
                link.close()
                raise ArenaError(explanation) from None

    @contextmanager
    def converse(self, page: Page) -> Iterator[Callable[[wire.Message], None]]:
        self.wake()
        if not (connected := dial(self.link.port)):
            self.wake(EXIT_SECONDS)
        if not (connected := connected or dial(self.link.port)):
            raise ArenaError(f"The bot is not listening on port {self.link.port}.")
        connected.settimeout(None)
        assert page.socket.request
        with ExitStack() as exits:
            try:
                connecting = connect(
                    f"ws://127.0.0.1:{self.link.port}",
                    sock=connected,
                    origin=Origin(page.socket.request.headers["Origin"]),
                    proxy=None,
                    compression=None,
                    max_size=MAX_READ_BYTES,
                    ping_interval=None,
                    close_timeout=CLOSE_SECONDS,
                )
                socket = exits.enter_context(connecting)
            except (OSError, InvalidHandshake, ConnectionClosed) as error:
                raise ArenaError(f"The bot refused the WebSocket handshake: {error}") from None
            yield exits.enter_context(closing(Relay(page, socket, self.link.key))).hear

    def echo_output(self) -> None:
        while not self._closed.wait(OUTPUT_SECONDS):
            with self._lock:
                if self.link.process:
                    self._show(self.link.process.take_output())

    def close(self) -> None:
        self._closed.set()
        with self._lock:
            self._show(self.link.close())

    def _show(self, output: str) -> None:
        # The bot's own link to the game would lead past the server.
        if lines := [line for line in output.splitlines() if "botklic=" not in line]:
            self._report("\n".join(lines))


class Relay:
    """One connection with the bot, for one with the page. When either closes, so does the other."""

    def __init__(self, page: Page, socket: ClientConnection, key: str) -> None:
        self._page, self._socket, self._is_closing = page, socket, False
        # The keys differ only if the bot insists on one of its own.
        greeting = page.greeting.data.replace(page.greeting.key.encode(), key.encode())
        page.keys.add(key)
        self._thread = Thread(target=self._pass_answers, daemon=True)
        self._thread.start()
        self.hear(wire.Message(greeting, wire.Envelope("hello"), True))

    def hear(self, message: wire.Message) -> None:
        with suppress(ConnectionClosed):
            self._socket.send(message.data, text=message.is_text)

    def close(self) -> None:
        self._is_closing = True
        self._socket.close(CloseCode.GOING_AWAY)
        self._thread.join(CLOSE_SECONDS)

    def _pass_answers(self) -> None:
        with suppress(ConnectionClosed):
            for answer in self._socket:
                with suppress(ConnectionClosed):
                    data = answer.encode() if isinstance(answer, str) else answer
                    self._page.send(data, isinstance(answer, str))
        if not self._is_closing:
            code = self._socket.close_code or CloseCode.ABNORMAL_CLOSURE
            self._page.report(f"The bot closed the connection with code {code}.")
            self._page.socket.close(code if code in EXTERNAL_CLOSE_CODES else CloseCode.GOING_AWAY)
