"""The connection with the game's page, and what `serve` does with it whichever bot plays."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import ServerConnection

from orchestrator.tinyhold.wire import messages as wire
from orchestrator.tinyhold.wire.captures import Captures
from orchestrator.tinyhold.wire.lenient import read

Tap = Callable[[bool, bytes], None]  # records a message; the flag says that the game sent it


class Greeting(NamedTuple):
    data: bytes
    hello: wire.Hello
    key: str


class Page:
    def __init__(
        self,
        socket: ServerConnection,
        greeting: Greeting,
        captures: Captures,
        tap: Tap | None,
        report: Callable[[str], None],
    ) -> None:
        self.socket, self.greeting, self.hello = socket, greeting, greeting.hello
        self.report, self._captures, self._tap = report, captures, tap
        self.keys = {greeting.key}  # these never reach the recorder
        self._playing: tuple[str, int] | None = None  # the game's id, and our team
        self._told: set[str] = set()
        self._record(greeting.data, is_from_game=True)

    def send(self, data: bytes, text: bool = True) -> None:
        self._record(data, is_from_game=False)
        self.socket.send(data, text=text)

    def listen(self, hear: Callable[[wire.Message], None]) -> None:
        """Hand every message to `hear`, until the connection closes."""
        for received in self.socket:
            is_text = isinstance(received, str)
            data = received.encode() if isinstance(received, str) else received
            self._record(data, is_from_game=True)
            envelope = wire.Envelope("")
            with self.passing_over("a message"):
                envelope = read(data, wire.Envelope)
            with self.passing_over(f"a `{envelope.type}`"):
                self._note(envelope.type, data)
            hear(wire.Message(data, envelope, is_text))

    @contextmanager
    def passing_over(self, what: str) -> Iterator[None]:
        """No fault in one message is worth losing a game for."""
        try:
            yield
        except ConnectionClosed:
            raise
        except Exception as error:
            self.tell_once(what, f"Passed over {what} that cannot be used: {error}")

    def tell_once(self, topic: str, text: str) -> None:
        """Report each topic only once in a game."""
        if topic not in self._told:
            self._told.add(topic)
            self.report(text)

    def _record(self, data: bytes, is_from_game: bool) -> None:
        if self._tap:
            for key in self.keys:
                data = data.replace(key.encode(), b"[key]")
            self._tap(is_from_game, data)

    def _note(self, kind: str, data: bytes) -> None:
        if kind == "gameStarted":
            self._told.clear()
            started = read(data, wire.GameStarted)
            self._playing = started.game_id, started.you.team
            self.report(f"Game {started.game_id}: {started.map_id}, slot {started.you.slot}.")
            self._captures.save(self.hello, started)
        elif kind == "gameEnded" and self._playing:
            (game_id, team), self._playing = self._playing, None
            ended = read(data, wire.GameEnded)
            verdict = "won" if ended.winner_team == team else "lost"
            verdict = verdict if ended.result == "decided" else ended.result
            self.report(f"Game {game_id}: {verdict} at tick {ended.tick:,}.")
        elif kind in ("warning", "error"):
            self._mention(read(data, wire.Notice))
        elif kind == "commandResult":
            for notice in read(data, wire.CommandResult).errors:
                self._mention(notice)

    def _mention(self, notice: wire.Notice) -> None:
        self.tell_once(notice.code, f"The game says {notice.code}: {notice.message}")
