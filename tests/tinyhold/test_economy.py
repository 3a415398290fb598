"""Gathering and returning loads (sections 6.2 and 7)."""

from itertools import groupby

import pytest

from tests.tinyhold.scene import IDLE, Scene, tile

MAP = """
    ......................TTT~~~~~~~~~~~
    ......................TTT~~~~~~~~~~~
    ..0.......G...........TTT~~~~~~~....
    ......................TTT~~~~~~~..1.
    .........................~~~~~~~....
    .........................~~~~~~~~~~~
    .........................~~~~~~~~~~~
    .........................~~~~~~~~~~~
    ..............G..........~~~~~~~~~~~
    .........................~~~~~~~~~~~
"""
MINE, OTHER_MINE = 0, 1


def tree_at(scene, tx, ty):
    return next(tree for tree in scene.all("tree") if scene.where(tree) == (tx, ty))


def loaded_pawn(scene):
    pawn = scene.place("pawn", 0, 12, 2)
    scene.order("gather", pawn, target=MINE)
    scene.until(lambda: "carrying" in scene[pawn])
    return pawn


@pytest.mark.parametrize(("resource", "cycle"), [("goldmine", 60), ("tree", 120)])
def test_6_2_the_phases_of_gathering(resource, cycle):
    scene = Scene(MAP)
    pawn = scene.place("pawn", 0, 5, 5)
    target = MINE if resource == "goldmine" else tree_at(scene, 22, 3)
    amount = scene[target]["amount"]
    scene.order("gather", pawn, target=target)
    seen = []
    while scene.step().goods() == (1000, 1000):
        seen.append(scene[pawn])
    going, working, returning = (list(run) for _, run in groupby(seen, lambda unit: unit["order"]))
    order = {"kind": "gather", "target": target, "resource": resource}
    load = {"gold": 10, "wood": 0} if resource == "goldmine" else {"gold": 0, "wood": 10}
    assert going[0]["order"] == scene[pawn]["order"] == order | {"phase": "to-resource"}
    assert working[0]["order"] == order | {"phase": "harvest"}
    assert returning[0]["order"] == order | {"phase": "to-dropoff"}
    assert len(working) == cycle
    assert all("movement" in unit and "hidden" not in unit for unit in going + returning)
    assert all(("hidden" in unit) == (resource == "goldmine") for unit in working)
    assert all(unit["carrying"] == load for unit in returning)
    assert "carrying" not in scene[pawn]
    assert scene.goods() == (1000 + load["gold"], 1000 + load["wood"])
    assert scene[target]["amount"] == amount - 10


def test_6_2_a_worker_in_the_mine_cannot_be_attacked():
    scene = Scene(MAP)
    pawn = scene.place("pawn", 0, 8, 2)
    scene.order("gather", pawn, target=MINE)
    warrior = scene.step().place("warrior", 1, 7, 2)
    scene.order("attack", warrior, target=pawn)
    assert (scene.step(58)[pawn]["hp"], scene[pawn]["hidden"]) == (30, True)
    scene.until(lambda: scene[pawn]["hp"] < 30, 20)


def test_7_a_new_order_brings_a_worker_out_of_the_mine():
    scene = Scene(MAP)
    pawn = scene.place("pawn", 0, 8, 2)
    scene.order("gather", pawn, target=MINE)
    scene.step(10).order("stop", pawn)
    assert not scene.step()[pawn].keys() & {"hidden", "carrying"}


def test_6_3_a_felled_tree_opens_the_grid_and_its_cutters_go_on():
    scene = Scene(MAP, {"arena": {"treeWood": 15}})
    pawns, tree = scene.crowd("pawn", 0, 3, 20, 1, rows=3), tree_at(scene, 22, 2)
    scene.order("gather", pawns, target=tree)
    scene.until(lambda: tree not in scene)
    assert all(grid[2 * 36 + 22] for grid in scene.match.engine.grids())
    assert all(scene[scene[pawn]["order"]["target"]]["type"] == "tree" for pawn in pawns)
    scene.until(lambda: scene.is_idle(*pawns), 9000, every=100)
    assert (scene.all("tree"), scene.goods()) == ([], (1000, 1000 + 12 * 15))


