import shlex
import sys
from pathlib import Path

import psutil
import pytest

import orchestrator

pytestmark = pytest.mark.slow

PROGRAM = """
import json, sys
from websockets.sync.server import serve

port, nerve = map(int, sys.argv[1:3])

def converse(socket):
    for message in map(json.loads, socket):
        if message["type"] == "turn" and nerve < 2:
            head = {"type": "commands", "requestId": "r", "gameId": message["gameId"]}
            socket.send(json.dumps(head | {"commands": [{"kind": "surrender"}]}))

serve(converse, "127.0.0.1", port, max_size=None).serve_forever()
"""
ENTRY = f"""
[coward]
command = "{shlex.quote(sys.executable)} coward.py {{port}} {{nerve}} {{key}}"
parameters.nerve = {{ default = 1, low = 0, high = 3 }}
"""


def test_a_command_bot_is_tuned_through_its_placeholder(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    Path("coward.py").write_text(PROGRAM)
    Path("bots.toml").write_text(ENTRY)
    options = {"maps": "random-open-48", "max_ticks": 16, "workers": 0, "out": "results/run"}
    found = orchestrator.tune("coward", "idle", games=250, test_games=60, **options)
    assert found.entry in ("coward:nerve=2", "coward:nerve=3")
    assert found.improved
    assert "Expect about" in capsys.readouterr().err
    children = psutil.Process().children(True)
    commands = [p.info["cmdline"] for p in psutil.process_iter(["cmdline"]) if p in children]
    assert "coward.py" not in str(commands)
    again = orchestrator.tune("coward", "idle", games=250, test_games=60, **options)
    assert (again.entry, len(again.run.games)) == (found.entry, len(found.run.games))
