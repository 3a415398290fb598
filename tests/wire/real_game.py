"""Plays the part of the real game's page."""

import json
import time

from websockets.sync.client import connect

from orchestrator.tinyhold import Match, load_rules
from orchestrator.tinyhold.wire.host.broadcast import Broadcast
from tests.wire.support import KEY


def real_messages():
    """As the real game would send them: no extensions, and no rules of the arena's."""
    match = Match("random-open-48", 1)
    rules = {key: value for key, value in load_rules().items() if key != "arena"}
    hello = {"type": "hello", "seq": 1, "protocol": 1, "key": KEY, "rulesHash": "../../x"}
    started = Broadcast(match.engine, 0, "g1", "random-open-48").started(2)
    return match, json.dumps(hello | {"rules": rules}), b"".join(started).decode()


def turn_of(match):
    return json.dumps({"type": "turn", "gameId": "g1", "snapshot": match.step(4).snapshot()})


def as_game(port, origin="https://tinyhold.cz"):
    return connect(f"ws://127.0.0.1:{port}", origin=origin, proxy=None)


def wait_for(condition):
    ends = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < ends
        time.sleep(0.01)