def test_6_2_miners_go_on_to_a_mine_nearby_and_bring_home_the_last_gold():
    scene = Scene(MAP, {"arena": {"mineGold": 45}})
    pawns = scene.crowd("pawn", 0, 4, 6, 1, rows=4)
    scene.order("gather", pawns, target=MINE)
    scene.step().until(lambda: scene.is_idle(*pawns), every=20)
    assert (scene.all("goldmine"), scene.goods()) == ([], (1090, 1000))


def test_6_2_a_tree_deep_in_the_wood_is_given_up():
    scene = Scene(MAP)
    pawn = scene.place("pawn", 0, 20, 1)
    scene.order("gather", pawn, target=tree_at(scene, 23, 1))
    assert scene.step(20).is_idle(pawn)


@pytest.mark.parametrize("count", [10, 50])
def test_6_2_workers_never_jam_at_a_mine(count):
    scene = Scene(MAP, {"arena": {"mineGold": 60_000}})
    pawns = scene.crowd("pawn", 0, count, 0, 5, rows=5)
    scene.order("gather", pawns, target=MINE)
    scene.step(300)
    for _ in range(5):
        phases = scene.watch(lambda: [scene[pawn]["order"]["phase"] for pawn in pawns], 250)
        assert all(len(set(one_pawn)) == 3 for one_pawn in zip(*phases, strict=True))
    assert scene.goods()[0] - 1000 > 70 * count


def test_7_a_returned_load_counts_on_arrival_and_the_worker_then_stands():
    scene = Scene(MAP)
    pawn, other = loaded_pawn(scene), scene.place("pawn", 0, 5, 8)
    scene.order("hold", other)
    scene.order("return-resources", [other, pawn])
    assert scene.step()[pawn]["order"] == {"kind": "return", "target": None}
    assert scene[other]["order"] == {"kind": "hold"}
    scene.until(lambda: scene.goods() != (1000, 1000))
    assert scene.distance(pawn, scene.all("castle")[0]) < 3.5
    assert scene.step(50).is_idle(pawn)
    assert scene.goods() == (1010, 1000)


@pytest.mark.parametrize("named", [False, True])
def test_7_a_load_goes_to_the_named_or_else_the_nearest_finished_castle(named):
    scene = Scene(MAP)
    home, outpost = scene.all("castle")[0], scene.place("castle", 0, 17, 1)
    pawn = loaded_pawn(scene)
    scene.order("return-resources", pawn, target=home if named else None)
    assert scene.step()[pawn]["order"]["target"] == (home if named else None)
    scene.until(lambda: scene.is_idle(pawn))
    assert scene.distance(pawn, home if named else outpost) < 3.5


@pytest.mark.parametrize("named", [False, True])
def test_7_when_its_castle_falls_a_carrier_turns_to_another(named):
    scene = Scene(MAP)
    outpost, pawn = scene.place("castle", 0, 17, 1, hp=1), loaded_pawn(scene)
    scene.order("return-resources", pawn, target=outpost if named else None)
    scene.order("attack", scene.step().place("warrior", 1, 20, 2), target=outpost)
    scene.until(lambda: outpost not in scene, 5)
    assert scene[pawn]["order"] == {"kind": "return", "target": None}
    assert scene[pawn]["movement"]["destination"] == tile(4, 2)


def test_7_with_nowhere_to_take_it_the_load_stays_in_hand():
    scene = Scene(MAP, {"buildings": {"castle": {"acceptsResources": False}}})
    pawn = loaded_pawn(scene)
    scene.order("return-resources", pawn)
    assert scene.step(20)[pawn]["order"] == IDLE
    assert scene[pawn]["carrying"] == {"gold": 10, "wood": 0}
