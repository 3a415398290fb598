"""The arena in the part of the real game: whole snapshots, and no word of its own numbers."""

import json
from itertools import count

from orchestrator.tinyhold.recordings.recorder import Recorder
from orchestrator.tinyhold.wire.host.broadcast import Broadcast


def record(folder, messages, bot="mine"):
    """Gives what the recorder reported."""
    reports = []
    with Recorder(folder, bot, reports.append).connection() as tap:
        for message in messages:
            tap(True, message if isinstance(message, bytes) else json.dumps(message).encode())
    return reports


def host(folder, match, ticks, script=None, slot=0, every=4, deltas=False, catalog=None):
    """Record the match as if it were the real game. `script(match)` gives commands by slot."""
    engine, broadcast = match.engine, Broadcast(match.engine, slot, "g1", "a-map")
    catalog = catalog or json.loads(json.dumps(engine.rules.catalog, default=dict))
    catalog.pop("arena")
    recorder, paths = Recorder(folder, "my-secret-bot", lambda text: None), set(folder.glob("*"))
    seq = count(2)
    with recorder.connection() as tap:
        hello = {"protocol": 1, "key": "k" * 16, "rules": catalog, "rulesHash": "9f2c01ab"}
        tap(True, json.dumps({"type": "hello", **hello}).encode())
        tap(True, b"".join(broadcast.started(next(seq), deltas, steps=True)))
        while match.tick < ticks and not match.outcome:
            for seat, command in script(match) if script else ():
                match.command(seat, command)
                if seat == slot:
                    tap(False, json.dumps({"type": "commands", "commands": [command]}).encode())
            match.step(every)
            tap(True, b"".join(broadcast.turn(next(seq), deltas, steps=True)))
        if match.outcome:
            tap(True, b"".join(broadcast.ended(next(seq), set())))
    [path] = set(folder.glob("*")) - paths
    return path
