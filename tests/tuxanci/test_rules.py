import pytest

from core_ext.tuxanci.names import FIRE, SWITCH
from orchestrator.tuxanci import (
    AMMO,
    BOMBBALL,
    DOWN,
    DUAL,
    EXPLOSION,
    FOUR_WAY,
    GHOST,
    LASER,
    LEFT,
    MINE,
    MINES,
    NO_BONUS,
    PISTOL,
    RIGHT,
    SCATTER,
    SPEED,
    TELEPORT,
    TOMMY,
    UP,
    Layout,
    Pipe,
    Rectangle,
)
from tests.tuxanci.support import OPEN, Scene, corner

WALLED = Layout(800, 600, walls=(Rectangle(300, 0, 40, 600),))
PADS = Layout(800, 600, teleports=(Rectangle(200, 100, 58, 58), Rectangle(500, 300, 58, 58)))


def duel(gun=PISTOL, layout=OPEN, bonus=NO_BONUS, their_bonus=NO_BONUS):
    scene = Scene(layout)
    return scene, scene.tux(100, 100, RIGHT, gun, bonus), scene.tux(400, 100, bonus=their_bonus)


def test_a_new_direction_only_turns():
    scene, a, _ = duel()
    scene.act(a, DOWN)
    assert corner(a) == (100, 100)
    scene.act(a, DOWN, DOWN)
    assert corner(a) == (100, 114)


@pytest.mark.parametrize(
    ("layout", "bonus", "direction", "x"),
    [
        (WALLED, NO_BONUS, RIGHT, 268),
        (WALLED, SPEED, RIGHT, 268),
        (OPEN, NO_BONUS, RIGHT, 366),
        (WALLED, NO_BONUS, LEFT, -12),
        (WALLED, GHOST, RIGHT, 779),
    ],
)
def test_walls_tuxes_and_edges_stop_a_walk(layout, bonus, direction, x):
    scene, a, _ = duel(layout=layout, bonus=bonus)
    scene.act(a, *[direction] * 150)
    assert corner(a) == (x, 100)


def test_speed_doubles_the_step_for_500_ticks():
    scene, a, _ = duel()
    scene.item(SPEED, 135, 100)
    scene.act(a, RIGHT, RIGHT)
    assert corner(a) == (121, 100)
    scene.run(499, a)
    assert a.me.bonus == SPEED
    scene.run(1, a)
    assert a.me.bonus == NO_BONUS


@pytest.mark.parametrize(
    ("gun", "count", "speed"),
    [
        (PISTOL, 1, 5),
        (DUAL, 2, 6),
        (SCATTER, 5, 8),
        (TOMMY, 10, 6),
        (LASER, 100, 10),
        (BOMBBALL, 1, 10),
    ],
)
@pytest.mark.parametrize(("bonus", "ways"), [(NO_BONUS, 1), (FOUR_WAY, 4)])
def test_each_gun_fires_its_shots(gun, count, speed, bonus, ways):
    scene = Scene()
    a = scene.tux(400, 300, RIGHT, gun, bonus)
    scene.act(a, FIRE)
    scene.run(25, a)
    shots = scene.news("shot")
    assert len(shots) == count * ways
    assert {max(abs(shot[3]), abs(shot[4])) for shot in shots} == {speed}
    assert len({shot[5] for shot in shots}) == ways
    assert (a.me.rounds, a.me.alive) == (4, True)


@pytest.mark.parametrize("gun", [PISTOL, DUAL, SCATTER, TOMMY, LASER, BOMBBALL])
def test_a_hit_kills_and_scores_once(gun):
    scene, a, b = duel(gun)
    scene.act(a, FIRE)
    scene.run(20, a, b)
    assert (a.me.score, b.me.score, b.me.alive) == (1, 0, False)


def test_a_corpse_ignores_actions_and_is_back_in_two_seconds():
    scene = Scene(max_items=20)
    a, b = scene.tux(100, 100), scene.tux(130, 100, UP, LASER, SPEED)
    scene.act(a, FIRE)
    scene.run(1, b)
    scene.act(b, LEFT)
    scene.run(39, b)
    assert (b.me.alive, b.me.facing, b.items()) == (False, UP, [])
    scene.run(1, b)
    assert (b.me.alive, b.me.gun, b.me.rounds, b.me.bonus) == (True, PISTOL, 5, NO_BONUS)
    assert len(b.items()) == 1


def test_cooldown_switching_and_reloading():
    scene = Scene()
    a = scene.tux(100, 100, rounds=1)
    scene.item(SCATTER, 135, 100)
    scene.act(a, RIGHT)
    assert (a.me.gun, a.me.rounds) == (SCATTER, 5)
    scene.act(a, SWITCH, FIRE)
    assert (a.me.gun, a.me.ammo(PISTOL)) == (SCATTER, 0)
    for _ in range(50):
        scene.run(1)
        scene.act(a, FIRE)
    assert a.me.rounds == 0
    scene.run(49, a)
    assert a.me.rounds == 0
    scene.run(1, a)
    assert (a.me.gun, a.me.rounds) == (PISTOL, 5)


