"""What a snapshot and the grids show (section 6)."""

from orchestrator.tinyhold import Match
from tests.tinyhold.scene import IDLE, RULES, UNITS, Scene, draw, point, tile

MAP = """
    ..............T~,...
    .0......G...........
    ....................
    ....................
    ....................
    ....................
    ..................1.
    ....................
"""


def test_6_2_the_fields_of_each_kind_of_entity():
    scene = Scene(MAP)
    scene.place("monk", 0, 5, 6)
    scene.place("farm", 1, 10, 5)
    mine, tree, castle, _, monk, farm = (
        {key: value for key, value in entity.items() if key not in ("id", "uid")}
        for entity in scene.entities.values()
    )
    assert list(scene.entities) == sorted(scene.entities)
    assert mine == {
        **{"kind": "resource", "type": "goldmine", "owner": -1, "amount": 6000},
        **{"pos": point(8, 1), "tile": tile(8, 1), "origin": tile(7, 0), "size": {"w": 3, "h": 3}},
    }
    assert tree == {
        **{"kind": "resource", "type": "tree", "owner": -1, "amount": 60, "pos": point(14, 0)},
        **{"tile": tile(14, 0), "origin": tile(14, 0), "size": {"w": 1, "h": 1}},
    }
    assert castle == {
        **{"kind": "building", "type": "castle", "owner": 0, "hp": 1500, "maxHp": 1500},
        **{"pos": point(1, 1), "tile": tile(1, 1), "origin": tile(0, 0), "size": {"w": 3, "h": 3}},
        **{"built": True, "buildProgress": 0},
        "production": {"queue": [], "progress": 0, "rally": None},
    }
    assert monk == {
        **{"kind": "unit", "type": "monk", "owner": 0, "hp": 35, "maxHp": 35},
        **{"pos": point(5, 6), "tile": tile(5, 6), "order": IDLE, "cooldown": 0, "mana": 100},
    }
    assert (farm["pos"], farm["tile"]) == ({"x": 11 * 256, "y": 6 * 256}, tile(11, 6))
    assert "production" not in farm


def test_6_2_tick_turn_and_players_at_the_start():
    snapshot = Match(draw(MAP)).step(7).snapshot()
    start = RULES["start"]
    books = {"gold": start["gold"], "wood": start["wood"], "pop": 4, "popCap": 10, "alive": True}
    assert (snapshot["tick"], snapshot["turn"]) == (7, 1)
    assert snapshot["players"] == [{"slot": slot, "team": slot, **books} for slot in (0, 1)]


def test_6_2_an_id_is_recycled_but_a_uid_never():
    scene = Scene()
    scene.place("warrior", 0, 5, 5)
    victim = scene.place("monk", 1, 6, 5, hp=1)
    uid = scene[victim]["uid"]
    scene.until(lambda: victim not in scene)
    assert scene.place("pawn", 1, 30, 5) == victim
    assert scene[victim]["uid"] > uid


def test_6_3_buildings_and_resources_close_the_grid():
    scene = Scene(MAP)
    engine = scene.match.engine
    passable, buildable = engine.grids()
    assert list(passable[:20]) == [0] * 3 + [1] * 4 + [0] * 3 + [1] * 4 + [0, 0, 1, 1, 1, 1]
    assert [x for x in range(20) if passable[x] != buildable[x]] == [16]
    revision = engine.grid_revision
    farm = scene.place("farm", 1, 10, 5, hp=1)
    assert sum(passable) - sum(engine.grids()[0]) == 4
    scene.place("warrior", 0, 9, 5)
    scene.until(lambda: farm not in scene)
    assert engine.grids() == (passable, buildable)
    assert engine.grid_revision > revision


def test_9_the_published_numbers():
    warrior, archer, spearman, monk = map(UNITS.get, ["warrior", "archer", "spearman", "monk"])
    tower, blow = RULES["buildings"]["tower"], warrior["attack"]
    assert RULES["time"] == {"tickMs": 33, "ticksPerTurn": 4, "fixedOne": 256}
    assert (warrior["maxHp"], warrior["trainTicks"], warrior["armor"]) == (60, 300, 2)
    assert (blow["damage"], blow["spread"], blow["range"]) == (12, 3, round(0.8 * 256))
    assert warrior["cost"] == spearman["cost"] == {"gold": 60, "wood": 20}
    assert (archer["maxHp"], archer["cost"]) == (40, {"gold": 70, "wood": 30})
    assert (archer["attack"]["range"], archer["attack"]["aim"]) == (1024, 18)
    assert archer["bonusDamage"] == {"warrior": 10}
    assert (spearman["maxHp"], spearman["speed"], spearman["attack"]["recovery"]) == (45, 25, 16)
    assert spearman["bonusDamage"] == {"archer": 13, "monk": 30}
    assert (monk["maxHp"], monk["heal"]["amount"], monk["heal"]["range"]) == (35, 12, 768)
    assert (tower["maxHp"], tower["attack"]["range"]) == (600, 1536)
    assert tower["cost"] == {"gold": 300, "wood": 250}
    assert (RULES["start"]["popCapMax"], RULES["buildings"]["farm"]["popCap"]) == (50, 5)
