"""Our WebSocket frames, against those of the `websockets` package."""

import random

import pytest
from websockets.frames import Frame, Opcode
from websockets.protocol import Protocol, Side

from orchestrator.tinyhold.wire import BotFailure
from orchestrator.tinyhold.wire.host import frames

SIZES = [0, 1, 125, 126, 127, 65535, 65536, 70_000]


def theirs(kind, payload=b"", is_final=True):
    return Frame(Opcode(kind), payload, is_final).serialize(mask=False)


def test_a_server_reads_what_we_write():
    server, payloads = Protocol(Side.SERVER), [random.Random(n).randbytes(n) for n in SIZES]
    server.receive_data(b"".join(frames.frame(frames.BINARY, payload) for payload in payloads))
    assert [event.data for event in server.events_received()] == payloads


@pytest.mark.parametrize("seed", range(5))
def test_messages_are_put_together_however_they_are_cut(seed):
    chance, stream, expected = random.Random(seed), b"", []
    for _ in range(20):
        kind = chance.choice([frames.TEXT, frames.BINARY])
        parts = [chance.randbytes(size) for size in chance.sample(SIZES, chance.randint(1, 3))]
        for number, part in enumerate(parts, 1):
            if chance.random() < 0.3:
                stream += theirs(frames.PING, b"between")
                expected.append((frames.PING, b"between"))
            stream += theirs(kind * (number == 1), part, number == len(parts))
        expected.append((kind, b"".join(parts)))
    reader, found, at = frames.Reader(), [], 0
    while at < len(stream):
        size = chance.choice([1, 1, 3, 200, 9000])
        found += reader.read(stream[at : (at := at + size)])
    assert found == expected


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (frames.frame(frames.TEXT, b"masked"), "masked"),
        (b"\xc1\x00", "reserved"),
        (b"\x83\x00", "reserved"),
        (b"\x09\x00", "control frame"),
        (theirs(frames.CONTINUATION), "out of order"),
        (theirs(frames.TEXT, is_final=False) + theirs(frames.TEXT), "out of order"),
        (b"\x81\x7f" + bytes([255] * 8), "more than 16 MB"),
    ],
)
def test_a_broken_frame_is_named(data, cause):
    with pytest.raises(BotFailure, match=cause):
        frames.Reader().read(data)
