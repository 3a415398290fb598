"""The view's answers on fights and paths, held against what the engine then does."""

import math
import random
from itertools import pairwise, product

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from core_ext.tinyhold.names import BUILDING_NAMES, UNIT_NAMES
from orchestrator.tinyhold import Bot, Match
from tests.tinyhold import chaos
from tests.tinyhold.scene import UNITS, Scene, meadow, with_castles

ARMED = ["pawn", "warrior", "spearman", "archer"]
STURDY = {"units": {name: {"maxHp": 60_000} for name in UNIT_NAMES}}


@pytest.fixture(params=range(6))
def busy(request):
    """A match on a rough map, some way into a brawl."""
    dice, players = random.Random(request.param), 2 + 2 * (request.param % 2)
    match = chaos.staged(chaos.random_layout(dice, players), chaos.random_stage(dice, players))
    entities = match.snapshot()["entities"]
    for slot in [*range(players)] * 15:
        match.command(slot, chaos.random_command(dice, entities, slot))
    return match.step(60)


def test_what_is_in_range_is_struck_without_a_step():
    dice, answers = random.Random(1), []
    for _ in range(400):
        kind, victim = dice.choice([*ARMED, "tower"]), dice.choice([*UNIT_NAMES, "farm", "castle"])
        weapon = {"attack": {"range": dice.randrange(1400)}}
        rules = {"buildings" if kind == "tower" else "units": {kind: weapon}}
        match = Match("blank-32", rules=rules)
        view, spot = match.view(0), (16 + dice.randint(-5, 5), 16 + dice.randint(-3, 3))
        attacker = view.entity(match.place(kind, 0, (16, 16)))
        try:
            target = view.entity(match.place(victim, 1, spot))
        except ValueError:
            continue
        view.attack(view.own("unit"), target)
        match.view(1).hold(match.view(1).own("unit"))
        if view.gap(attacker, target) < 0:
            continue  # they would push each other
        expected, place = view.in_range(attacker, target), (attacker.x, attacker.y)
        while target.hp == target.max_hp and match.tick < 30:
            match.step()
        struck = target.hp < target.max_hp and place == (attacker.x, attacker.y)
        assert struck == expected, (kind, victim, spot, weapon)
        answers.append(expected)
    assert min(answers.count(True), answers.count(False)) > 50


def test_range_is_for_the_living_and_a_monk_s_is_for_allies():
    match = Match("blank")
    view = match.view(0)
    monk, friend, foe = (
        view.entity(match.place(kind, slot, (20 + x, 20), hp=1))
        for kind, slot, x in (("monk", 0, 0), ("warrior", 0, 2), ("pawn", 1, 3))
    )
    assert view.in_range(monk, friend)
    assert view.in_range(friend, foe)
    assert not any(view.in_range(*pair) for pair in ((monk, foe), (monk, monk), (friend, monk)))
    assert not view.in_range(friend, None)
    assert (
        view.gap(monk, friend) == 2 - (UNITS["monk"]["radius"] + UNITS["warrior"]["radius"]) / 256
    )
    match.step(20)
    assert not foe.alive
    assert (view.in_range(friend, foe), view.attackers(foe)) == (False, [])
    assert view.gap(friend, foe) == math.inf


def test_the_gap_is_between_edges_for_mines_and_trees_too(busy):
    view = busy.view(0)
    blocks = [*view.own("building"), *view.mines(), *view.trees()[:20]]
    for unit, block in product(view.enemies("unit"), blocks):
        (left, top), (width, height) = block.origin, block.size
        x, y = unit.x / 256, unit.y / 256
        edge = math.hypot(max(left - x, 0, x - left - width), max(top - y, 0, y - top - height))
        expected = edge - UNITS[unit.type]["radius"] / 256
        assert view.gap(unit, block) == pytest.approx(expected, abs=0.01)
        assert view.gap(block, unit) == view.gap(unit, block)


@pytest.mark.parametrize("armor", [None, 11])
@pytest.mark.parametrize("kind", ARMED)
def test_damage_is_the_mean_of_real_blows(kind, armor):
    for victim in UNIT_NAMES:
        stats = {"maxHp": 60_000} | ({"armor": armor} if armor else {})
        match = Match("blank-32", rules={"units": {kind: {"maxHp": 60_000}, victim: stats}})
        view = match.view(0)
        attacker = view.entity(match.place(kind, 0, (16, 16)))
        target = view.entity(match.place(victim, 1, (17, 16)))
        view.attack(attacker, target)
        health = [match.step(16) and target.hp for _ in range(700)]
        blows = [before - after for before, after in pairwise(health) if after < before]
        assert view.damage(attacker, target) == pytest.approx(np.mean(blows), abs=0.4)
        assert view.damage(kind, victim) == view.damage(attacker, target)


