"""Blows, aim, recovery and healing (sections 9 and 14)."""

import pytest

from tests.tinyhold.scene import UNITS, Scene, point, tile, unarmed

TOUGH_MONK = {"units": {"monk": {"maxHp": 60_000}}}


def blows(scene, victim, ticks):
    return scene.changes(lambda: -scene[victim]["hp"], ticks)


@pytest.mark.parametrize(
    ("attacker", "victim", "least", "most"),
    [
        ("warrior", "pawn", 9, 15),
        ("warrior", "warrior", 7, 13),
        ("archer", "warrior", 19, 21),
        ("spearman", "archer", 20, 24),
        ("spearman", "monk", 37, 41),
        ("pawn", "castle", 1, 2),
        ("tower", "monk", 16, 24),
    ],
)
def test_9_and_14_damage_is_spread_plus_bonus_less_armour(attacker, victim, least, most):
    rules = {"units": {victim: {"maxHp": 60_000}}} if victim in UNITS else {}
    scene = Scene(rules=rules)
    target, striker = scene.place(victim, 1, 10, 5), scene.place(attacker, 0, 8, 5)
    scene.match.command(1, {"kind": "follow", "units": [target], "target": striker})
    if attacker in UNITS:
        scene.order("attack", striker, target=target)
    assert set(blows(scene, target, 2000).values()) == set(range(least, most + 1))


@pytest.mark.parametrize("what", ["pawn", "warrior", "spearman", "archer"])
def test_6_2_and_14_a_standing_unit_strikes_once_per_cooldown(what):
    scene, cooldown = Scene(rules=TOUGH_MONK), UNITS[what]["attack"]["cooldown"]
    unit, monk = scene.place(what, 0, 9, 5), scene.place("monk", 1, 10, 5)
    scene.order("attack", unit, target=monk)
    first, *later = blows(scene, monk, 3 * cooldown)
    assert first == (18 if what == "archer" else 1)
    assert later == [first + cooldown, first + 2 * cooldown]
    assert scene[unit]["order"] == {"kind": "attack", "target": monk, "to": None, "sweep": False}
    scene.step(first)
    assert scene.watch(lambda: scene[unit]["cooldown"], cooldown - 1) == [
        *range(cooldown - 1, 0, -1)
    ]


def test_14_after_a_chase_the_tick_of_stopping_is_no_aim():
    scene = Scene(rules=TOUGH_MONK)
    archer, monk = scene.place("archer", 0, 2, 5), scene.place("monk", 1, 12, 5)
    scene.order("attack", archer, target=monk)
    scene.step().until(lambda: "movement" not in scene[archer])
    assert scene.distance(archer, monk) == pytest.approx(4 + 2 * 72 / 256, abs=0.1)
    # It stood for the one tick in which it took the order.
    assert scene.until(lambda: scene[archer]["cooldown"]) == 18 - 1


def test_14_the_tick_in_which_a_walk_ends_is_aim():
    scene = Scene(rules=TOUGH_MONK)
    archer = scene.place("archer", 0, 6, 5)
    scene.place("monk", 1, 12, 5)
    scene.move(archer, 9, 5)
    scene.step().until(lambda: "movement" not in scene[archer])
    assert scene.until(lambda: scene[archer]["cooldown"]) == 17


def test_14_a_drawn_bow_lasts_the_walk_and_a_shot_undoes_it():
    scene = Scene(rules=TOUGH_MONK)
    archer, monk = scene.place("archer", 0, 2, 5), scene.place("monk", 1, 12, 5)
    scene.step(18).order("attack", archer, target=monk)
    scene.step().until(lambda: "movement" not in scene[archer])
    assert scene[archer]["cooldown"] == 30
    scene.step(5).move(archer, 20, 6)
    scene.step(40).order("attack", archer, target=monk)
    assert scene.until(lambda: scene[archer]["cooldown"]) == 18 - 5


def test_14_neither_pushing_nor_a_change_of_target_undoes_the_aim():
    scene = Scene(rules=TOUGH_MONK)
    archer, *_ = (scene.place(what, 0, 9, 5) for what in ("archer", "pawn", "pawn"))
    monks = scene.crowd("monk", 1, 2, 11, 5, rows=2)
    for monk in monks:
        scene.order("attack", archer, target=monk)
        scene.step(8)
    assert scene[archer]["pos"] != point(9, 5)
    assert min(blows(scene, monks[1], 10)) == 18


