"""What happens to an outside bot before its first game, and what its author is told."""

import re
from pathlib import Path

import pytest

import orchestrator
from orchestrator.errors import ArenaError
from tests.wire.support import plain
from tests.wire.test_tournaments import enter, run

pytestmark = pytest.mark.slow

# Each start adds a line to the file STARTS. With SLOW above 0, it has a thread that never rests.
QUICK_BOT = """
import json, os, signal, sys, threading
from websockets.sync.server import serve

def ponder():
    while True:
        pass

def converse(socket):
    slow = os.environ["SLOW"] != "0"
    for message in map(json.loads, socket):
        if message["type"] == "hello" and not slow:
            socket.send('{"type": "config", "turnDone": true, "deltas": true}')
        if message["type"] == "gameStarted":
            assert message["map"]["width"] == 32
            if "crashes" in sys.argv:
                os.kill(os.getpid(), signal.SIGSEGV)
        if state := message.get("snapshot") or message.get("delta"):
            socket.send(json.dumps({"type": "turnDone", "tick": state["tick"]}))

with open(os.environ["STARTS"], "a") as starts:
    print(os.environ["SLOW"], file=starts)
if os.environ["SLOW"] != "0":
    threading.Thread(target=ponder, daemon=True).start()
serve(converse, "127.0.0.1", int(sys.argv[1]), max_size=None).serve_forever()
"""
MAP = "random-open-32"


@pytest.fixture
def starts(tmp_path, monkeypatch):
    """Gives the value of SLOW at each start since it was last called."""
    log = tmp_path / "starts"
    log.touch()
    monkeypatch.setenv("STARTS", str(log))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    Path("quick.py").write_text(QUICK_BOT)

    def taken():
        lines = log.read_text().split()
        log.write_text("")
        return lines

    return taken


def enter_quick(slow, argument=""):
    command = plain().replace("plain.py", "quick.py") + argument
    enter(mine={"command": command, "files": ["quick.py"], "env.SLOW": "{slow}"})
    with Path("bots.toml").open("a") as file:
        file.write(f"parameters.slow = {{ default = {slow}, low = 0, high = 1 }}\n")


def test_it_is_tried_out_with_the_settings_and_on_the_map_that_it_will_play(starts, capsys):
    enter_quick(slow=1)
    games = run("mine:slow=0,idle", maps=MAP, max_ticks=2000).games
    assert set(starts()) == {"0"}
    assert (list(games.repeatable), set(games.outcome)) == ([True, True], {"tick-limit"})
    told = capsys.readouterr().err
    assert "real time" not in told
    assert re.search(r"Expect about \d+ s ", told)


def test_debug_starts_an_edited_bot_only_for_the_game(starts):
    enter_quick(slow=0)
    played = run("mine,idle", maps=MAP)
    Path("quick.py").write_text(f"{QUICK_BOT}# edited")
    starts()
    again = orchestrator.debug(played, played.games.game_id[0])
    assert again.now.row.state_hash == played.games.state_hash[0]
    assert starts() == ["0"]


def test_a_bot_that_always_crashes_is_told_so_first(starts, capsys):
    enter_quick(slow=0, argument="crashes")
    assert set(run("mine,idle", maps=MAP).games.outcome) == {"forfeit"}
    told = capsys.readouterr().err
    assert re.match(r"Trying out .*\nmine failed .* was ended by .*Segmentation fault", told)
    assert "repeat" not in told


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        (lambda: orchestrator.tune("mine", games=8), "--games must be at least"),
        (lambda: orchestrator.tune("rush", against="mine", games=8), "--games must be at least"),
        (lambda: orchestrator.tune("mine", params="fast"), "no parameter 'fast' to tune"),
        (lambda: run("mine:slow=7,idle"), "from 0 to 1"),
        (lambda: run("mine,rush:colour=1"), "no parameter 'colour'"),
        (lambda: run("mine"), "needs two bots"),
    ],
)
def test_a_mistake_in_the_options_is_refused_before_the_bot_starts(starts, start, cause):
    enter_quick(slow=0)
    with pytest.raises(ArenaError, match=cause):
        start()
    assert starts() == []
