"""The arena as the game, seen by a bot that a test scripts."""

import json
import threading
import time
from base64 import b64decode
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from websockets.sync.server import serve

from orchestrator.tinyhold import Bot, Match
from orchestrator.tinyhold.wire.host.broadcast import Broadcast
from orchestrator.tinyhold.wire.host.session import Session
from tests.wire.support import KEY, built_in, outsider, play, setup_of


class Wire:
    """Stands in for a connection where a test needs only the session's answers."""

    backlog = 0

    def __init__(self):
        self.messages = []

    def send(self, pieces):
        self.messages.append(json.loads(b"".join(pieces)))

    def flush(self):
        pass


class Table:
    def __init__(self, online=False, start=True):
        self.match = Match("random-open-48", 1, online=online)
        self.wire, self.ids = Wire(), count()
        self.session = Session(self.wire, KEY, self.match.engine.rules.catalog)
        self.pawn, self.castle = (self.match.view(0).own(k)[0].id for k in ("pawn", "castle"))
        if start:
            self.session.start_game(Broadcast(self.match.engine, 0, "g1", "map"))

    def ask(self, message):
        self.wire.messages.clear()
        self.session.answer(json.dumps(message).encode() if isinstance(message, dict) else message)
        return self.wire.messages[0] if self.wire.messages else None

    def order(self, commands, **fields):
        head = {"type": "commands", "requestId": f"r{next(self.ids)}", "gameId": "g1"}
        return self.ask(head | {"commands": commands} | fields)

    def turn(self):
        self.match.step(4)
        self.wire.messages.clear()
        self.session.show_turn()
        return self.wire.messages


def errors(result):
    return [(error["index"], error["code"]) for error in result["errors"]]


def test_each_command_is_judged_alone():
    table = Table()
    mine, enemy = [table.pawn], table.match.view(1).own("pawn")[0].id
    result = table.order(
        [
            {"kind": "stop", "units": mine, "news": 1, "player": 0},
            {"kind": "dance"},
            {"kind": "stop", "units": []},
            {"kind": "stop", "units": mine, "player": 1},
            {"kind": "stop", "units": [99999]},
            {"kind": "stop", "units": [enemy]},
            {"kind": "return-resources", "units": mine},
            {"kind": "return-resources", "units": mine, "target": table.pawn},
            {"kind": "move", "units": mine, "to": {"x": -1, "y": 0}},
        ],
        news="ignored",
    )
    codes = "unknown-kind bad-shape foreign-slot unknown-entity not-owner not-carrying bad-target"
    assert errors(result) == list(enumerate([*codes.split(), "out-of-map"], 1))
    assert (result["applied"], result["acceptedAtTick"], result["requestId"]) == ([0], 0, "r0")


def test_faults_of_a_whole_message():
    table = Table()
    assert errors(table.order([], requestId="x")) == []
    assert errors(table.order([{"kind": "surrender"}], requestId="x")) == [(-1, "duplicate")]
    assert errors(table.order([], gameId="g0")) == [(-1, "stale-game")]
    for commands in (None, {}, [{"kind": "surrender"}] * 101):
        assert errors(table.order(commands)) == [(-1, "bad-shape")]
    assert table.match.step(4).outcome is None
    result = Table(start=False).order([])
    assert (errors(result), result["acceptedAtTick"]) == ([(-1, "no-game")], -1)


def test_the_last_256_request_ids_are_remembered():
    table = Table()
    for _ in range(257):
        table.order([])
        table.match.step(2)
    assert errors(table.order([], requestId="r1")) == [(-1, "duplicate")]
    assert errors(table.order([], requestId="r0")) == []


QUERY = {"type": "queryBuild", "requestId": "q", "gameId": "g1", "what": "farm"}


@pytest.mark.parametrize(
    ("message", "code"),
    [
        (b"{", "bad-json"),
        (b"[]", "bad-json"),
        (b'{"type":"\xff"}', "bad-json"),
        pytest.param(b'{"a":' + b"[" * 100_000, "bad-json", id="deep"),
        (None, "bad-json"),
        ({}, "bad-json"),
        ({"type": "commands"}, "bad-json"),
        ({"type": "commands", "requestId": "x" * 65}, "bad-json"),
        ({"type": "config"}, "bad-json"),
        ({"type": "config", "snapshotEveryTurns": 31}, "bad-json"),
        ({"type": "config", "snapshotEveryTurns": True}, "bad-json"),
        (QUERY | {"at": {"tx": 1.5, "ty": 1}}, "bad-json"),
        (QUERY | {"at": {"tx": 1, "ty": 1}, "what": "pawn"}, "bad-json"),
        (QUERY | {"at": {"tx": 1, "ty": 1}, "gameId": "g0"}, "stale-game"),
        ({"type": "chat"}, "unknown-type"),
        ({"type": "config", "padding": "x" * 270_000}, "too-large"),
    ],
)
def test_errors(message, code):
    answer = Table().ask(message)
    assert (answer["type"], answer["code"]) == ("error", code)


