"""Our WebSocket frames, against those of the `websockets` package."""

import random
import socket
from contextlib import suppress

import pytest
from websockets.frames import Frame, Opcode
from websockets.protocol import Protocol, Side

from core_ext.websocket import BotFailure, Channel, Closed

SIZES = [0, 1, 7, 8, 125, 126, 127, 65535, 65536, 70_000]


class Listener(Channel):
    """The handshake is over, and `far` is the server's end."""

    def __init__(self, near, far):
        super().__init__(near.fileno())
        self.far, self.is_open, self.controls = far, True, []

    def obey(self, kind, payload):
        self.controls.append((kind, payload))

    def hear(self, data):
        self.far.sendall(data)
        return self.exchange(5)


@pytest.fixture
def channel():
    near, far = socket.socketpair()
    with near, far:
        near.setblocking(False)
        yield Listener(near, far)


def theirs(kind, payload=b"", is_final=True, mask=False):
    return Frame(Opcode(kind), payload, is_final).serialize(mask=mask)


def test_a_server_reads_what_we_write_however_late(channel):
    chance = random.Random(1)
    messages = [[chance.randbytes(size)] for size in SIZES]
    messages += [[chance.randbytes(size) for size in chance.sample(SIZES, 5)] for _ in range(20)]
    server = Protocol(Side.SERVER, max_size=None)
    channel.far.setblocking(False)
    for pieces in messages:
        channel.send(pieces)
        with suppress(BlockingIOError):
            server.receive_data(channel.far.recv(30_000))
    assert channel.backlog > 100_000
    with suppress(BlockingIOError):
        while True:
            channel.flush()
            server.receive_data(channel.far.recv(1 << 20))
    found = []
    for frame in server.events_received():
        found += [b""] * (frame.opcode == Opcode.TEXT)
        found[-1] += frame.data
    assert (found, channel.backlog) == (list(map(b"".join, messages)), 0)


@pytest.mark.parametrize("seed", range(5))
def test_messages_are_put_together_however_they_are_cut(channel, seed):
    chance, stream, expected, pings = random.Random(seed), b"", [], 0
    for _ in range(20):
        kind = chance.choice([Opcode.TEXT, Opcode.BINARY])
        parts = [chance.randbytes(size) for size in chance.sample(SIZES, chance.randint(1, 3))]
        for number, part in enumerate(parts, 1):
            if chance.random() < 0.3:
                stream += theirs(Opcode.PING, b"between")
                pings += 1
            stream += theirs(kind * (number == 1), part, number == len(parts))
        expected.append(b"".join(parts) if kind == Opcode.TEXT else None)
    found, at = [], 0
    while at < len(stream):
        size = chance.choice([1, 1, 3, 200, 9000])
        found += channel.hear(stream[at : (at := at + size)])
    assert found == expected
    assert channel.controls == [(Opcode.PING, b"between")] * pings


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (theirs(Opcode.TEXT, b"masked", mask=True), "masked"),
        (b"\xc1\x00", "reserved"),
        (b"\x83\x00", "reserved"),
        (b"\x09\x00", "control frame"),
        (theirs(Opcode.CONT), "out of order"),
        (theirs(Opcode.TEXT, is_final=False) + theirs(Opcode.TEXT), "out of order"),
        (b"\x81\x7f" + bytes([255] * 8), "more than 16 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_frame_is_named(channel, data, cause):
    with pytest.raises(BotFailure, match=cause):
        channel.hear(data)


def test_a_closed_socket_is_reported_by_the_next_exchange(channel):
    assert channel.exchange(0) == []
    channel.far.close()
    channel.send([b"too late"])
    with pytest.raises(Closed):
        channel.exchange(5)
