"""Walks, groups and crowds, and what happens when a walk gets nowhere (section 6.2)."""

import random

import pytest

from tests.tinyhold.scene import IDLE, UNITS, Scene, meadow, point, tile, unarmed, with_castles

GAP = with_castles(
    "\n".join("." * 20 + ("..." if row in (9, 10) else "TTT") + "." * 20 for row in range(20))
)
PASS = """
    ..........~~~~~.................
    .0........~~~~~.................
    ..........~~~~~.......G.........
    ................................
    ..........~~~~~.................
    ..........~~~~~...............1.
    ..........~~~~~.................
"""


def blocked_pass():
    """An enemy holds the only way, and nobody can hurt him."""
    scene = Scene(PASS, {"units": {"monk": {"armor": 99}}, "arena": {"minDamage": 0}})
    scene.order("hold", scene.place("monk", 1, 12, 3))
    return scene


def stalls_until_idle(scene, unit):
    stalls = []
    while not scene.step().is_idle(unit):
        stalls.append(scene[unit].get("movement", {}).get("stalledTicks", 0))
        assert len(stalls) < 3000
    assert max(stalls) == 399
    assert scene.where(unit)[0] <= 12
    return stalls.count(399)


@pytest.mark.parametrize("what", UNITS)
def test_6_2_a_move_goes_at_the_unit_s_speed_to_the_middle_of_the_tile(what):
    scene = Scene()
    unit = scene.place(what, 0, 2, 5)
    scene.order("move", unit, to={"x": 12 * 256 + 3, "y": 5 * 256 + 250})
    assert scene.step()[unit]["order"] == {"kind": "move", "to": tile(12, 5)}
    assert scene[unit]["movement"] == {"destination": tile(12, 5), "stalledTicks": 0}
    assert scene[unit]["pos"]["x"] == point(2, 5)["x"] + UNITS[what]["speed"]
    ticks = 1 + scene.until(lambda: scene.is_idle(unit))
    assert ticks == pytest.approx(10 * 256 / UNITS[what]["speed"], abs=1)
    assert scene[unit]["pos"] == point(12, 5)


def test_7_stop_ends_a_walk():
    scene = Scene()
    unit = scene.place("warrior", 0, 2, 5)
    scene.move(unit, 30, 5)
    position = scene.step(10)[unit]["pos"]
    scene.order("stop", unit)
    assert scene.step(10).is_idle(unit)
    assert scene[unit]["pos"] == position


def test_6_2_a_group_shares_its_goal_and_spreads_out_round_it():
    scene = Scene()
    units = scene.crowd("warrior", 0, 25, 1, 1, rows=5)
    scene.move(units, 30, 10)
    scene.step()
    assert all(scene[unit]["order"]["to"] == tile(30, 10) for unit in units)
    assert len({tuple(scene[unit]["movement"]["destination"].values()) for unit in units}) == 25
    scene.until(lambda: scene.is_idle(*units), 520, every=10)
    assert max(scene.distance(unit, (30, 10)) for unit in units) < 4.5
    scene.step(60)
    assert min(scene.distance(a, b) for a in units for b in units if a < b) > 0.58
    assert len({str(at) for at in scene.watch(lambda: scene.entities, 10)}) == 1


@pytest.mark.parametrize("head_on", [False, True])
def test_6_2_fifty_units_get_through_a_gap_of_two_tiles(head_on):
    scene = Scene(GAP, {"start": {"popCapMax": 100}})
    east = scene.crowd("warrior", 0, 50, 3, 5, rows=10)
    west = scene.crowd("spearman", 0, 50 * head_on, 35, 5, rows=10)
    scene.move(east, 36, 3)
    if west:
        scene.move(west, 6, 16)
    scene.step().until(lambda: scene.is_idle(*east, *west), 1200, every=20)
    assert max(scene.distance(unit, (36, 3)) for unit in east) < 8
    assert all(scene.distance(unit, (6, 16)) < 8 for unit in west)


@pytest.mark.parametrize("seed", range(12))
def test_6_2_no_unit_is_caught_on_a_corner(seed):
    dice = random.Random(seed)
    rows = ["".join(dice.choices(".T", [4, 1], k=30)) for _ in range(24)]
    scene = Scene(with_castles("\n".join("....." + row + "....." for row in rows)))
    units = scene.crowd("spearman", 0, 30, 0, 4, rows=10)
    scene.move(units, 38, 12)
    scene.step().until(lambda: scene.is_idle(*units), 900, every=20)
    assert max(scene.distance(unit, (38, 12)) for unit in units) < 8


def test_6_2_a_unit_stops_beside_a_tile_that_another_holds():
    scene = Scene()
    holder, walker = scene.place("warrior", 0, 10, 5), scene.place("warrior", 0, 5, 5)
    scene.order("hold", holder)
    scene.move(walker, 10, 5)
    scene.step().until(lambda: scene.is_idle(walker), 120)
    assert scene[holder]["pos"] == point(10, 5)
    assert scene.distance(walker, holder) < 1.2


def test_6_2_a_walker_slides_round_an_enemy_on_hold():
    scene = Scene()
    scene.order("hold", scene.place("monk", 1, 10, 5))
    walker = scene.place("warrior", 0, 5, 5)
    scene.move(walker, 15, 5)
    scene.step().until(lambda: scene.where(walker) == (15, 5), 160)


@pytest.mark.parametrize("speed", [16, 22, 31, 40])
@pytest.mark.parametrize("what", UNITS)
def test_a_crowd_cannot_squeeze_past_an_enemy_on_hold(what, speed):
    units = {name: {"speed": speed, "maxHp": 5000} for name in UNITS}
    scene = Scene(PASS, {"units": units})
    guard = scene.place("warrior", 1, 12, 3)
    scene.order("hold", guard)
    crowd = scene.crowd(what, 0, 12, 6, 2, rows=3)
    scene.move(crowd, 18, 3)
    scene.step(380)
    assert max(scene[unit]["pos"]["x"] for unit in crowd) < scene[guard]["pos"]["x"] + 128


