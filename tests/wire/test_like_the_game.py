"""Where an outside bot could tell the arena from the game that the specification describes."""

import json
import socket
import time
from base64 import b64encode
from contextlib import contextmanager, suppress
from hashlib import sha1
from pathlib import Path
from threading import Thread

import pytest
from websockets.sync.server import serve

import orchestrator
from orchestrator.errors import ArenaError
from orchestrator.tinyhold import Bot
from orchestrator.tinyhold.wire.host import seat
from tests.wire.support import KEY, built_in, outsider, play, setup_of
from tests.wire.test_protocol import Table

IDLE = built_in("idle")


@contextmanager
def listening(converse, **options):
    with serve(converse, "127.0.0.1", 0, max_size=None, **options) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}"


@pytest.mark.slow
@pytest.mark.parametrize("is_stuck", [False, True])
def test_in_real_time_the_game_runs_on_while_a_bot_is_away(monkeypatch, is_stuck):
    monkeypatch.setattr(seat, "RECONNECT_SECONDS", 0.1)
    now, starts = [0], []

    class Clock(Bot):
        def on_turn(self, view):
            now[0] = view.tick
            if len(starts) == 2:
                view.surrender()

    def admit(connection, request):
        while is_stuck and starts and now[0] < 40:
            time.sleep(0.01)
        return connection.respond(503, "") if starts and now[0] < 40 else None

    def converse(connection):
        for message in map(json.loads, connection):
            if message["type"] == "gameStarted":
                starts.append(message["snapshot"]["tick"])
                if len(starts) == 1:
                    return

    with listening(converse, process_request=admit) as url, outsider(url=url, key=KEY) as bot:
        game = play(setup_of("random-open-32", realtime=True), bot, Clock)
    assert game.outcome == "decided"
    assert starts[0] == 0
    assert starts[1] >= 40


def test_a_server_that_ignores_pings_is_told_so():
    def converse():
        with suppress(OSError), server.accept()[0] as client:
            key = client.recv(4096).split(b"Sec-WebSocket-Key: ")[1].split()[0]
            proof = b64encode(sha1(key + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest())
            head = b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            client.sendall(head + b"Sec-WebSocket-Accept: %b\r\n\r\n" % proof)
            while client.recv(65536):
                pass

    with socket.create_server(("127.0.0.1", 0)) as server:
        Thread(target=converse, daemon=True).start()
        url = f"ws://127.0.0.1:{server.getsockname()[1]}"
        with outsider(0.3, url=url) as bot, pytest.raises(ArenaError, match="ping with a pong"):
            bot.find_pace(setup_of())


@pytest.mark.slow
@pytest.mark.parametrize("restarts", [False, True])
def test_request_ids_that_restart_are_accepted_and_mentioned_once(restarts, capsys):
    errors = []

    def converse(connection):
        number = 0
        for message in map(json.loads, connection):
            errors.extend(message.get("errors", []))
            if message["type"] == "hello":
                connection.send('{"type": "config", "turnDone": true}')
            if message["type"] == "gameStarted":
                number = 1 if restarts else number + 1
                head = {"type": "commands", "requestId": f"r{number}", "gameId": message["gameId"]}
                connection.send(json.dumps(head | {"commands": []}))
            if "snapshot" in message:
                connection.send(
                    json.dumps({"type": "turnDone", "tick": message["snapshot"]["tick"]})
                )

    with listening(converse) as url:
        Path("bots.toml").write_text(f'[mine]\nurl = "{url}"')
        orchestrator.run("mine,idle", "random-open-32", seeds=2, max_ticks=8, workers=0)
    assert not errors
    assert "".join(capsys.readouterr()).count("`duplicate`") == restarts


@pytest.mark.slow
def test_a_seed_is_exact_in_javascript_or_refused():
    seeds = []

    def converse(connection):
        for text in connection:
            seeds.append(json.loads(text, parse_int=float).get("seed"))

    with listening(converse) as url, outsider(url=url) as bot:
        play(setup_of("random-open-32", 2**53 - 1, max_ticks=4), bot, IDLE)
        with pytest.raises(ArenaError, match="smaller --seed"):
            play(setup_of("random-open-32", 2**53 + 1), bot, IDLE)
    assert set(seeds) == {None, 2**53 - 1}


def test_hello_gives_a_version_that_has_the_bot_api():
    assert Table().wire.messages[0]["game"]["version"] == "1.4.0"
