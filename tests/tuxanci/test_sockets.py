"""`host`, `join` and outside clients, on real sockets of the loopback interface."""

import shlex
import socket
import struct
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing, contextmanager

import pytest

import orchestrator
from core_ext.tuxanci.field import Field
from orchestrator.errors import ArenaError
from orchestrator.tuxanci import Bot, Layout, Match, arena_file
from orchestrator.tuxanci.arenas import find_arena
from orchestrator.tuxanci.net import joining, lines
from orchestrator.tuxanci.net.client import Client
from orchestrator.tuxanci.net.door import Door
from orchestrator.tuxanci.net.hosting import Host
from orchestrator.tuxanci.net.joining import download_arena, join, parse_address
from orchestrator.tuxanci.net.rated import ClientSeat, _DuelServer
from tuxanci_bots.fighters import Hunter
from tuxanci_bots.random_actions import RandomActions

pytestmark = pytest.mark.slow

ORCHESTRATE = [sys.executable, "-m", "orchestrator"]
VISIT_TICKS = 10
CLIENT = """
import socket, sys, time
link = socket.socket(type=socket.SOCK_DGRAM)
link.connect(("127.0.0.1", int(sys.argv[1])))
link.send(b"hello 0.21.0 plain\\n")
while not link.recv(128).startswith(b"init"):
    pass
for _ in range(int(sys.argv[2])):
    for action in [b"4", b"8"] * 5:
        link.send(b"event " + action + b"\\n")
    time.sleep(0.05)
sys.exit(3)
"""


class Visitor(Hunter):
    """Leaves as on Ctrl-C, once it has played for a few ticks."""

    ticks = 0

    def on_turn(self, view):
        super().on_turn(view)
        self.ticks += 1
        if self.ticks == VISIT_TICKS:
            raise KeyboardInterrupt


@contextmanager
def hosted(arena="random-pipes", **options):
    host = Host(find_arena(arena, whole=True), 1, **options)
    thread = threading.Thread(target=host.run)
    thread.start()
    try:
        yield host
    finally:
        host.stop.set()
        thread.join()


def fetch(address, request):
    with socket.create_connection(address, 5) as connection:
        connection.sendall(request)
        return connection.makefile("rb").read()


def test_the_arena_is_downloaded_as_it_is(tmp_path):
    content = arena_file.zipped(b'netName Mine\narena w="300" h="200"\n')
    (path := tmp_path / "mine.zip").write_bytes(content)
    with hosted(str(path)) as host, socket.create_connection(host.address):  # which stays silent
        assert fetch(host.address, b"GETARENA Mine\n") == b"OK %d\n" % len(content) + content
        assert fetch(host.address, b"GETARENA ../mine.zip\n") == b"[Error] Arena not found\n"
        with pytest.raises(ArenaError, match="Arena not found"):
            download_arena(host.address, "Other")
        with pytest.raises(ArenaError, match=r"Cannot listen on 127\.0\.0\.1"):
            Host(find_arena("random-walls"), address=host.address)


def test_a_bot_joins_and_a_failing_opponent_stops_nobody():
    notes, visitor = [], Visitor()
    with hosted(bots=[("broken", Bot())], notify=notes.append) as host:
        join(host.address, visitor, "Žofie the tux")
        while host.engine.tick < 10:
            time.sleep(0.01)
    assert any(note.startswith("broken failed") for note in notes)
    assert "Žofie_the_tux joined." in notes
    assert visitor.ticks == VISIT_TICKS


def test_a_download_that_outlasts_the_time_out_does_not_end_the_game(monkeypatch):
    def slowly(address, name):
        with monkeypatch.context() as patch:
            patch.setattr(lines, "SILENCE_SECONDS", 0)
            time.sleep(1.3)  # past a sweep
        return download_arena(address, name)

    monkeypatch.setattr(joining, "download_arena", slowly)
    notes, visitor = [], Visitor()
    with hosted() as host:
        join(host.address, visitor, "late", notify=notes.append)
    assert (notes, visitor.ticks) == ([], VISIT_TICKS)


def test_join_refuses_an_arena_that_is_not_the_servers():
    arena, visitor = find_arena("random-pipes"), Visitor()
    with hosted() as host:
        with pytest.raises(ArenaError, match=r"plays the arena R\w+, but --map is R\w+"):
            join(host.address, visitor, "lost", arena=arena, seed=2)
        join(host.address, visitor, "right", arena=arena, seed=1)
    assert visitor.ticks == VISIT_TICKS


def test_join_leaves_when_its_time_is_up():
    with hosted() as host:
        assert join(host.address, Hunter(), "brief", seconds=0.2) == 0


def test_a_bot_that_fails_while_joined_is_shown_where():
    class Broken(Bot):
        def on_turn(self, view):
            raise OSError("oops")

    with hosted() as host, pytest.raises(ArenaError, match=r"(?s)bot failed.*in on_turn.*oops"):
        join(host.address, Broken(), "broken")


def test_the_master_server_is_told_of_start_and_end():
    with socket.create_server(("127.0.0.1", 0)) as master:
        with hosted(master=master.getsockname()) as host:
            pass
        for letter in (b"p", b"u"):
            with master.accept()[0] as connection:
                assert connection.recv(64) == letter + struct.pack("=II", host.address[1], 0)


@pytest.mark.parametrize("text", ["", ":1", "a:0", "a:70000", "a:b"])
def test_a_bad_address(text):
    with pytest.raises(ArenaError, match="not HOST or HOST:PORT"):
        parse_address(text)


