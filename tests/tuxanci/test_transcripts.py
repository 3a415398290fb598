"""Recordings of the original server, played to ours."""

import re
from collections import defaultdict

import pytest

from core_ext.tuxanci import staging
from core_ext.tuxanci.engine import Engine
from orchestrator.tuxanci import MINE, Bot
from orchestrator.tuxanci.arenas import field_of
from orchestrator.tuxanci.net import lines
from orchestrator.tuxanci.net.client import Client
from orchestrator.tuxanci.net.server import Server
from tests.tuxanci.support import Network

FILES = {"FAGN": "for_a_good_night", "NW": "night_workshift", "IACO8B": "in_a_captivity_of_8-bit"}
RUNS = [("1", 0), ("2", 0), ("3", 0), *(("4", run) for run in range(7))]
ID_PLACES = {"init": (1, 6), "additem": (1, 7, 8), "del": (1, 2), "shot": (1, 8), "module": (2,)}
ID_PLACES |= dict.fromkeys(("newtux", "event", "kill"), (1,))


@pytest.fixture
def recording(shared_data, request):
    """The arena's name and field, and the datagrams as (peer, is it sent, seconds, bytes)."""
    number, run = request.param
    [path] = (shared_data / "tuxanci" / "transcripts").glob(f"{number}-*")
    text = path.read_text().partition("# TCP")[0].split("# new server")[run]
    found = re.findall(r"^(\w)([<>]) +(\d+) (.*)$", text, re.MULTILINE)
    arena = re.search(r"init \S+ \S+ \S+ \S+ (\w+)", text)[1]
    field = field_of((shared_data / "tuxanci" / "arenas" / f"{FILES[arena]}.map").read_bytes())
    rows = [
        (p, way == ">", int(ms) / 1000, d.replace("\\n", "\n").encode()) for p, way, ms, d in found
    ]
    return number, arena, field, rows


def without_chance(datagrams):
    """Ids, the kinds and places of new items, and where a tux comes back are random."""
    masked, after_item = [], False
    for data in datagrams:
        words = data.decode().replace("0.2.99", lines.VERSION).removesuffix("\n").split(" ")
        places = ID_PLACES.get(words[0], ())
        is_pickup = words[0] == "additem" and not MINE <= int(words[2]) <= MINE + 2
        places += (2, 3, 4, 6) if is_pickup else (2, 3) * (after_item and words[0] == "newtux")
        masked.append(" ".join("_" if at in places else word for at, word in enumerate(words)))
        after_item = is_pickup
    return masked


@pytest.mark.parametrize("recording", RUNS, indirect=True, ids=str)
def test_our_server_says_what_the_original_said(recording):
    number, arena, field, rows = recording
    told = [lines.parse_server_line(data) for _, sent, _, data in rows if not sent]
    first_states = {
        line.text: line.numbers for line in told[::-1] if line and line.command == "newtux"
    }
    starts = [first_states[name] for name in sorted(first_states)]

    class Staged(Server):
        def free_slot(self, door):
            if (slot := super().free_slot(door)) is not None:
                self.engine.leave(slot)
                self.engine.take_news()
                staging.newtux(self.engine, starts[slot])
                for peer in self.players.values():
                    name = sorted(first_states)[slot]
                    peer.send(lines.Line("newtux", starts[slot], name).encode())
            return slot

    # With this seed, chance picks the teleport that it picked in the recording.
    engine = Engine(field, 1, items=2 * (number == "1"), max_items=20)
    options = {"name": "test", "max_players": 2 if number == "3" else 32}
    network = Network(engine, arena_name=arena, server=Staged, **options)
    expected, checks = defaultdict(list), defaultdict(int)

    def to_check(peer):
        ours = dict.fromkeys(data for to, data in network.sent if to == peer)
        return [data for data in ours if data.startswith((b"init", b"additem", b"del"))]

    for peer, sent, seconds, data in rows:
        # The original's ticks come a few milliseconds after the multiples of 50.
        while network.now + 0.05 <= seconds + (-0.008 if sent else 0.01):
            network.run(1)
        if not sent:
            expected[peer].append(data)
        elif data.startswith(b"check"):
            while len(ours := to_check(peer)) <= checks[peer] and network.now < seconds + 0.1:
                network.run(1)
            network.say(peer, b"check " + ours[checks[peer]].split()[-1])
            checks[peer] += 1
        else:
            network.say(peer, data)
    if number == "3":
        network.server.close()
    for peer, theirs in expected.items():
        ours, theirs = (
            without_chance(d for to, d in network.sent if to == peer),
            without_chance(theirs),
        )
        if number == "3":  # resends drift against the seconds; C is gone before its `end`
            ours, theirs = sorted(ours[:2] if peer == "C" else ours), sorted(theirs)
        elif starts[0][7] == 4:  # the recording leaves out most of the laser's shots
            assert len(ours) >= len(theirs)
            ours, theirs = sorted(set(ours)), sorted(set(theirs))
        assert sorted(ours, key="ping".__eq__) == sorted(theirs, key="ping".__eq__)


@pytest.mark.parametrize("recording", RUNS, indirect=True, ids=str)
def test_our_client_reads_every_line_and_checks_as_the_original(recording):
    _, _, field, rows = recording
    said = []
    client = Client(field, Bot(), "Alice", said.append)
    for peer, sent, _, data in rows:
        if sent or data.startswith((b"echo", b"---", b"Alice")):
            continue
        if data.startswith(b"name:"):
            assert lines.parse_status(data)["arena"] == "FAGN"
            continue
        assert lines.parse_server_line(data).encode() == data
        if peer == "A":
            client.receive(data)
    assert said == [d for peer, sent, _, d in rows if (peer, sent, d[:5]) == ("A", True, b"check")]
    assert client.view is not None