def test_query_build():
    table = Table()
    view = table.match.view(0)

    def ask(tx, ty):
        answer = table.ask(QUERY | {"at": {"tx": tx, "ty": ty}})
        return answer["ok"], answer.get("problem", "absent")

    assert ask(*view.find_site("farm", view.home)) == (True, "absent")
    assert ask(*view.home) == (False, "building")
    assert ask(47, 47) == (False, "terrain")
    assert ask(10**30, 0) == (False, "out-of-map")
    answer = Table(start=False).ask(QUERY | {"at": {"tx": 1, "ty": 1}})
    assert (answer["code"], answer["requestId"]) == ("no-game", "q")


def test_the_rate_limit_counts_game_time():
    table = Table()
    assert [table.order([]) is None for _ in range(21)] == [False] * 20 + [True]
    warning, turn = table.turn()
    assert (warning["code"], warning["requestId"], turn["type"]) == ("rate-limit", "r20", "turn")
    table.match.step(26)
    assert table.order([]) is None
    table.match.step(1)
    assert table.order([])["acceptedAtTick"] == 31


def test_online_commands_wait_two_turns_and_have_a_budget():
    table = Table(online=True)
    assert errors(table.order([{"kind": "train", "building": table.castle, "what": "pawn"}])) == []
    crowd = [{"kind": "stop", "units": [table.pawn] * 200}] * 6
    assert errors(table.order(crowd)) == []
    assert errors(table.order(crowd)) == [(-1, "turn-budget")]
    codes = [table.match.command(0, crowd[0]) for _ in range(6)]
    assert codes[-1] == "turn-budget"
    castle = table.match.view(0).entity(table.castle)
    assert [table.match.step(4) and castle.queued for _ in range(3)] == [0, 0, 1]
    assert errors(table.order(crowd)) == []


def test_a_changed_grid_comes_just_before_the_next_snapshot_that_is_sent():
    table = Table()
    table.ask({"type": "config", "snapshotEveryTurns": 2})
    view = table.match.view(0)
    for _ in range(2):
        tx, ty = view.find_site("farm", view.home)
        table.match.place("farm", 0, (tx, ty))
    assert table.turn() == []
    grid, turn = table.turn()
    assert (grid["type"], grid["revision"], grid["tick"]) == ("navigationGrid", 1, 8)
    assert (turn["seq"], turn["turn"], turn["tick"]) == (grid["seq"] + 1, 2, 8)
    assert b64decode(grid["passable"])[ty * 48 + tx] == 0
    assert [message["type"] for _ in range(2) for message in table.turn()] == ["turn"]


def take_steps(entities, steps):
    for id, hp, *numbers in zip(*[iter(steps)] * 5, strict=True):
        entity = entities[id]
        if entity["kind"] == "unit":
            x, y, cooldown = numbers
            tile = {"tx": x // 256, "ty": y // 256}
            entity.update(hp=hp, pos={"x": x, "y": y}, tile=tile, cooldown=cooldown)
        else:
            entity.update(hp=hp, buildProgress=numbers[0])
            entity.get("production", {})["progress"] = numbers[1]


@pytest.mark.slow
@pytest.mark.parametrize("steps", [False, True])
def test_deltas_add_up_to_the_snapshots(steps):
    match = Match("random-forest-64", 2, bots=[built_in("rush")(), built_in("expert")()])
    wire = Wire()
    session = Session(wire, KEY, match.engine.rules.catalog)
    session.answer(json.dumps({"type": "config", "deltas": True, "steps": steps}).encode())
    session.start_game(Broadcast(match.engine, 0, "g1", "map"))
    entities = {entity["id"]: entity for entity in wire.messages[-1]["snapshot"]["entities"]}
    removals = 0
    while not match.step(100).outcome and match.tick < 12_000:
        session.show_turn()
        delta = wire.messages[-1]["delta"]
        take_steps(entities, delta.pop("steps") if steps else [])
        removals += len([entities.pop(gone) for gone in delta.pop("removed")])
        entities |= {entity["id"]: entity for entity in delta["entities"]}
        assert delta | {"entities": [entities[id] for id in sorted(entities)]} == match.snapshot()
    assert removals > 10


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("txy"), inner, max_size=3),
    max_leaves=5,
)
FIELDS = dict.fromkeys(["units", "target", "what", "at", "to", "building", "tick"], JSON)
COMMAND = st.fixed_dictionaries(
    {"kind": st.sampled_from(["move", "build", "train", "gather"]) | JSON}, optional=FIELDS
)
MESSAGE = st.fixed_dictionaries(
    {
        "type": st.sampled_from(["commands", "queryBuild", "config", "turnDone"]) | JSON,
        "requestId": st.text(min_size=1) | JSON,
        "gameId": st.just("g1") | JSON,
    },
    optional=FIELDS | {"commands": st.lists(COMMAND) | JSON, "snapshotEveryTurns": JSON},
)


