"""Checking commands (section 7.1), and when they take effect (section 4)."""

import pytest

from tests.tinyhold.scene import IDLE, RULES, Scene, point, tile

MAP = """
    ....................
    .0................1.
    ....................
    ....................
    ........G...........
    ....................
    ....................
"""
MINE, CASTLE, THEIR_CASTLE, PAWN, THEIR_PAWN, FARM, NOTHING = range(7)

VALID = [
    {"kind": "move", "units": [PAWN], "to": point(3, 3)},
    {"kind": "stop", "units": [PAWN]},
    {"kind": "hold", "units": [PAWN]},
    {"kind": "gather", "units": [PAWN], "target": MINE},
    {"kind": "build", "units": [PAWN], "what": "farm", "at": tile(0, 4)},
    {"kind": "repair", "units": [PAWN], "target": FARM},
    {"kind": "attack", "units": [PAWN], "target": THEIR_PAWN},
    {"kind": "attack-move", "units": [PAWN], "to": tile(3, 3), "sweep": True},
    {"kind": "heal", "units": [PAWN], "target": PAWN},
    {"kind": "follow", "units": [PAWN], "target": THEIR_PAWN},
    {"kind": "train", "building": CASTLE, "what": "pawn"},
    {"kind": "cancel-train", "building": CASTLE, "index": 0},
    {"kind": "rally", "building": CASTLE, "to": tile(3, 3)},
    {"kind": "rally-clear", "building": CASTLE},
    {"kind": "surrender"},
    {"kind": "return-resources", "units": [PAWN], "target": CASTLE},
]


def spoiled(field, value):
    return {"units": [PAWN, value], "building": value, "target": value}.get(field)


@pytest.fixture
def scene():
    """The pawn carries gold."""
    scene = Scene(MAP)
    placed = [scene.place("pawn", 0, 6, 4), scene.place("pawn", 1, 19, 6)]
    assert [*placed, scene.place("farm", 0, 12, 0)] == [PAWN, THEIR_PAWN, FARM]
    scene.order("gather", PAWN, target=MINE)
    scene.step(62).order("stop", PAWN)
    return scene.step()


def test_7_there_are_sixteen_commands():
    assert [command["kind"] for command in VALID] == RULES["commands"]


@pytest.mark.parametrize("command", VALID, ids=lambda command: command["kind"])
def test_7_1_shape_and_ownership(scene, command):
    def answer(**changes):
        return scene.match.command(0, command | changes)

    assert answer() is answer(player=0) is answer(unknown_field=1) is None
    assert answer(player=1) == "foreign-slot"
    assert answer(player="0") == "bad-shape"
    for field in command.keys() - {"kind"}:
        assert answer(**{field: "x"}) == answer(**{field: 1.5}) == "bad-shape"
        optional = (command["kind"], field) == ("return-resources", "target")
        without = {key: value for key, value in command.items() if key != field}
        assert scene.match.command(0, without) == (None if optional else "bad-shape")
    for field in command.keys() & {"units", "building", "target"}:
        for entity_id in (NOTHING, -1, 10**30):
            assert answer(**{field: spoiled(field, entity_id)}) == "unknown-entity"
    for field in command.keys() & {"units", "building"}:
        for entity_id in (THEIR_PAWN, THEIR_CASTLE, MINE):
            assert answer(**{field: spoiled(field, entity_id)}) == "not-owner"
    for field in command.keys() & {"to", "at"}:
        place = point if command["kind"] == "move" else tile
        assert answer(**{field: place(19, 6)}) is None
        for outside in [(-1, 0), (0, -1), (20, 0), (0, 7), (10**30, 0)]:
            assert answer(**{field: place(*outside)}) == "out-of-map"


def test_7_1_kinds_types_and_lists_of_units(scene):
    def answer(**command):
        return scene.match.command(0, command)

    assert answer(kind="dance") == "unknown-kind"
    assert answer(kind="train", building=CASTLE, what="farm") == "bad-shape"
    assert answer(kind="build", units=[PAWN], what="pawn", at=tile(0, 4)) == "bad-shape"
    assert answer(kind="stop", units=[PAWN] * 200) is None
    for units in ([], [PAWN] * 201, [True], [1.5], PAWN):
        assert answer(kind="stop", units=units) == "bad-shape"


def test_7_1_errors_of_return_resources(scene):
    def answer(units, target=None):
        command = {"kind": "return-resources", "units": units, "target": target}
        return scene.match.command(0, command)

    empty_handed = scene.place("pawn", 0, 0, 6)
    assert answer([empty_handed]) == "not-carrying"
    assert answer([empty_handed, PAWN]) is None
    assert answer([PAWN], THEIR_CASTLE) == answer([PAWN], MINE) == "not-owner"
    assert answer([PAWN], FARM) == answer([PAWN], PAWN) == "bad-target"
    scene.order("build", empty_handed, what="castle", at=tile(14, 4))
    assert answer([PAWN], scene.step().all("castle", 0)[1]) == "bad-target"


@pytest.mark.parametrize(
    ("what", "kind", "fields"),
    [
        ("warrior", "gather", {"target": MINE}),
        ("warrior", "build", {"what": "farm", "at": tile(0, 4)}),
        ("warrior", "attack", {"target": CASTLE}),
        ("warrior", "attack", {"target": MINE}),
        ("warrior", "heal", {"target": PAWN}),
        ("pawn", "gather", {"target": CASTLE}),
        ("pawn", "repair", {"target": FARM}),
        ("monk", "attack", {"target": THEIR_PAWN}),
        ("monk", "heal", {"target": THEIR_PAWN}),
        ("monk", "heal", {"target": CASTLE}),
    ],
)
def test_7_1_what_the_rules_forbid_is_dropped_silently(scene, what, kind, fields):
    unit = scene.place(what, 0, 4, 6)
    scene.order("hold", unit)
    scene.order(kind, unit, **fields)
    assert scene.step(4)[unit]["order"] == {"kind": "hold"}
    assert scene.goods() == (1000, 1000)


def test_7_a_unit_named_twice_counts_once(scene):
    scene.move([PAWN] * 5, 4, 6)
    assert scene.step()[PAWN]["movement"]["destination"] == tile(4, 6)


def test_9_only_the_catalog_s_commands_are_allowed():
    scene = Scene(rules={"commands": ["move"]})
    assert scene.match.command(0, {"kind": "surrender"}) == "unknown-kind"


@pytest.mark.parametrize(("online", "wait"), [(False, 0), (True, 8)])
def test_4_a_command_holds_from_the_next_tick_or_two_turns_later(online, wait):
    scene = Scene(online=online)
    unit = scene.place("pawn", 0, 5, 5)
    scene.order("hold", unit)
    orders = scene.watch(lambda: scene[unit]["order"], wait + 1)
    assert orders == [IDLE] * wait + [{"kind": "hold"}]


def test_7_1_online_the_others_obey_when_one_of_a_group_dies_during_the_delay():
    def staged():
        scene = Scene(online=True)
        scene.place("warrior", 1, 21, 5)
        return scene, scene.place("pawn", 0, 20, 5, hp=1), scene.place("pawn", 0, 5, 15)

    rehearsal, doomed, _ = staged()
    rehearsal.until(lambda: doomed not in rehearsal)
    scene, doomed, other = staged()
    scene.step(rehearsal.tick - 1)
    scene.order("hold", [doomed, other])
    scene.step(12)
    assert (doomed in scene, scene[other]["order"]) == (False, {"kind": "hold"})