def test_14_a_spearman_stands_for_16_ticks_after_a_blow_and_keeps_his_walk():
    scene, attack = Scene(), UNITS["spearman"]["attack"]
    spearman, monk = scene.place("spearman", 0, 9, 5), scene.place("monk", 1, 10, 5)
    assert monk not in scene.step()
    scene.move(spearman, 2, 5)
    for recovery_left in range(15, -1, -1):
        unit = scene.step()[spearman]
        assert unit["pos"] == point(9, 5)
        assert unit["movement"] == {"destination": tile(2, 5), "stalledTicks": 0}
        assert unit["cooldown"] - (attack["cooldown"] - attack["recovery"]) == recovery_left
    assert scene.step()[spearman]["pos"]["x"] == point(9, 5)["x"] - 25


def test_14_a_recovering_spearman_is_still_pushed():
    scene = Scene()
    spearman, _ = scene.place("spearman", 0, 9, 5), scene.place("monk", 1, 10, 5)
    scene.step().place("pawn", 0, 9, 5)
    assert scene.step(4)[spearman]["pos"] != point(9, 5)


def test_5_1_blows_of_one_tick_land_together():
    scene = Scene()
    for slot in (0, 1):
        scene.place("warrior", slot, 9 + slot, 5, hp=1)
    assert scene.step().all("unit") == []


def test_9_a_tower_shoots_six_tiles_once_it_is_built():
    scene = Scene(rules=TOUGH_MONK)
    scene.order("build", scene.place("pawn", 0, 7, 4), what="tower", at=tile(8, 4))
    near, far = scene.place("monk", 1, 15, 4), scene.place("monk", 1, 8, 12)
    assert scene.step(750)[near]["hp"] == 60_000
    assert len(blows(scene, near, 4 * 27)) == 4
    scene.move(near, 30, 4)
    assert scene.step(300)[far]["hp"] == 60_000


def test_9_a_monk_heals_12_from_three_tiles_and_pays_in_mana():
    scene = Scene()
    monk, patient = scene.place("monk", 0, 2, 5), scene.place("warrior", 0, 20, 5, hp=30)
    scene.order("heal", monk, target=patient)
    assert scene.step()[monk]["order"] == {"kind": "heal", "target": patient}
    scene.until(lambda: scene[patient]["hp"] > 30)
    assert scene.distance(monk, patient) == pytest.approx(3 + (72 + 80) / 256, abs=0.1)
    assert (scene[patient]["hp"], scene[monk]["mana"], scene[monk]["cooldown"]) == (42, 90, 45)
    now = scene.tick
    assert scene.changes(lambda: scene[patient]["hp"], 100) == {now + 45: 12, now + 90: 6}
    assert scene.is_idle(monk)
    assert scene[monk]["mana"] == 80
    assert scene.step(300)[monk]["mana"] == 100


def test_9_an_idle_monk_heals_by_himself_while_his_mana_lasts():
    scene = Scene(rules={"units": {"warrior": {"maxHp": 500}}, "manaRegenPerTick": 0})
    monk, patient = scene.place("monk", 0, 2, 5), scene.place("warrior", 0, 7, 5, hp=1)
    assert (scene.step(1000)[patient]["hp"], scene[monk]["mana"]) == (121, 0)


def test_7_an_archer_shoots_across_water_that_a_warrior_gives_up_on():
    picture = (
        "..........~~..........\n" * 6 + ".0........~~........1.\n" + "..........~~" + "." * 10
    )
    scene = Scene(picture, unarmed("pawn"))
    archer, warrior = scene.place("archer", 0, 1, 1), scene.place("warrior", 0, 1, 2)
    pawn = scene.place("pawn", 1, 12, 1)
    scene.order("attack", [archer, warrior], target=pawn)
    assert scene.step(20).is_idle(warrior)
    scene.until(lambda: pawn not in scene, 300)


@pytest.mark.parametrize("start", [(5, 5), (5, 10), (16, 4)])
@pytest.mark.parametrize("target", ["farm", "monk"])
def test_the_shortest_weapon_reaches_its_target(start, target):
    small = {"pawn": {"radius": 1, "attack": {"range": 1}}, "monk": {"radius": 1}}
    scene = Scene(rules={"units": small})
    victim, pawn = scene.place(target, 1, 10, 10), scene.place("pawn", 0, *start)
    health = scene[victim]["hp"]
    scene.order("attack", pawn, target=victim)
    scene.until(lambda: scene[victim]["hp"] < health, 200)
