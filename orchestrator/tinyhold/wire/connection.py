"""A WebSocket client that never blocks, so that one thread can tell exactly what has arrived."""

import select
import socket
import struct
from collections import deque
from contextlib import suppress
from itertools import islice

from websockets.client import ClientProtocol
from websockets.exceptions import PayloadTooBig
from websockets.frames import Frame, Opcode
from websockets.protocol import State
from websockets.typing import Origin
from websockets.uri import parse_uri

from orchestrator.system.ports import acknowledge_at_once
from orchestrator.tinyhold.wire import ORIGIN, BotFailure

MAX_READ_BYTES = 16 << 20  # an oversized message gets `too-large`; beyond this, the bot forfeits
# From 128 kB up, malloc maps fresh pages for each copy, which doubles the cost.
FRAGMENT_BYTES = 1 << 16
MAX_PIECES = 1000  # in one system call
READ_BYTES = 1 << 16
# Node's preload sends this pong, and then takes frames of a reserved kind (see frames.cjs).
OFFER, SHORTENED = b"shorten", 3


class Closed(BotFailure):
    """The connection was closed. The real game reconnects after that, and so does the arena."""


def connect(port: int) -> "Connection | None":
    """None if nothing listens there. Node takes `localhost` to mean ::1."""
    for address in ("127.0.0.1", "::1"):
        with suppress(OSError):
            return Connection(socket.create_connection((address, port), timeout=1), port)
    return None


class Connection:
    def __init__(self, connected: socket.socket, port: int) -> None:
        self._socket = connected
        connected.setblocking(False)
        connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._poller = select.poll()
        self._poller.register(connected)
        self._protocol = ClientProtocol(
            parse_uri(f"ws://127.0.0.1:{port}"), origin=Origin(ORIGIN), max_size=MAX_READ_BYTES
        )
        self._outgoing: deque[bytes | memoryview] = deque()
        self._fragments = bytearray()
        self._is_text = True
        self._pings = 0
        self.backlog = 0  # bytes that the bot has not taken yet
        self.awaits_pong = False
        self.takes_shortened = False
        self._protocol.send_request(self._protocol.connect())
        self._queue(self._protocol.data_to_send())

    @property
    def is_open(self) -> bool:
        return self._protocol.state is State.OPEN

    def send(self, pieces: list[bytes]) -> None:
        """Send one text message. A large one is fragmented, so that masking fits the CPU cache."""
        if not self.is_open:
            return  # the next `exchange` reports why
        first = size = 0
        for end, piece in enumerate(pieces, 1):
            size += len(piece)
            if size >= FRAGMENT_BYTES or end == len(pieces):
                write = self._protocol.send_continuation if first else self._protocol.send_text
                write(b"".join(pieces[first:end]), end == len(pieces))
                self._queue(self._protocol.data_to_send())
                first, size = end, 0

    def send_shortened(self, message: bytes) -> None:
        if self.is_open:
            self._queue([struct.pack("!BBQ", 0x80 | SHORTENED, 127, len(message)) + message])

    def ping(self) -> None:
        if self.is_open:
            self._pings += 1
            self.awaits_pong = True
            self._protocol.send_ping(b"%d" % self._pings)
            self._queue(self._protocol.data_to_send())

    def exchange(self, seconds: float) -> list[bytes | None]:
        """Wait for the socket at most that long. Returns messages, with None for binary ones."""
        self._check()
        self._poller.modify(self._socket, select.POLLIN | (select.POLLOUT if self.backlog else 0))
        if not self._poller.poll(seconds * 1000):
            return []
        self._flush()
        try:
            data = self._socket.recv(READ_BYTES)
        except BlockingIOError:
            return []
        except OSError:
            data = b""
        if not data:
            raise Closed("closed the connection")
        acknowledge_at_once(self._socket)
        self._protocol.receive_data(data)
        frames = [event for event in self._protocol.events_received() if isinstance(event, Frame)]
        self._queue(self._protocol.data_to_send())
        return [message for frame in frames for message in self._assemble(frame)]

    def close(self) -> None:
        if self.is_open:
            self._protocol.send_close(1001)
            self._queue(self._protocol.data_to_send())
        self._socket.close()

    def _check(self) -> None:
        protocol = self._protocol
        if protocol.handshake_exc:
            raise BotFailure(f"refused the WebSocket handshake: {protocol.handshake_exc}")
        if isinstance(protocol.parser_exc, PayloadTooBig):
            raise BotFailure(f"sent a message of more than {MAX_READ_BYTES >> 20} MB")
        if protocol.parser_exc:
            raise BotFailure(f"broke the WebSocket protocol: {protocol.parser_exc}")
        if protocol.close_rcvd:
            raise Closed(f"closed the connection with code {protocol.close_rcvd}")

    def _assemble(self, frame: Frame) -> list[bytes | None]:
        if frame.opcode is Opcode.PONG and frame.data == b"%d" % self._pings:
            self.awaits_pong = False
        self.takes_shortened |= frame.opcode is Opcode.PONG and frame.data == OFFER
        if frame.opcode not in (Opcode.TEXT, Opcode.BINARY, Opcode.CONT):
            return []
        if frame.opcode is not Opcode.CONT:
            self._is_text = frame.opcode is Opcode.TEXT
            self._fragments.clear()
        self._fragments += frame.data
        return [bytes(self._fragments) if self._is_text else None] if frame.fin else []

    def _queue(self, pieces: list[bytes]) -> None:
        self._outgoing.extend(pieces)
        self.backlog += sum(map(len, pieces))
        self._flush()

    def _flush(self) -> None:
        outgoing = self._outgoing
        with suppress(OSError):  # the buffer is full, or the next read reports a disconnection
            while self.backlog:
                sent = self._socket.sendmsg(islice(outgoing, MAX_PIECES))
                self.backlog -= sent
                while self.backlog and sent >= len(outgoing[0]):
                    sent -= len(outgoing.popleft())
                if self.backlog:
                    outgoing[0] = memoryview(outgoing[0])[sent:]
            outgoing.clear()