def test_6_2_a_move_is_given_up_after_400_ticks_without_progress():
    scene = blocked_pass()
    unit = scene.place("pawn", 0, 8, 3)
    scene.move(unit, 18, 3)
    assert stalls_until_idle(scene, unit) == 1


def test_6_2_a_stalled_attack_move_ends():
    scene = blocked_pass()
    unit = scene.place("monk", 0, 8, 3)
    scene.attack_move(unit, 18, 3)
    assert stalls_until_idle(scene, unit) == 1


def test_6_2_a_stalled_walk_to_the_rally_point_ends():
    scene = blocked_pass()
    scene.order("rally", scene.all("castle")[0], to=tile(18, 3))
    scene.order("train", scene.all("castle")[0], what="pawn")
    assert stalls_until_idle(scene, scene.step(180).all("pawn")[0]) == 1


@pytest.mark.parametrize("kind", ["gather", "build", "repair", "attack", "heal"])
def test_6_2_an_order_with_a_target_makes_three_attempts(kind):
    scene = blocked_pass()
    unit = scene.place("monk" if kind == "heal" else "pawn", 0, 8, 3)
    fields = {
        "gather": {"target": scene.all("goldmine")[0]},
        "build": {"what": "farm", "at": tile(27, 0)},
        "repair": {"target": scene.place("farm", 0, 16, 5, hp=1)},
        "attack": {"target": scene.all("castle")[1]},
        "heal": {"target": scene.place("pawn", 0, 20, 6, hp=1)},
    }
    scene.order(kind, unit, **fields[kind])
    assert stalls_until_idle(scene, unit) == 3


@pytest.mark.parametrize("kind", ["gather", "return-resources"])
def test_6_2_after_three_attempts_the_load_stays_in_hand(kind):
    scene = blocked_pass()
    pawn = scene.place("pawn", 0, 20, 2)
    scene.order("gather", pawn, target=scene.all("goldmine")[0])
    scene.until(lambda: "carrying" in scene[pawn])
    if kind != "gather":
        scene.order(kind, pawn)
    assert 1200 < scene.until(lambda: scene.is_idle(pawn), every=10) < 1800
    assert scene[pawn]["carrying"] == {"gold": 10, "wood": 0}


def test_6_2_a_stalled_follower_sets_out_again_at_once():
    scene = blocked_pass()
    unit, leader = scene.place("pawn", 0, 8, 3), scene.place("pawn", 0, 18, 3)
    scene.order("follow", unit, target=leader)
    stalls = scene.watch(lambda: scene[unit]["movement"]["stalledTicks"], 2200)
    assert stalls.count(399) > 3
    assert scene[unit]["order"] == {"kind": "follow", "target": leader}


def test_6_2_a_walk_to_an_unreachable_tile_ends_without_waiting():
    scene = Scene(meadow(40, 10))
    units = [scene.place("warrior", 0, 5, 5), scene.place("warrior", 0, 8, 5)]
    scene.move(units[0], 20, 19)
    scene.attack_move(units[1], 20, 19)
    assert scene.step().is_idle(*units)


def test_6_2_a_move_into_the_water_stops_at_the_shore():
    scene = Scene(meadow(40, 10))
    unit = scene.place("warrior", 0, 20, 2)
    scene.move(unit, 20, 13)
    scene.step().until(lambda: scene.is_idle(unit))
    assert scene.where(unit) == (20, 9)


@pytest.mark.parametrize("site", [(17, 3), (8, 3)], ids=["on the destination", "across the way"])
def test_6_2_a_walk_ends_when_a_building_closes_it(site):
    scene = Scene(PASS)
    unit = scene.place("warrior", 0, 4, 3)
    scene.move(unit, 18, 3)
    scene.step(5).place("farm", 0, *site)
    assert scene.step().is_idle(unit)


def test_6_2_a_walk_goes_round_a_new_building():
    scene = Scene()
    unit = scene.place("warrior", 0, 4, 5)
    scene.move(unit, 20, 5)
    scene.step(5).place("barracks", 0, 10, 4)
    assert max(scene.watch(lambda: scene[unit]["movement"]["stalledTicks"], 150)) < 8
    scene.until(lambda: scene.where(unit) == (20, 5), 60)


def test_7_a_follower_keeps_up_until_its_leader_dies():
    scene = Scene(rules=unarmed("spearman"))
    unit, leader = scene.place("spearman", 0, 2, 5), scene.place("pawn", 0, 6, 5, hp=1)
    scene.order("follow", unit, target=leader)
    scene.move(leader, 30, 15)
    assert max(scene.watch(lambda: scene.distance(unit, leader), 400)) <= 4.1
    assert scene.distance(unit, leader) < 2
    assert "movement" not in scene[unit]
    scene.place("warrior", 1, 31, 15)
    scene.until(lambda: leader not in scene)
    assert scene[unit]["order"] == IDLE


@pytest.mark.parametrize("kind", ["attack", "follow"])
def test_7_repeating_an_order_does_not_slow_the_unit(kind):
    scene = Scene()
    once, often = scene.place("warrior", 0, 2, 4), scene.place("warrior", 0, 2, 8)
    target = scene.place("monk", 1, 35, 6)
    scene.order(kind, once, target=target)
    for _ in range(25):
        scene.order(kind, often, target=target)
        scene.step(4)
    assert scene[often]["pos"]["x"] == scene[once]["pos"]["x"]
