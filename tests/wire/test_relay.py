"""`serve` for the bots of bots.toml, and the recordings of both kinds of bot."""

import gzip
import json
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

import psutil
import pytest
from click.testing import CliRunner
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from orchestrator.cli import orchestrate
from orchestrator.outside.config import check_entry
from orchestrator.program import Program
from orchestrator.tinyhold.recordings.recorder import Recorder
from orchestrator.tinyhold.wire.serve.relay import relayed
from tests.wire.real_game import as_game, real_messages, turn_of, wait_for
from tests.wire.support import KEY, plain, serving

OWN_KEY = "the-bots-own-key"


@contextmanager
def relaying(**table):
    reports, program = [], Program(check_entry("bot", table), Path.cwd(), 10, 60)
    record = Recorder(Path.cwd() / "results", "bot", reports.append).connection
    with relayed(program, {}, reports.append) as bot, serving(bot, reports, record=record) as given:
        yield given


def recorded():
    [path] = (path for path in Path("results").rglob("*") if path.is_file())
    return gzip.decompress(path.read_bytes()).decode()


@pytest.mark.parametrize("key", [KEY, OWN_KEY])
def test_messages_pass_unchanged_and_no_key_is_recorded(key):
    match, hello, started = real_messages()
    odd = [f'{{ "type" : "n\\u0065ws", "note": "\u017e {key}" }}', "rubbish", b"\xff"]
    messages, origins = [hello, started, turn_of(match), *odd], []

    def echo(socket):
        origins.append(socket.request.headers["Origin"])
        for message in socket:
            socket.send(message)
            if message == odd[-1]:
                return socket.close(1008)

    with serve(echo, "127.0.0.1", 0, max_size=None) as bot:
        Thread(target=bot.serve_forever, daemon=True).start()
        url = f"ws://127.0.0.1:{bot.socket.getsockname()[1]}"
        with relaying(url=url, key=key) as (port, reports):
            with as_game(port, "http://localhost:5173") as game:
                for message in messages:
                    game.send(message)
                    assert game.recv(60) == (
                        hello.replace(KEY, key) if message is hello else message
                    )
                with pytest.raises(ConnectionClosed, match="1008"):
                    game.recv(60)
            wait_for(lambda: "The game has disconnected." in reports)
    assert "http://localhost:5173" in origins
    assert len(list(Path("captured").iterdir())) == 2
    assert "gameStarted" in recorded()
    assert KEY not in recorded()
    assert key not in recorded()


@pytest.mark.slow
def test_a_bot_that_has_exited_is_started_again_when_the_game_reconnects():
    match, hello, started = real_messages()
    with relaying(command=plain(quirk="exits", key="own")) as (port, reports):
        with as_game(port) as game:
            game.send(hello)
            game.send(started)
            game.send(json.dumps(json.loads(turn_of(match)) | {"turn": 5}))
            with pytest.raises(ConnectionClosed):
                game.recv(60)
        with as_game(port) as game:
            game.send(hello)
            game.send(started)
            game.send(json.dumps(json.loads(turn_of(match)) | {"turn": 6}))
            assert json.loads(game.recv(60))["commands"]
    assert "my last words" in "".join(reports)
    assert "botklic" not in "".join(reports)
    assert "The bot exited with status 7, and is started again." in reports


@pytest.mark.slow
@pytest.mark.parametrize("bot", ["mine", "expert"])
def test_the_command_plays_records_and_stops(bot):
    Path("bots.toml").write_text(f"[mine]\ncommand = {json.dumps(plain())}")
    match, hello, started = real_messages()
    command = [sys.executable, "-m", "orchestrator", "serve", bot, "--port", "0"]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            printed = server.stdout.readline() + server.stdout.readline()
            port, key = re.search(r":(\d+)&botklic=(\w+)", printed).groups()
            children = server.children(recursive=True)
            with as_game(port) as game:
                game.send(hello.replace(KEY, key))
                game.send(started)
                game.send(json.dumps(json.loads(turn_of(match)) | {"turn": 1}))
                assert json.loads(game.recv(60))["commands"]
                server.send_signal(signal.SIGINT)  # in the middle of the game
                assert server.wait(60) == 0
        finally:
            if server.poll() is None:
                server.kill()
    assert not psutil.wait_procs(children, 10)[1]
    assert '"commands"' in recorded()
    assert key not in recorded()


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ('command = "echo oops {port}; exit 3"', "exited with status 3.\nIts last output:\n  oops"),
        ('command = "./bot {port}"\ncwd = "nowhere"', "there is no folder nowhere"),
    ],
)
def test_a_bot_that_cannot_start_is_reported_at_once(entry, cause):
    Path("bots.toml").write_text(f"[mine]\n{entry}")
    result = CliRunner().invoke(orchestrate, ["serve", "mine", "--port", "0"])
    assert result.exit_code
    assert cause in result.output
