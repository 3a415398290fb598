"""A WebSocket client that never blocks, so that one thread can tell exactly what has arrived."""

import socket
import struct
from contextlib import suppress

from websockets.client import ClientProtocol
from websockets.exceptions import ProtocolError
from websockets.frames import Close, CloseCode, Opcode
from websockets.protocol import State
from websockets.typing import Origin
from websockets.uri import parse_uri

from core_ext.websocket import BotFailure, Channel, Closed
from orchestrator.system.ports import acknowledge_at_once
from orchestrator.tinyhold.wire import ORIGIN

OFFER = b"shorten"  # the pong with which Node's preload offers to take shortened messages
# An unmasked final frame of a reserved kind, which only that preload takes (see frames.cjs).
SHORTENED = b"\x83\x7f"


def connect(port: int) -> "Connection | None":
    return Connection(connected, port) if (connected := dial(port)) else None


def dial(port: int) -> socket.socket | None:
    """None if nothing listens there. Node takes `localhost` to mean ::1."""
    for address in ("127.0.0.1", "::1"):
        with suppress(OSError):
            return socket.create_connection((address, port), timeout=1)
    return None


class Connection(Channel):
    def __init__(self, connected: socket.socket, port: int) -> None:
        super().__init__(connected.fileno())
        self._socket = connected
        connected.setblocking(False)
        connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._handshake = ClientProtocol(parse_uri(f"ws://127.0.0.1:{port}"), origin=Origin(ORIGIN))
        self._response = b""
        self._pings = 0
        self.awaits_pong = self.takes_shortened = False
        self._handshake.send_request(self._handshake.connect())
        self.send_raw(b"".join(self._handshake.data_to_send()))

    def send_shortened(self, message: bytes) -> None:
        if self.is_open:
            self.send_raw(SHORTENED + struct.pack("!Q", len(message)) + message)

    def ping(self) -> None:
        if self.is_open:
            self._pings += 1
            self.awaits_pong = True
            self.send_frame(Opcode.PING, b"%d" % self._pings)

    def close(self) -> None:
        self._say_goodbye(Close(CloseCode.GOING_AWAY, "").serialize())
        self.descriptor, self.failure = -1, self.failure or Closed("closed the connection")
        self._socket.close()

    def shake_hands(self, data: bytes) -> bytes:
        handshake = self._handshake
        self._response += data
        head, gap, rest = self._response.partition(b"\r\n\r\n")
        is_accepted = head.split(b" ")[1:2] == [b"101"]
        handshake.receive_data(data.removesuffix(rest) if gap and is_accepted else data)
        if handshake.handshake_exc:
            raise BotFailure(f"refused the WebSocket handshake: {handshake.handshake_exc}")
        self.is_open = handshake.state is State.OPEN
        return rest if self.is_open else b""

    def obey(self, kind: int, payload: bytes) -> None:
        if kind == Opcode.PONG:
            self.awaits_pong &= payload != b"%d" % self._pings
            self.takes_shortened |= payload == OFFER
        elif kind == Opcode.PING:
            self.send_frame(Opcode.PONG, payload)
            self.flush()
        else:
            try:
                self.failure = Closed(f"closed the connection with code {Close.parse(payload)}")
            except (ProtocolError, UnicodeDecodeError) as error:
                self.failure = BotFailure(f"broke the WebSocket protocol: {error}")
            self._say_goodbye(payload)

    def acknowledge(self) -> None:
        acknowledge_at_once(self._socket)

    def _say_goodbye(self, payload: bytes) -> None:
        self.send_frame(Opcode.CLOSE, payload)
        self.flush()
        self.is_open = False