@pytest.mark.parametrize(("gun", "rounds"), [(LASER, 5), (MINES, 4)])
def test_the_ammo_bonus_pays_for_all_but_mines(gun, rounds):
    scene, a, _ = duel(gun, bonus=AMMO)
    scene.act(a, FIRE)
    assert a.me.rounds == rounds


def test_no_round_is_spent_on_a_mine_that_has_no_room():
    scene = Scene(WALLED)
    a = scene.tux(340, 100, RIGHT, MINES)
    scene.act(a, FIRE)
    assert (a.me.rounds, a.items()) == (5, [])


def test_a_shot_sets_off_a_mine_for_its_layer():
    scene, a, b = duel()
    scene.item(MINE, 360, 110, author=b.me.id)
    scene.act(a, FIRE)
    scene.run(7, a, b)
    assert [(item.kind, item.x, item.y) for item in a.items()] == [(EXPLOSION, 367, 115)]
    assert (a.me.score, b.me.score, b.me.alive, a.shots()) == (0, -1, False, [])
    scene.run(9, a)
    assert a.items() == []


def test_an_explosion_swallows_a_shot_that_had_a_clear_way_when_the_tick_began():
    scene = Scene()
    a, b = scene.tux(100, 100), scene.tux(160, 30, DOWN)
    scene.item(MINE, 125, 110)
    scene.item(GHOST, 160, 30)
    scene.run(1)
    scene.act(b, FIRE)
    scene.act(a, FIRE)
    scene.run(1, b)
    assert b.shots() == []


@pytest.mark.parametrize(("bonus", "score"), [(NO_BONUS, 0), (GHOST, 1)])
def test_walls_stop_all_shots_but_a_ghosts(bonus, score):
    scene, a, _ = duel(layout=WALLED, bonus=bonus)
    scene.act(a, FIRE)
    scene.run(10, a)
    assert (a.me.score, a.shots()) == (score, [])


def test_a_ghost_minds_shots_but_not_mines_and_outlasts_its_time_in_a_wall():
    scene = Scene(WALLED)
    a = scene.tux(305, 100, bonus=GHOST, bonus_ticks=2)
    scene.item(EXPLOSION, 280, 80)
    scene.run(20, a)
    assert (a.me.alive, a.me.bonus) == (True, GHOST)
    scene.act(a, *[RIGHT] * 5)
    scene.run(1, a)
    assert a.me.bonus == NO_BONUS
    scene, a, b = duel(their_bonus=GHOST)
    scene.act(a, FIRE)
    scene.run(10, b)
    assert not b.me.alive


def test_the_teleport_bonus_carries_a_tux_out_of_a_hit():
    scene, a, b = duel(their_bonus=TELEPORT)
    scene.act(a, FIRE)
    scene.run(9, a, b)
    assert (b.me.alive, a.me.score, len(a.shots())) == (True, 0, 1)
    assert corner(b) != (400, 100)


def test_a_bombball_bounces_and_then_can_hit_its_author():
    scene, a, _ = duel(BOMBBALL, WALLED)
    scene.act(a, FIRE)
    scene.run(3)
    first, bounced, *_ = scene.news("shot")
    assert (first[3:5], first[8], bounced[8]) == ((10, 0), 0, 1)
    assert (bounced[3] in (-10, 0), abs(bounced[4])) == (True, 10)


@pytest.mark.parametrize(
    ("facing", "place"),
    [(UP, (529, 250)), (DOWN, (529, 378)), (LEFT, (450, 329)), (RIGHT, (578, 329))],
)
def test_a_teleport_puts_a_tux_beside_the_other(facing, place):
    scene = Scene(PADS)
    a = scene.tux(190, 100, facing)
    scene.run(1, a)
    assert corner(a) == place


def test_a_shot_leaves_a_teleport_in_any_direction():
    exits = set()
    for seed in range(30):
        scene = Scene(PADS, seed)
        scene.act(scene.tux(100, 100), FIRE)
        scene.run(3)
        exits.add(scene.news("module moveshot")[0][1:])
    assert exits == {
        (563, 315, 5, 0, 6),
        (490, 315, -5, 0, 4),
        (515, 363, 0, 5, 2),
        (515, 290, 0, -5, 8),
    }


@pytest.mark.parametrize(("mouth", "score"), [(LEFT, -1), (UP, 0)])
def test_only_a_pipes_mouth_takes_a_shot(mouth, score):
    pipes = Pipe(Rectangle(200, 100, 80, 50), mouth, 1), Pipe(Rectangle(100, 300, 50, 80), UP, 0)
    scene = Scene(Layout(800, 600, pipes=pipes))
    a = scene.tux(100, 100)
    scene.act(a, FIRE)
    scene.run(10, a)
    assert (a.me.score, len(scene.news("del"))) == (score, 1)


def test_pickups_are_replaced_by_all_twelve_kinds_up_to_the_limit():
    scene = Scene(items=200, max_items=150)
    items = scene.tux(-20, -20).items()
    assert len(items) == 150
    assert {item.kind for item in items} == {*range(1, 7), *range(10, 16)}
