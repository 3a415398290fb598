"""Whom units fight by themselves: on guard, on hold and on an attack-move (sections 7 and 14)."""

import pytest

from tests.tinyhold.scene import Scene, meadow, point, tile, unarmed, with_castles


def target_of(scene, unit):
    return scene[unit]["order"].get("target")


def test_9_an_idle_soldier_attacks_within_aggro_range_and_returns_to_his_post():
    scene = Scene()
    guard = scene.place("warrior", 0, 10, 5)
    near, far = scene.place("monk", 1, 16, 5), scene.place("monk", 1, 3, 5)
    assert target_of(scene.step(), guard) == near
    scene.until(lambda: near not in scene)
    assert scene[guard]["order"] == {"kind": "idle"}
    assert scene[guard]["movement"]["destination"] == tile(10, 5)
    assert scene.step(200)[guard]["pos"] == point(10, 5)
    assert scene[far]["hp"] == 35


def test_6_2_a_guard_is_not_lured_far_from_his_post():
    scene = Scene()
    guard, bait = scene.place("warrior", 0, 5, 5), scene.place("pawn", 1, 9, 5)
    scene.move(bait, 38, 5)
    assert 8 < max(scene.watch(lambda: scene.distance(guard, (5, 5)), 300)) < 9
    assert scene.where(guard) == (5, 5)


def test_9_a_guard_answers_an_attacker_beyond_aggro_range():
    scene = Scene(rules={"combat": {"aggroRange": 256}})
    guard, archer = scene.place("spearman", 0, 5, 5), scene.place("archer", 1, 9, 5)
    scene.order("hold", archer)
    scene.until(lambda: archer not in scene, 150)
    assert guard in scene


def test_9_a_guard_answers_an_enemy_that_he_once_could_not_reach():
    scene = Scene(with_castles(("." * 10 + "~" + "." * 9 + " ") * 19 + "." * 20))
    guard, archer = scene.place("spearman", 0, 7, 1), scene.place("archer", 1, 13, 1)
    scene.order("hold", archer)
    assert scene.step(20).is_idle(guard)
    scene.move(archer, 7, 19)
    scene.step(300).order("attack", archer, target=guard)
    scene.until(lambda: archer not in scene, 400)


def test_9_an_idle_pawn_fights_only_when_struck():
    scene = Scene()
    pawn, enemy = scene.place("pawn", 0, 5, 5), scene.place("pawn", 1, 7, 5, hp=8)
    assert scene.step(50).is_idle(pawn, enemy)
    scene.order("attack", enemy, target=pawn)
    scene.until(lambda: enemy not in scene, 150)
    assert scene.step(30).is_idle(pawn)


def test_7_a_unit_on_hold_strikes_what_it_reaches_and_never_moves():
    scene = Scene(rules=unarmed("pawn"))
    archer = scene.place("archer", 0, 10, 5)
    near, far = scene.place("pawn", 1, 14, 5), scene.place("pawn", 1, 10, 10)
    scene.order("hold", archer)
    scene.move(scene.crowd("monk", 0, 9, 5, 4, rows=3), 15, 5)
    assert near not in scene.step(300)
    assert (scene[archer]["order"], scene[archer]["pos"]) == ({"kind": "hold"}, point(10, 5))
    assert scene[far]["hp"] == 30


def test_7_a_move_passes_enemies_by():
    scene = Scene()
    warrior, monk = scene.place("warrior", 0, 2, 5), scene.place("monk", 1, 10, 6)
    scene.move(warrior, 20, 5)
    assert (scene.step(250).where(warrior), scene[monk]["hp"]) == ((20, 5), 35)


@pytest.mark.parametrize("sweep", [False, True])
def test_7_an_attack_move_fights_what_crosses_it_and_a_sweep_all_round(sweep):
    scene = Scene()
    warrior = scene.place("warrior", 0, 2, 5)
    crossing, aside = scene.place("monk", 1, 12, 5), scene.place("monk", 1, 22, 10)
    scene.attack_move(warrior, 35, 5, sweep)
    order = {"kind": "attack", "target": None, "to": tile(35, 5), "sweep": sweep}
    assert scene.step()[warrior]["order"] == order
    scene.until(lambda: scene.is_idle(warrior))
    assert (crossing in scene, aside in scene) == (False, not sweep)
    assert scene.where(warrior) == (35, 5)


def test_14_an_attack_move_takes_units_then_towers_then_other_buildings():
    scene = Scene(rules={"units": {"warrior": {"maxHp": 5000}}})
    warrior = scene.place("warrior", 0, 10, 8)
    farm, tower = scene.place("farm", 1, 11, 8, hp=30), scene.place("tower", 1, 10, 4, hp=30)
    monk = scene.place("monk", 1, 14, 5)
    scene.attack_move(warrior, 30, 8)
    targets = scene.watch(lambda: target_of(scene, warrior), 600)
    assert list(dict.fromkeys(targets)) == [monk, tower, farm, None]


def test_14_a_soldier_leaves_a_building_for_a_unit():
    scene = Scene()
    warrior, farm = scene.place("warrior", 0, 10, 8), scene.place("farm", 1, 11, 8)
    scene.attack_move(warrior, 30, 8)
    assert target_of(scene.step(50), warrior) == farm
    archer = scene.place("archer", 1, 6, 8)
    assert target_of(scene.step(9), warrior) == archer


def test_6_2_an_attack_move_whose_chase_is_cut_off_goes_on_to_its_goal():
    scene = Scene(with_castles("......~~~~~~ .........~~~ " + "......~~~~~~ " * 14))
    warrior, monk = scene.place("warrior", 0, 2, 1), scene.place("monk", 1, 8, 1)
    scene.attack_move(warrior, 2, 15)
    assert target_of(scene.step(5), warrior) == monk
    scene.place("farm", 0, 4, 0)
    scene.until(lambda: scene.where(warrior) == (2, 15), 300)


def fruitless_chase():
    scene = Scene(meadow(60, 20))
    warrior, runner = scene.place("warrior", 0, 5, 5), scene.place("pawn", 1, 9, 5)
    scene.attack_move(warrior, 55, 5)
    scene.move(runner, 58, 5)
    assert target_of(scene.step(), warrior) == runner
    assert 60 <= scene.until(lambda: target_of(scene, warrior) is None) < 80
    return scene, warrior, runner


def test_14_a_sweep_lets_a_runner_go_until_it_is_within_shun_range():
    scene, warrior, runner = fruitless_chase()
    assert scene[warrior]["movement"]["destination"] == tile(55, 5)
    scene.order("stop", runner)
    scene.until(lambda: target_of(scene, warrior) == runner)
    assert 512 - 8 * 22 <= scene.distance(warrior, runner) * 256 - 80 - 64 < 512


def test_14_a_new_order_lifts_the_ban():
    scene, warrior, runner = fruitless_chase()
    scene.attack_move(warrior, 55, 5)
    assert target_of(scene.step(), warrior) == runner


@pytest.mark.parametrize(("prey", "kind"), [("monk", "attack-move"), ("pawn", "attack")])
def test_14_no_leash_for_a_slower_runner_or_a_named_target(prey, kind):
    scene = Scene(meadow(60, 20))
    warrior, runner = scene.place("warrior", 0, 5, 5), scene.place(prey, 1, 10, 5)
    scene.order(kind, warrior, to=tile(55, 5), sweep=True, target=runner)
    scene.move(runner, 58, 5)
    assert set(scene.watch(lambda: target_of(scene, warrior), 400)) == {runner}
