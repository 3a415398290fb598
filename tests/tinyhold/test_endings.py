"""How a game ends (sections 5.1, 6.2 and 7), alone and in teams."""

from tests.tinyhold.scene import Scene, tile

FRAIL = {"buildings": {"castle": {"maxHp": 1}}}
DUEL = "." * 30 + " .0" + "." * 26 + "1. " + ("." * 30 + " ") * 12
TEAMS = DUEL + ".2" + "." * 26 + "3. " + "." * 30


def ending(scene):
    return scene.match.outcome, scene.match.winner


def alive(scene):
    return [player["alive"] for player in scene.match.snapshot()["players"]]


def test_6_2_a_player_loses_with_the_last_building_whatever_units_are_left():
    scene = Scene(DUEL, FRAIL)
    scene.place("warrior", 0, 15, 12)
    scene.place("warrior", 1, 3, 1)
    assert ending(scene.step(100)) == ("decided", 1)
    assert (scene.tick, alive(scene)) == (1, [False, True])


def test_6_2_a_site_keeps_a_player_alive():
    scene = Scene(DUEL, FRAIL)
    scene.order("build", scene.place("pawn", 0, 15, 12), what="farm", at=tile(15, 2))
    scene.place("warrior", 1, 3, 1)
    assert scene.step(10).all("castle", 0) == []
    assert (ending(scene), alive(scene)) == ((None, None), [True, True])


def test_5_1_losing_the_last_buildings_in_one_tick_is_a_draw():
    scene = Scene(DUEL, FRAIL)
    scene.place("warrior", 1, 3, 1)
    scene.place("warrior", 0, 26, 1)
    assert ending(scene.step()) == ("draw", None)


def test_7_surrender_decides_the_game():
    scene = Scene(DUEL)
    scene.match.command(1, {"kind": "surrender"})
    assert ending(scene.step()) == ("decided", 0)


def test_the_tick_limit_ends_the_game():
    scene = Scene(DUEL, max_ticks=50)
    assert ending(scene.step(49)) == (None, None)
    assert (ending(scene.step(100)), scene.tick) == (("tick-limit", None), 50)


def test_6_2_a_team_plays_on_while_one_of_its_players_is_alive():
    scene = Scene(TEAMS, FRAIL)
    assert [player["team"] for player in scene.match.snapshot()["players"]] == [0, 1, 0, 1]
    scene.match.command(0, {"kind": "surrender"})
    assert ending(scene.step(10)) == (None, None)
    assert alive(scene) == [False, True, True, True]
    scene.place("warrior", 3, 3, 14)
    assert ending(scene.step()) == ("decided", 1)


def test_7_allies_are_healed_but_neither_attacked_nor_commanded():
    scene = Scene(TEAMS)
    warrior, ally = scene.place("warrior", 0, 10, 8), scene.place("archer", 2, 11, 8, hp=10)
    scene.order("attack", warrior, target=ally)
    assert scene.match.command(0, {"kind": "stop", "units": [ally]}) == "not-owner"
    assert scene.step(50)[ally]["hp"] == 10
    scene.order("heal", scene.place("monk", 0, 12, 8), target=ally)
    assert scene.step()[ally]["hp"] == 22