@pytest.mark.slow
@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(MESSAGE)
def test_any_message_is_survived(message):
    table = Table(online=True)
    answer = table.ask(message)
    assert answer is None or answer["type"] in ("error", "commandResult", "queryBuildResult")


def listen_in(setup, opponent, on_message=lambda message: None):
    """All that a bot is sent over a real socket, with the Origin first."""
    heard = []

    def converse(socket):
        heard.append(socket.request.headers["Origin"])
        for text in socket:
            heard.append(message := json.loads(text))
            on_message(message)

    with serve(converse, "127.0.0.1", 0, max_size=None, max_queue=1) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"ws://localhost:{server.socket.getsockname()[1]}"
        with outsider(timeout=120, url=url, key=KEY) as bot:
            play(setup, opponent, bot)
    return heard


@pytest.mark.slow
def test_a_whole_game_has_exactly_the_fields_of_the_protocol():
    class Quitter(Bot):
        def on_turn(self, view):
            if view.turn == 2:
                view.surrender()

    origin, hello, started, *rest = listen_in(setup_of(), Quitter)
    assert origin == "https://tinyhold.cz"
    assert [message["seq"] for message in (hello, started, *rest)] == [1, 2, 3, 4, 5]
    assert (hello["protocol"], hello["key"], len(hello["rulesHash"])) == (1, KEY, 8)
    assert "arena" not in hello["rules"]
    assert started.pop("snapshot") == Match("random-open-48", 1).snapshot()
    map_fields = "revision width height passable buildable spawns"
    assert " ".join(started.pop("map")) == map_fields
    assert started == {
        "type": "gameStarted",
        "seq": 2,
        "gameId": "g1",
        "mode": "offline",
        "seed": 1,
        "mapId": "random-open-48",
        "players": 2,
        "you": {"slot": 1, "team": 1},
        "slots": [
            {"slot": 0, "team": 0, "controller": "human"},
            {"slot": 1, "team": 1, "controller": "you"},
        ],
    }
    assert set(rest[0]) == {"type", "seq", "gameId", "turn", "tick", "snapshot"}
    ending = {"type": "gameEnded", "seq": 5, "gameId": "g1", "tick": 9}
    assert rest[-1] == ending | {"result": "decided", "winnerTeam": 1}


@pytest.mark.slow
def test_in_real_time_the_turns_of_a_slow_reader_are_skipped():
    may_read, caught_up, warnings = threading.Event(), threading.Event(), []

    class Pacer(Bot):
        def on_turn(self, view):
            if view.turn >= 25:  # some 40 MB, which no buffer holds
                may_read.set()
            if caught_up.is_set():
                view.surrender()

    def read_late(message):
        if message["type"] == "warning":
            warnings.append(message)
        elif message["type"] == "turn":
            may_read.wait()
            if warnings:
                caught_up.set()

    setup = setup_of("random-forest-128", max_ticks=9000, realtime=True)
    began = time.monotonic()
    heard = listen_in(setup, Pacer, read_late)[1:]
    turns = [message for message in heard if message["type"] == "turn"]
    after = next(turn for turn in turns if turn["seq"] > warnings[0]["seq"])
    assert time.monotonic() - began > after["tick"] * 0.033  # which no load can make shorter
    skipped = [warning for warning in warnings if warning["seq"] < after["seq"]]
    assert {warning["code"] for warning in skipped} == {"skipped-turns"}
    assert sum(warning["count"] for warning in skipped) == after["turn"] - 1 - turns.index(after)