def test_nothing_is_damaged_by_the_unarmed_and_no_tree_by_anyone():
    view = Match("random-open-32").view(0)
    assert view.damage("monk", "pawn") == view.damage("warrior", view.trees()[0]) == 0
    with pytest.raises(ValueError, match="'peon' is none of"):
        view.damage("peon", "pawn")


def test_attackers_are_the_enemies_whose_orders_show_the_target(busy):
    view, found = busy.view(0), 0
    units = [shown for shown in busy.snapshot()["entities"] if shown["kind"] == "unit"]
    for target in view.own() + view.allies() + view.enemies():
        expected = [
            unit["id"]
            for unit in units
            if (unit["owner"] - target.owner) % 2
            and unit["order"]["kind"] == "attack"
            and unit["order"].get("target") == target.id
        ]
        assert [attacker.id for attacker in view.attackers(target)] == expected
        found += len(expected)
    assert found


class Fidget(Bot):
    """Walks, stops and shoots at random, so that its archer's aim is left anywhere."""

    def on_turn(self, view):
        [unit], dice = view.own("unit"), view.random
        if (roll := dice.random()) < 0.15:
            view.move(unit, (16 + dice.randint(-2, 2), 16 + dice.randint(-2, 2)))
        elif roll < 0.4:
            view.attack(unit, view.enemies("monk")[0])
        elif roll < 0.5:
            view.hold(unit)


@pytest.mark.parametrize(("every_turns", "worst"), [(1, 4), (3, 18)])
def test_aim_left_foretells_the_next_shot(every_turns, worst):
    rules = {"units": STURDY["units"] | {"archer": {"attack": {"cooldown": 12, "range": 2048}}}}
    bot, errors, aims = Fidget(), [], set()
    bot.every_turns = every_turns
    match = Match("blank-32", 3, bots=[bot, None], rules=rules)
    archer = match.view(0).entity(match.place("archer", 0, (16, 16)))
    monk = match.place("monk", 1, (16, 20))
    match.step(96)  # a unit that is seen for the first time is taken to have aimed
    for _ in range(500):
        match.step(4 * every_turns)
        fork = match.clone()
        target = fork.view(0).entity(monk)
        fork.view(0).attack(archer.id, monk)
        health = target.hp
        while target.hp == health:
            fork.step()
        errors.append(fork.tick - match.tick - max(archer.cooldown, archer.aim_left, 1))
        aims.add(archer.aim_left)
    assert len(aims) > 5
    assert 0 <= min(errors) <= max(errors) <= worst
    assert np.quantile(errors, 0.95) <= 1


def test_recovery_left_foretells_the_first_step():
    match, seen = Match("blank-32", rules=STURDY), set()
    view = match.view(0)
    spearman = view.entity(match.place("spearman", 0, (16, 16)))
    view.attack(spearman, match.place("monk", 1, (17, 16)))
    for _ in range(80):
        fork = match.step().clone()
        runner = fork.view(0).entity(spearman.id)
        fork.view(0).move(runner, (5, 16))
        while runner.x == spearman.x:
            fork.step()
        assert fork.tick - match.tick == spearman.recovery_left + 1
        seen.add(spearman.recovery_left)
    assert seen == set(range(UNITS["spearman"]["attack"]["recovery"] + 1))


def walks_from(grid, starts):
    """By SciPy: the distance to each tile, with no step past a blocked corner."""
    height, width = grid.shape
    steps = sparse.lil_array((grid.size, grid.size))
    for y, x in np.argwhere(grid):
        for to_x, to_y in ((x + 1, y), (x, y + 1), (x + 1, y + 1), (x - 1, y + 1)):
            if 0 <= to_x < width and to_y < height and grid[[to_y, to_y, y], [to_x, x, to_x]].all():
                steps[y * width + x, to_y * width + to_x] = math.hypot(to_x - x, to_y - y)
    return dijkstra(steps, False, [y * width + x for x, y in starts], min_only=True).reshape(
        grid.shape
    )


def ends_of(view, entity):
    if entity.kind == "unit":
        return [entity.tile]
    (left, top), (width, height) = entity.origin, entity.size
    ring = product(range(left - 1, left + width + 1), range(top - 1, top + height + 1))
    return list(filter(view.passable, ring))


