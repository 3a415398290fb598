"""Our bots as servers."""

import json
import re
import shutil
import subprocess
import sys
import time
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from threading import Event, Thread

import psutil
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from orchestrator.installed import installed_bots
from orchestrator.tinyhold import Bot, load_rules
from orchestrator.tinyhold.game import GAME
from orchestrator.tinyhold.wire.host import link, session
from orchestrator.tinyhold.wire.serve.conversation import Conversation
from tests.wire.real_game import as_game, real_messages, turn_of, wait_for
from tests.wire.support import KEY, PYTHON, built_in, outsider, play, served, setup_of

RUSH = built_in("rush")


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """A server in this process cannot be watched, and a busy machine may delay its `config`."""
    monkeypatch.setattr(link, "CONFIG_SECONDS", 60)


def at(port):
    return outsider(url=f"ws://127.0.0.1:{port}", key=KEY)


def same_game(first, second):
    return (first.state_hash, first.commands) == (second.state_hash, second.commands)


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(installed_bots(GAME)))
def test_a_served_bot_plays_as_in_process(name):
    setup, bot = setup_of("random-forest-64", 7, max_ticks=9000), built_in(name)
    with served(bot) as (port, reports), at(port) as remote:
        assert same_game(play(setup, RUSH, remote), play(setup, RUSH, bot)), reports


def test_a_late_answer_to_hello_is_waited_for(monkeypatch):
    greet = Conversation.__init__
    monkeypatch.setattr(Conversation, "__init__", lambda *given: time.sleep(0.1) or greet(*given))
    with served(RUSH) as (port, _), at(port) as remote:
        assert same_game(play(setup_of(), RUSH, remote), play(setup_of(), RUSH, RUSH))


def test_also_in_teams_online_and_under_other_rules(home):
    (home / "rules.json").write_text('{"start": {"gold": 900}, "arena": {"queueLimit": 1}}')
    setup = setup_of("random-open-64", max_ticks=5000, teams=True, online=True, rules="rules.json")
    expert = built_in("expert")
    with served(expert) as (port, _), at(port) as remote:
        game = play(setup, RUSH, RUSH, expert, remote)
    assert same_game(game, play(setup, RUSH, RUSH, expert, expert))


@pytest.mark.slow
def test_also_by_command_and_without_the_extensions(monkeypatch):
    monkeypatch.setattr(session, "EXTENSIONS", ())
    setup = setup_of(max_ticks=4000)
    with outsider(command=f"{PYTHON} -m orchestrator serve expert --port {{port}}") as remote:
        assert same_game(play(setup, remote, RUSH), play(setup, built_in("expert"), RUSH))


def test_the_saved_rules_and_map_give_the_same_game(home):
    (home / "rich.json").write_text('{"start": {"gold": 900}}')
    setup = setup_of("random-forest-64", 3, max_ticks=3000, rules="rich.json")
    with served(RUSH) as (port, _), at(port) as remote:
        game = play(setup, remote, RUSH)
    [rules] = home.glob("captured/rules-*.json")
    again = setup_of("captured/random-forest-64-3.json", 3, max_ticks=3000, rules=rules)
    assert again.conditions == setup.conditions
    assert same_game(play(again, RUSH, RUSH), game)


def test_a_map_that_is_the_same_on_every_seed_is_saved_once(home):
    with served(RUSH) as (port, _), at(port) as remote:
        for seed in (1, 2):
            play(setup_of("poc-64x64", seed, max_ticks=4), remote, RUSH)
    assert [path.name for path in home.glob("captured/poc*")] == ["poc-64x64-1.json"]


@pytest.mark.parametrize(
    "origin", [None, "https://tinyhold.cz.example", "http://localhost.example"]
)
def test_other_origins_are_refused(origin):
    with served(RUSH) as (port, _), pytest.raises(InvalidStatus), as_game(port, origin):
        pass


@pytest.mark.parametrize("key", ['"wrong-wrong-wrong"', "null", '"\u017e"'])
def test_other_keys_are_refused(key):
    _, hello, _ = real_messages()
    with served(RUSH) as (port, reports), as_game(port) as game:
        game.send(hello.replace(f'"{KEY}"', key))
        with pytest.raises(ConnectionClosed, match="wrong key"):
            game.recv(10)
    assert reports == ["Refused a connection with a wrong key."]


class Chatty(Bot):
    def on_start(self, view):
        self.ticks = []

    def on_turn(self, view):
        self.ticks.append(view.tick)
        for _ in range(200):
            view.stop(view.own("pawn")[0])


