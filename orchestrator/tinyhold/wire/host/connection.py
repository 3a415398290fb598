"""A WebSocket client that never blocks, so that one thread can tell exactly what has arrived."""

import select
import socket
from collections import deque
from contextlib import suppress
from itertools import islice

from websockets.client import ClientProtocol
from websockets.exceptions import ProtocolError
from websockets.frames import Close, CloseCode
from websockets.protocol import State
from websockets.typing import Origin
from websockets.uri import parse_uri

from orchestrator.system.ports import acknowledge_at_once
from orchestrator.tinyhold.wire import ORIGIN, BotFailure
from orchestrator.tinyhold.wire.host import frames
from orchestrator.tinyhold.wire.host.frames import frame

# From 128 kB up, malloc maps fresh pages for each copy, which doubles the cost.
FRAGMENT_BYTES = 1 << 16
MAX_PIECES = 1000  # in one system call
READ_BYTES = 1 << 16
OFFER = b"shorten"  # the pong with which Node's preload offers to take shortened messages


class Closed(BotFailure):
    """The connection was closed. The real game reconnects after that, and so does the arena."""


def connect(port: int) -> "Connection | None":
    return Connection(connected, port) if (connected := dial(port)) else None


def dial(port: int) -> socket.socket | None:
    """None if nothing listens there. Node takes `localhost` to mean ::1."""
    for address in ("127.0.0.1", "::1"):
        with suppress(OSError):
            return socket.create_connection((address, port), timeout=1)
    return None


class Connection:
    def __init__(self, connected: socket.socket, port: int) -> None:
        self._socket = connected
        connected.setblocking(False)
        connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._poller = select.poll()
        self._handshake: ClientProtocol | None = ClientProtocol(
            parse_uri(f"ws://127.0.0.1:{port}"), origin=Origin(ORIGIN)
        )
        self._response = b""
        self._reader = frames.Reader()
        self._outgoing: deque[bytes | memoryview] = deque()
        self._failure: BotFailure | None = None  # for the next `exchange` to raise
        self._pings = 0
        self._owes_acknowledgement = False
        self.backlog = 0  # bytes that the bot has not taken yet
        self.is_open = self.awaits_pong = self.takes_shortened = False
        self._handshake.send_request(self._handshake.connect())
        self._queue(b"".join(self._handshake.data_to_send()))

    def send(self, pieces: list[bytes]) -> None:
        """Send one text message. A large one is fragmented, so that masking fits the CPU cache."""
        if sum(map(len, pieces)) < FRAGMENT_BYTES:
            return self._send_frame(frames.TEXT, b"".join(pieces))
        first = size = 0
        for end, piece in enumerate(pieces, 1):
            size += len(piece)
            if size >= FRAGMENT_BYTES or end == len(pieces):
                kind = frames.CONTINUATION if first else frames.TEXT
                self._send_frame(kind, b"".join(pieces[first:end]), end == len(pieces))
                first, size = end, 0

    def send_shortened(self, message: bytes) -> None:
        """It leaves with the next ping or `exchange`, so that the bot wakes only once."""
        if self.is_open:
            self._queue(frame(frames.SHORTENED, message))

    def ping(self) -> None:
        if self.is_open:
            self._pings += 1
            self.awaits_pong = True
            self._send_frame(frames.PING, b"%d" % self._pings)

    def exchange(self, seconds: float) -> list[bytes | None]:
        """Wait for the socket at most that long. Returns messages, with None for binary ones."""
        if self._failure:
            raise self._failure
        if self.backlog:
            self._flush()
        if self._owes_acknowledgement:
            acknowledge_at_once(self._socket)
            self._owes_acknowledgement = False
        self._poller.register(self._socket, select.POLLIN | (select.POLLOUT if self.backlog else 0))
        if not self._poller.poll(seconds * 1000):
            return []
        if self.backlog:
            self._flush()
        try:
            data = self._socket.recv(READ_BYTES)
        except BlockingIOError:
            return []
        except OSError:
            data = b""
        if not data:
            raise Closed("closed the connection")
        self._owes_acknowledgement = True
        if self._handshake:
            data = self._shake_hands(self._handshake, data)
        messages: list[bytes | None] = []
        for kind, payload in self._reader.read(data):
            if kind <= frames.BINARY:
                messages.append(payload if kind == frames.TEXT else None)
            else:
                self._obey(kind, payload)
            if self._failure:
                break
        return messages

    def close(self) -> None:
        self._send_frame(frames.CLOSE, Close(CloseCode.GOING_AWAY, "").serialize())
        self.is_open = False
        self._socket.close()

    def _shake_hands(self, handshake: ClientProtocol, data: bytes) -> bytes:
        """Returns what follows the response, which is frames."""
        self._response += data
        head, gap, rest = self._response.partition(b"\r\n\r\n")
        is_accepted = head.split(b" ")[1:2] == [b"101"]
        handshake.receive_data(data.removesuffix(rest) if gap and is_accepted else data)
        if handshake.handshake_exc:
            raise BotFailure(f"refused the WebSocket handshake: {handshake.handshake_exc}")
        if handshake.state is not State.OPEN:
            return b""
        self._handshake, self.is_open = None, True
        return rest

    def _obey(self, kind: int, payload: bytes) -> None:
        if kind == frames.PONG:
            self.awaits_pong &= payload != b"%d" % self._pings
            self.takes_shortened |= payload == OFFER
        elif kind == frames.PING:
            self._send_frame(frames.PONG, payload)
        else:
            try:
                self._failure = Closed(f"closed the connection with code {Close.parse(payload)}")
            except (ProtocolError, UnicodeDecodeError) as error:
                self._failure = BotFailure(f"broke the WebSocket protocol: {error}")
            self._send_frame(frames.CLOSE, payload)
            self.is_open = False

    def _send_frame(self, kind: int, payload: bytes, is_final: bool = True) -> None:
        if self.is_open:  # otherwise the next `exchange` reports why
            self._queue(frame(kind, payload, is_final))
            self._flush()

    def _queue(self, data: bytes) -> None:
        self._outgoing.append(data)
        self.backlog += len(data)

    def _flush(self) -> None:
        outgoing = self._outgoing
        while self.backlog:
            try:
                sent = self._socket.sendmsg(islice(outgoing, MAX_PIECES))
            except OSError:  # the buffer is full, or the next read reports a disconnection
                return
            self.backlog -= sent
            self._owes_acknowledgement = False  # it went with the data
            if not self.backlog:
                return outgoing.clear()
            while sent >= len(outgoing[0]):
                sent -= len(outgoing.popleft())
            outgoing[0] = memoryview(outgoing[0])[sent:]