def test_the_commands_host_and_join(tmp_path):
    options = {"stdout": subprocess.PIPE, "text": True, "cwd": tmp_path}
    with subprocess.Popen([*ORCHESTRATE, "host", "--port", "0"], **options) as host:
        try:
            address = host.stdout.readline().split()[3].rstrip(".")
            assert address.startswith("127.0.0.1:")
            with subprocess.Popen([*ORCHESTRATE, "join", address, "sniper"], **options) as client:
                assert host.stdout.readline() == "sniper joined.\n"
                host.terminate()
                assert "Left with a score of" in client.stdout.read()
                host.wait()
        finally:
            host.terminate()
    assert (host.returncode, client.returncode) == (0, 0)


@pytest.mark.parametrize(
    ("game", "command"),
    [
        ("tuxanci", "host --port 0 --bots"),
        ("tuxanci", "join 127.0.0.1:{port}"),
        ("tinyhold", "serve --port 0"),
    ],
)
def test_a_bot_that_cannot_be_made_is_an_error_at_once(game, command, tmp_path):
    source = f"from orchestrator.{game} import Bot\nclass Mine(Bot):\n def __init__(self): 1 / 0"
    (tmp_path / "mine.py").write_text(source)
    with hosted() as host:
        words = [*ORCHESTRATE, *command.format(port=host.address[1]).split(), "./mine.py"]
        ended = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert ended.stderr.startswith("Error: The bot failed.")
    assert ended.stderr.endswith("ZeroDivisionError: division by zero\n")


@pytest.fixture
def rate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    (tmp_path / "client.py").write_text(CLIENT)
    python = shlex.quote(sys.executable)
    (tmp_path / "bots.toml").write_text(
        f'[flood]\ncommand = "{python} client.py {{port}} 1000"\n'
        f'[quitter]\ncommand = "{python} client.py {{port}} 4"\n'
        f'[ours]\ncommand = "{python} -m orchestrator join 127.0.0.1:{{port}} random"\n'
        "files = []\n"
        '[missing]\ncommand = "no-such-program {port}"\nfiles = []\n'
    )
    return lambda *bots, **options: orchestrator.run(
        bots, game="tuxanci", **{"seeds": 1, "workers": 0, "max_ticks": 30} | options
    )


def test_outside_clients_are_rated(rate):
    run = rate("flood", "ours")
    assert (
        run.games[["outcome", "ticks", "repeatable"]].values.tolist()
        == [["tick-limit", 30, False]] * 2
    )
    assert run.players.query("bot == 'flood'")["rejected_commands"].sum() > 0
    assert run.replay(run.games["game_id"][0]).film.state_hash == run.games["state_hash"][0]


def test_a_flood_is_refused_and_our_own_client_never_is():
    """Every side is stepped by hand, on a clock that stands still."""
    seats = {slot: ClientSeat(None, {}) for slot in (0, 1)}
    match = Match(layout := Layout(800, 600), bots=list(seats.values()))
    with ExitStack() as exits:
        doors = {s: exits.enter_context(closing(Door(("127.0.0.1", 0), "a", b""))) for s in seats}
        server = exits.enter_context(closing(_DuelServer(match.engine, doors, seats)))
        server._clock = lambda: 0.0
        flood, link = (exits.enter_context(joining._connected(d.address)) for d in doors.values())
        ours = Client(Field(layout), RandomActions(), "ours", link.send)
        flood.send(b"hello 0.21.0 plain\n")
        for _ in range(30):
            ours.tick()
            for action in [b"4", b"8"] * 5:
                flood.send(b"event " + action + b"\n")
            server.serve_until(0.0)
            joining._listen(link, 0.0, ours.receive)
            match.step()
    assert ours.view.tick > 20
    assert seats[0].refused > 100
    assert seats[1].refused == 0


def test_a_client_has_one_move_and_one_trigger_a_tick_and_eight_actions_may_wait():
    seat = ClientSeat(None, {})
    match = Match(Layout(800, 600), bots=[seat, None])
    server, view, given = _DuelServer(match.engine, {}, {0: seat}), match.view(0), []
    for action in [4, 5, 5, 4, 8, 0, 6, 2, 2, 5]:
        server.on_action(0, action)
    server.close()
    while seat.waiting:
        seat.on_turn(view)
        given.append(match.engine.orders(0))
        match.engine.advance(match.tick + 1)
    assert (given, seat.refused) == ([[4, 5], [5], [4], [8, 0], [6], [2]], 2)


def test_waiting_silently_for_a_slow_opponent_is_no_forfeit(rate, monkeypatch, tmp_path):
    monkeypatch.setattr(lines, "SILENCE_SECONDS", 1.5)
    with (tmp_path / "bots.toml").open("a") as file:
        command = f"sleep 2.5; {shlex.quote(sys.executable)} client.py {{port}} 1000"
        file.write(f'[slow]\ncommand = "{command}"\n')
    assert set(rate("flood", "slow", max_ticks=5).games["outcome"]) == {"tick-limit"}


def test_a_client_that_exits_forfeits_and_one_that_cannot_start_is_refused(rate):
    run = rate("quitter", "idle", max_ticks=200)
    assert set(run.games["outcome"]) == {"forfeit"}
    assert all(
        "exited with status 3" in error for error in run.players.query("bot == 'quitter'")["error"]
    )
    with pytest.raises(ArenaError, match="The bot missing cannot start"):
        rate("missing", "idle")