@pytest.mark.slow
def test_it_keeps_to_the_rate_limit():
    match, hello, started = real_messages()
    with served(Chatty) as (port, _), as_game(port) as game:
        began = time.monotonic()
        game.send(hello)
        for turn in range(11):
            game.send(turn_of(match) if turn else started)
            assert [len(json.loads(game.recv(60))["commands"]) for _ in range(2)] == [100, 100]
        assert time.monotonic() - began > 1  # which no load can make shorter


def test_a_slow_bot_acts_on_the_newest_snapshot():
    (match, hello, started), thinks, may_finish = real_messages(), Event(), Event()

    class Slow(Chatty):
        def on_turn(self, view):
            thinks.set()
            may_finish.wait()
            super().on_turn(view)

    bot = Slow()
    with served(lambda: bot) as (port, reports), as_game(port) as game:
        game.send(hello)
        game.send(started)
        thinks.wait(60)
        for _ in range(40):  # far more frames than the library queues
            text = turn_of(match)
            game.send(text[start : start + 8192] for start in range(0, len(text), 8192))
        game.send('{"type":"warning","code":"last"}')
        wait_for(lambda: "The game says last: " in reports)
        may_finish.set()
        for _ in range(3):
            game.recv(60)
    assert bot.ticks == [0, 160]


def test_a_game_goes_on_with_the_same_bot_after_a_reconnection(home):
    (match, hello, started), bots = real_messages(), []
    with served(lambda: bots.append(Chatty()) or bots[-1]) as (port, reports):
        for _ in range(2):
            with as_game(port) as game:
                game.send(hello)
                game.send(json.dumps(json.loads(started) | {"snapshot": match.snapshot()}))
                game.recv(10)
            match.step(40)
            while reports[-1] != "The game has disconnected.":
                time.sleep(0.01)
    assert [bot.ticks for bot in bots] == [[0, 40]]
    assert load_rules(home / "captured" / "rules-______x.json") == load_rules()


def test_a_bot_that_seldom_thinks_does_not_thin_out_its_recording():
    class Seldom(Bot):
        every_turns = 28

        def on_turn(self, view):
            pass

    _, hello, started = real_messages()
    with served(Seldom) as (port, _), as_game(port) as game:
        game.send(hello)
        game.send(started)
        assert json.loads(game.recv(60)) == {"type": "config", "snapshotEveryTurns": 4}


def test_a_mine_richer_than_our_rules_allow_does_not_stop_the_bot():
    _, hello, started = real_messages()
    with served(RUSH) as (port, _), as_game(port) as game:
        game.send(hello)
        game.send(re.sub(r'"amount": \d+', '"amount": 100000', started))
        assert json.loads(game.recv(10))["commands"]


PAGE = """<script>
const link = new URLSearchParams(location.search), socket = new WebSocket(link.get("bot"));
socket.onopen = () => {
  socket.send(JSON.stringify({...%s, key: link.get("botklic")}));
  socket.send(JSON.stringify(%s));
};
socket.onmessage = (event) => fetch("/heard", {method: "POST", body: event.data});
</script>"""


@pytest.mark.slow
def test_a_page_in_chromium_plays_through_the_printed_link(tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    match, hello, started = real_messages()
    Path("index.html").write_text(PAGE % (hello, started))
    heard, commanded = [], Event()

    class Site(SimpleHTTPRequestHandler):
        def do_POST(self):
            heard.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            if heard[-1]["type"] == "commands":
                commanded.set()

    command = [sys.executable, "-m", "orchestrator", "serve", "rush", "--port", "0"]
    with HTTPServer(("127.0.0.1", 0), Site) as site:
        Thread(target=site.serve_forever, daemon=True).start()
        started_here = [bot := psutil.Popen(command, stdout=subprocess.PIPE, text=True)]
        try:
            printed = bot.stdout.readline() + bot.stdout.readline()
            query = re.search(r"https://tinyhold\.cz/hrat/(\?bot=\S+&botklic=\w+)", printed)[1]
            flags = ["--headless", "--no-sandbox", "--no-proxy-server", "--no-first-run"]
            flags += ["--disable-background-networking", f"--user-data-dir={tmp_path / 'profile'}"]
            flags += ["--host-resolver-rules=MAP * ~NOTFOUND,EXCLUDE localhost,EXCLUDE 127.0.0.1"]
            page = f"http://localhost:{site.server_port}/{query}"
            started_here.append(psutil.Popen([chromium, *flags, page], stderr=subprocess.DEVNULL))
            assert commanded.wait(60)
        finally:
            for process in started_here:
                process.terminate()
                process.communicate()
            site.shutdown()
    commands = next(message["commands"] for message in heard if message["type"] == "commands")
    assert commands
    assert {match.command(0, command) for command in commands} == {None}
