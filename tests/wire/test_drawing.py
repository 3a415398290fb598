import math

import pytest
from click.testing import CliRunner

import orchestrator
from core_ext.pen import MARK
from orchestrator.cli import orchestrate
from orchestrator.replay.drawings import Drawings
from orchestrator.tinyhold.wire.host import link
from tests.replay.test_drawing import drawings
from tests.wire.support import KEY, built_in, outsider, play, served, setup_of
from tests.wire.test_protocol import Table

TILE, POINT = {"tx": 2, "ty": 3}, {"x": 100, "y": 200}
CIRCLE = {"kind": "circle", "at": POINT, "radius": 300}


def draw(*shapes):
    return {"type": "draw", "shapes": shapes}


def test_shapes_and_values_belong_to_the_last_turn_sent_and_last_until_the_next():
    table = Table()
    assert {"log", "draw"} <= set(table.wire.messages[0]["extensions"])
    table.ask({"type": "config", "snapshotEveryTurns": 2})
    line = {"kind": "line", "from": TILE, "to": POINT, "colour": "#123456"}
    label, mark = {"kind": "label", "at": TILE, "text": 7}, {"kind": "mark", "text": "go"}
    assert table.ask(draw(line, CIRCLE)) is table.ask(draw(label, mark)) is None
    table.turn()
    table.turn()
    assert table.ask({"type": "log", "values": {"a": 1, "b": "x", "c": True, "d": None}}) is None
    logs = table.session.game.pen.flush()
    first = [["line", "#123456", 640, 896, 100, 200], ["circle", "", 100, 200, 300]]
    assert drawings(logs) == {0: [*first, ["label", "", 640, 896, "7"]], 8: []}
    values = {name: (tick, value) for _, tick, name, value in logs}
    assert [values[name] for name in (MARK, *"abc")] == [(0, "go"), (8, 1), (8, "x"), (8, 1)]
    assert math.isnan(values["d"][1])


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ({"type": "draw"}, "shapes"),
        (draw({"kind": "square"}), "square"),
        (draw({"kind": "line", "to": TILE}), "from"),
        (draw(CIRCLE | {"at": {"x": 1}}), "a place is"),
        (draw(CIRCLE | {"radius": "big"}), "radius"),
        (draw(CIRCLE | {"radius": 10**400}), "radius"),
        (draw(CIRCLE | {"colour": "mauve"}), "mauve"),
        ({"type": "log", "values": {"a": [1]}}, "values"),
        ({"type": "log", "values": {MARK: 1}}, "kept for"),
    ],
)
def test_a_faulty_message_gets_an_error_that_names_the_cause(message, cause):
    reply = Table().ask(message)
    assert (reply["type"], reply["code"]) == ("error", "bad-json")
    assert cause in reply["message"]


def test_outside_a_game_there_is_nothing_to_draw_on():
    assert Table(start=False).ask(draw(CIRCLE))["code"] == "no-game"


@pytest.mark.slow
def test_the_js_starter_marks_its_attack_on_the_replay(node):
    CliRunner().invoke(orchestrate, ["new", "mine", "--language", "js"], catch_exceptions=False)
    run = orchestrator.run("mine,idle", maps="random-open-48", seeds=1, workers=0, out="run")
    for game in run.games.itertuples():
        replay = run.replay(game.game_id)
        slot, tick, _, text = next(entry for entry in replay.logs if entry[2] == MARK)
        assert (replay.sides[slot], text[:17]) == ("mine", "8 warriors attack")
        assert (slot, tick, "wave", 8) in replay.logs
        shapes = Drawings(replay, None).shapes_at(tick)
        assert [shape[0] for _, shape in shapes] == ["line", "circle", "label"]


def test_a_served_bot_that_draws_plays_the_same_game(monkeypatch):
    monkeypatch.setattr(link, "CONFIG_SECONDS", 60)  # a busy machine may delay its `config`
    rush = built_in("rush")

    class Artist(rush):
        def on_turn(self, view):
            super().on_turn(view)
            view.draw.mark(view.tick)
            for unit in view.own():
                view.draw.line(unit, view.home)

    with served(Artist) as (port, _), outsider(url=f"ws://127.0.0.1:{port}", key=KEY) as remote:
        assert play(setup_of(), rush, remote).state_hash == play(setup_of(), rush, rush).state_hash
