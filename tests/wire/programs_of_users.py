"""Writes small `command` bots, whose games show what they have read."""

import json
import sys
from pathlib import Path

import orchestrator
from tests.tournament.support import errors, write

# It gives up at the tick that `{read}` comes to, so a game's length tells which value it saw.
PROGRAM = """#!{python}
import json, os, shutil, sys
from websockets.sync.server import serve
def read(path):
    return int(open(path).read()) if os.path.exists(path) else 4
def play(socket):
    for text in socket:
        message = json.loads(text)
        if message["type"] == "hello":
            socket.send(json.dumps({{"type": "config", "turnDone": True}}))
        if message["type"] == "gameStarted":
            game, last = message["gameId"], {read}
            {then}
        if "snapshot" in message:
            if (tick := message["snapshot"]["tick"]) == last:
                commands = {{"commands": [{{"kind": "surrender"}}], "requestId": game}}
                socket.send(json.dumps({{"type": "commands", "gameId": game, **commands}}))
            socket.send(json.dumps({{"type": "turnDone", "tick": tick}}))
serve(play, "127.0.0.1", int(sys.argv[1]), max_size=None).serve_forever()
"""


def write_program(path, read, then="pass"):
    write({path: PROGRAM.format(python=sys.executable, read=read, then=then)})
    Path(path).chmod(0o755)


def write_entry(path="bots.toml", **table):
    lines = (f"{key} = {json.dumps(value)}" for key, value in table.items())
    write({path: "\n".join(["[mine]", *lines])})


def play(bots, workers=0, **options):
    return orchestrator.run(
        [bots, "idle"], "random-open-32", 1, workers=workers, max_ticks=100, **options
    )


def seen(run):
    assert not errors(run)
    return set(run.games["ticks"] - 1)