def test_paths_are_the_shortest_between_the_nearest_sides(busy):
    view = busy.view(1)
    others = view.enemies() + view.mines() + view.trees()[::9]
    others = [other for other in others if not other.hidden]
    for start in (view.own("army")[0], view.own("castle")[0]):
        walks = walks_from(view.passable_grid(), ends_of(view, start))
        least = {
            other: min((walks[y, x] for x, y in ends_of(view, other)), default=math.inf)
            for other in others
        }
        for other, expected in least.items():
            assert view.walking_distance(start, other) == pytest.approx(expected, rel=1e-3)
            if path := view.path(start, other):
                assert path[0] in ends_of(view, start)
                assert path[-1] in ends_of(view, other)
                assert all(map(view.passable, path))
            length = sum(math.dist(*step) for step in pairwise(path)) if path else math.inf
            assert length == pytest.approx(expected, rel=1e-3)
        for some in (others[offset::7] for offset in range(7)):
            nearest = view.nearest_by_path(iter(some), start)
            assert least.get(nearest, math.inf) == pytest.approx(min(map(least.get, some)))


@pytest.mark.parametrize(("start", "end"), [((1, 1), (5, 1)), ((12, 1), (8, 1))])
def test_a_building_that_plugs_a_lane_is_reached_from_the_walker_s_side(start, end):
    lane = ["~" * 14, *["." * 14] * 2, *[f".{'~' * 12}."] * 9, "." * 14]
    scene = Scene(with_castles("\n".join(lane)))
    view = scene.match.view(0)
    farm, pawn = scene.place("farm", 1, 6, 1), scene.place("pawn", 0, *start)
    path = view.path(view.entity(pawn), view.entity(farm))
    assert (len(path), path[-1]) == (5, end)


def test_what_cannot_be_reached_has_no_path_and_is_never_nearest():
    scene = Scene(meadow())
    view = scene.match.view(0)
    pawn, castle = view.entity(scene.place("pawn", 0, 3, 3)), view.own("castle")[0]
    assert view.path(pawn, castle) is view.nearest_by_path([castle], pawn) is None
    assert view.walking_distance(pawn, castle) == math.inf
    assert view.nearest_by_path([], pawn) is None
    assert (view.walking_distance(pawn, pawn), view.path(pawn, pawn)) == (0, [(3, 3)])


def test_trees_and_the_grid_follow_felling_and_building():
    match = Match("random-forest-64", 2, bots=["economy", "idle"])
    view, dice = match.view(0), random.Random(0)
    before, planted = view.passable_grid(), len(view.trees())
    match.step(5000)
    standing = [shown["id"] for shown in match.snapshot()["entities"] if shown["type"] == "tree"]
    assert [tree.id for tree in view.trees()] == standing
    assert len(standing) < planted
    for _ in range(40):
        place, radius = (dice.uniform(-9, 73), dice.uniform(-9, 73)), dice.randint(-1, 30)
        near = [tree for tree in view.trees() if view.distance(tree, place) <= radius]
        assert view.trees_near(place, radius) == near
    grid = view.passable_grid()
    assert grid.tolist() == [[view.passable((x, y)) for x in range(64)] for y in range(64)]
    assert (grid & ~before).any()
    assert (before & ~grid).any()
    grid[:] = False
    assert view.passable_grid().any()


def test_several_kinds_give_what_each_of_them_gives(busy):
    view, dice = busy.view(0), random.Random(0)
    for _ in range(40):
        kinds = dice.sample([*UNIT_NAMES, *BUILDING_NAMES, "army", "building"], dice.randint(0, 4))
        for query in (view.own, view.allies, view.enemies):
            union = {entity for kind in kinds for entity in query(kind)}
            for shape in (list, set, iter, np.array):
                assert query(shape(kinds)) == sorted(union, key=lambda entity: entity.id)
        assert view.count(kinds) == len(view.own(kinds))
        assert view.count_enemies(kinds) == len(view.enemies(kinds))
        shown = [enemy for enemy in view.enemies(kinds) if not enemy.hidden]
        assert view.enemies_near(view.home, 99, kinds) == shown
        assert view.nearest_enemy(view.home, kinds) is view.nearest(shown, view.home)
    with pytest.raises(ValueError, match="'peon' is none of"):
        view.own(["pawn", "peon"])


@pytest.mark.parametrize("online", [False, True])
def test_the_delay_is_how_long_an_order_waits(online):
    match = Match("random-open-32", online=online)
    view = match.view(0)
    view.hold(pawn := view.own("pawn")[0])
    orders = [match.step() and pawn.order for _ in range(12)]
    assert orders.index("hold") == view.delay == 8 * online
