import contextlib
import random

import pytest

from core_ext.tuxanci import staging
from core_ext.tuxanci.engine import Engine
from core_ext.tuxanci.field import Field
from core_ext.tuxanci.names import FIRE
from core_ext.tuxanci.referee import Referee
from core_ext.tuxanci.view import View
from orchestrator.tuxanci import (
    HIDDEN,
    HORIZON,
    LEFT,
    MINE,
    NO_BONUS,
    RIGHT,
    SPEED,
    UP,
    Layout,
    Match,
    Rectangle,
)
from tests.tuxanci.support import Scene
from tuxanci_bots.fighters import Collector


def test_a_hidden_tux_stays_where_it_was_last_seen():
    scene = Scene()
    a, b = scene.tux(100, 100), scene.tux(400, 300)
    scene.run(1, a)
    scene.item(HIDDEN, 435, 300)
    scene.act(b, *[RIGHT] * 10)
    scene.run(30, a, b)
    [enemy] = a.enemies
    assert (enemy.visible, enemy.x, enemy.bonus, b.me.x) == (False, 415, HIDDEN, 485)
    assert scene.news("newtux")[0][1:3] == (-100, -100)
    scene.run(470, a)
    assert (enemy.visible, enemy.x) == (True, 485)


def test_dying_by_its_own_mine_does_not_show_where_a_hidden_tux_is():
    scene = Scene()
    a, b = scene.tux(100, 100), scene.tux(400, 300)
    scene.run(1, a)
    scene.item(HIDDEN, 435, 300)
    scene.item(MINE, 495, 310, author=b.me.id)
    scene.act(b, RIGHT)
    scene.run(1, a)
    scene.act(b, *[RIGHT] * 9)
    scene.run(1, a)
    [enemy] = a.enemies
    assert {fields[1:3] for fields in scene.news("newtux")} == {(-100, -100)}
    assert (enemy.alive, enemy.score, enemy.visible, enemy.x) == (False, -1, False, 415)


def test_far_tuxes_and_shots_are_unknown_until_a_server_would_tell():
    scene = Scene(Layout(2500, 2500))
    a, b = scene.tux(100, 100), scene.tux(1700, 100, LEFT)
    scene.run(1, a)
    scene.act(b, FIRE, *[LEFT] * 20)
    scene.run(18, a, b)
    assert (a.enemies[0].visible, a.enemies[0].x, a.shots()) == (False, 1715, [])
    assert len(b.shots()) == 1
    scene.run(1, a)
    assert (a.enemies[0].visible, a.enemies[0].x) == (True, 1575)
    scene.run(5, a)
    assert [shot.dx for shot in a.shots()] == [-40]


def test_one_move_and_one_trigger_a_tick():
    match = Match()
    view = match.view(0)
    assert [view.move(UP), view.move(LEFT), view.switch(), view.fire()] == [True, False] * 2
    totals = match.step().engine.totals(0)
    assert (view.me.facing, totals["rejected_commands"], totals["fired"]) == (UP, 2, 0)
    with pytest.raises(ValueError, match="a direction is"):
        view.move(5)


def test_line_of_fire_and_safe_ticks_agree_with_what_happens():
    chance, hits = random.Random(1), 0
    for _ in range(400):
        scene = Scene(Layout(800, 600, walls=(Rectangle(300, 200, 20, 100),)))
        a = scene.tux(chance.choice([150, 480]), 285)
        b = scene.tux(chance.choice([220, 380]), chance.randrange(260, 320))
        aim = a.line_of_fire(b.me.x, b.me.y)
        facing = RIGHT if b.me.x > a.me.x else LEFT
        scene.act(a, UP, facing, FIRE)
        scene.run(1, b)
        safe = b.safe_ticks() if b.me.alive else -1
        scene.run(HORIZON, b)
        assert (aim == facing) == (safe < HORIZON) == (not b.me.alive)
        hits += not b.me.alive
    assert 50 < hits < 350


@pytest.mark.parametrize("arena", ["random-walls", "random-pipes"])
@pytest.mark.parametrize("bonus", [NO_BONUS, SPEED])
def test_way_to_leads_everywhere_and_round_mines(arena, bonus):
    for seed in range(60):
        match = Match(arena, seed)
        start, goal = match.view(0).me, match.view(1).me
        scene = Scene(match.view(0).layout)
        a = scene.tux(start.x - 15, start.y - 15, bonus=bonus)
        if min(abs(tux.x - 400) + abs(tux.y - 300) for tux in (start, goal)) > 90:
            scene.item(MINE, 393, 295)
        while (direction := a.way_to(goal.x, goal.y)) and a.tick < 400:
            a.move(direction)
            scene.run(1, a)
        assert a.me.alive
        assert a.tick < 400, seed
        assert max(abs(a.me.x - goal.x), abs(a.me.y - goal.y)) < 30, seed


def test_wild_arguments_raise_or_do_nothing():
    chance = random.Random(0)
    wild = [0, 1, 2, 4, 5, 6, 8, 13, -1, 31, 32, 400, 30_000, -30_000, 2**31 - 1, -(2**31), 2**70]
    engine = Match("random-pipes").engine
    view, accepted = View(engine, 0), 0
    lines = {staging.newtux: 18, staging.shot: 9, staging.additem: 7, staging.movetux: 3}
    lines |= {staging.kill: 1, staging.delete: 1}
    calls = [
        view.way_to,
        view.line_of_fire,
        view.safe_ticks,
        view.move,
        view.can_step,
        view.me.ammo,
    ]
    calls += [engine.act, engine.order, engine.totals, engine.join, engine.leave, engine.tux_fields]
    calls += [
        view.update,
        view.items,
        view.shots,
        engine.clone,
        engine.take_news,
        Engine,
        View,
        Field,
    ]
    for step in range(30_000):
        with contextlib.suppress(ValueError, TypeError, OverflowError, AttributeError):
            if step % 2:
                chance.choice(calls)(*chance.choices([*wild, None, "x"], k=chance.randrange(3)))
            else:
                write, count = chance.choice(list(lines.items()))
                fields = chance.choices([2, 4, 6], k=count)
                fields[3 if write is staging.newtux else -1] = 0
                fields[min(8, count - 1)] = 13 if write is staging.newtux else 1
                fields[chance.randrange(count)] = chance.choice(wild)
                write(engine, fields)
            accepted += 1
        engine.advance(step // 20)
    assert accepted > 5000


def test_a_full_server_of_bots_in_a_tiny_arena():
    engine = Engine(Field(Layout(150, 100)), items=200, max_items=200)
    referee = Referee(engine, [engine.join() + 1 and Collector() for _ in range(32)])
    referee.run(300)
    assert (engine.tick, referee.failures) == (300, {})
    with pytest.raises(ValueError, match="at most 32"):
        engine.join()
