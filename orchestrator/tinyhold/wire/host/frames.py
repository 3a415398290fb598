"""WebSocket frames (RFC 6455) for a client. A turn has too little time for a general library."""

import os
import struct

from websockets.frames import apply_mask  # type: ignore[attr-defined]

from orchestrator.tinyhold.wire import BotFailure

CONTINUATION, TEXT, BINARY, CLOSE, PING, PONG = 0, 1, 2, 8, 9, 10
SHORTENED = 3  # a reserved kind, which only Node's preload takes (see frames.cjs)
FINAL = MASKED = 0x80
MAX_CONTROL_BYTES = 125
MAX_READ_BYTES = 16 << 20  # an oversized message gets `too-large`; beyond this, the bot forfeits
_MASK = os.urandom(4)  # one will do, since no proxy lies between us and a bot


def frame(kind: int, payload: bytes, is_final: bool = True) -> bytes:
    first, size = kind | FINAL * is_final, len(payload)
    if kind == SHORTENED:
        return struct.pack("!BBQ", first, 127, size) + payload
    if size < 126:
        header = struct.pack("!BB4s", first, MASKED | size, _MASK)
    elif size < 1 << 16:
        header = struct.pack("!BBH4s", first, MASKED | 126, size, _MASK)
    else:
        header = struct.pack("!BBQ4s", first, MASKED | 127, size, _MASK)
    return header + apply_mask(payload, _MASK)


class Reader:
    """Cuts what a server sends into whole messages and control frames."""

    def __init__(self) -> None:
        self._data = bytearray()
        self._fragments = bytearray()
        self._kind = CONTINUATION  # of the message that has begun, if any

    def read(self, received: bytes) -> list[tuple[int, bytes]]:
        """The kind and payload of each that is now complete."""
        data, complete = self._data, []
        data += received
        while len(data) > 1:
            first, size = data[0], data[1]
            if size & MASKED:
                raise _broken("it masked a frame")
            start = 2 if size < 126 else 4 if size == 126 else 10
            if len(data) < start:
                break
            if start > 2:
                size = int.from_bytes(data[2:start])
            if size + len(self._fragments) > MAX_READ_BYTES:
                raise BotFailure(f"sent a message of more than {MAX_READ_BYTES >> 20} MB")
            if len(data) < start + size:
                break
            payload, kind = bytes(data[start : start + size]), first & ~FINAL
            del data[: start + size]
            if first == FINAL | TEXT and not self._kind:
                complete.append((TEXT, payload))
            elif kind in (CLOSE, PING, PONG):
                if not first & FINAL or size > MAX_CONTROL_BYTES:
                    raise _broken("a control frame was fragmented or too long")
                complete.append((kind, payload))
            else:
                self._add_fragment(kind, payload)
                if first & FINAL:
                    complete.append((self._kind, bytes(self._fragments)))
                    self._kind, self._fragments = CONTINUATION, bytearray()
        return complete

    def _add_fragment(self, kind: int, payload: bytes) -> None:
        if kind not in (CONTINUATION, TEXT, BINARY):
            raise _broken("a frame had a reserved bit or opcode")
        if bool(kind) == bool(self._kind):
            raise _broken("its fragments were out of order")
        self._kind |= kind
        self._fragments += payload


def _broken(how: str) -> BotFailure:
    return BotFailure(f"broke the WebSocket protocol: {how}")
