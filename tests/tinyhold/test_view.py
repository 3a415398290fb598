import math
import random
from itertools import pairwise

import pytest

from orchestrator.tinyhold import Bot, Match
from tinyhold_bots.expert import Expert
from tinyhold_bots.turtle import Turtle


@pytest.fixture(scope="module", params=[(1, 3000), (2, 5000), (3, 6500)])
def played(request):
    seed, tick = request.param
    return Match("random-forest-64", seed, bots=[Expert(), Turtle()]).step(tick)


def as_tile(tile):
    return tile and (tile["tx"], tile["ty"])


def test_entities_say_what_the_snapshot_says(played):
    view = played.view(0)
    for shown in played.snapshot()["entities"]:
        entity = view.entity(shown["id"])
        order, movement = shown.get("order", {}), shown.get("movement", {})
        production = shown.get("production", {})
        expected = {
            **{name: shown[name] for name in ("uid", "kind", "type", "owner")},
            **shown["pos"],
            "tile": as_tile(shown["tile"]),
            "hp": shown.get("hp", 0),
            "max_hp": shown.get("maxHp", 0),
            "order": order.get("kind"),
            "target_id": -1 if order.get("target") is None else order["target"],
            "goal": as_tile(order.get("to") or production.get("rally")),
            "sweep": order.get("sweep", False),
            "gathering": order.get("resource"),
            "phase": order.get("phase"),
            "carrying": tuple(shown.get("carrying", {}).values()) or None,
            "hidden": shown.get("hidden", False),
            "cooldown": shown.get("cooldown", 0),
            "mana": shown.get("mana", 0),
            "walking": bool(movement),
            "destination": as_tile(movement.get("destination")),
            "stalled_ticks": movement.get("stalledTicks", 0),
            "origin": as_tile(shown.get("origin")),
            "size": tuple(shown.get("size", {}).values()) or None,
            "built": shown.get("built", False),
            "build_progress": shown.get("buildProgress", 0),
            "queue": production.get("queue", []),
            "queued": len(production.get("queue", [])),
            "train_progress": production.get("progress", 0),
            "amount": shown.get("amount", 0),
        }
        assert {name: getattr(entity, name) for name in expected} == expected


def test_neighbour_queries_agree_with_brute_force(played):
    view, rng = played.view(1), random.Random(0)
    enemies = [enemy for enemy in view.enemies() if not enemy.hidden]
    for _ in range(200):
        place, radius = (rng.uniform(-5, 70), rng.uniform(-5, 70)), rng.randrange(40)
        near = [enemy for enemy in enemies if view.distance(enemy, place) <= radius]
        assert view.enemies_near(place, radius) == near
        assert view.nearest_enemy(place) is min(enemies, key=lambda e: view.distance(e, place))


def test_nearest_tree_is_the_nearest_that_borders_open_ground(played):
    view = played.view(0)
    trees = [as_tile(e["tile"]) for e in played.snapshot()["entities"] if e["type"] == "tree"]
    sides = ((1, 0), (-1, 0), (0, 1), (0, -1))
    edge = [(x, y) for x, y in trees if any(view.passable((x + dx, y + dy)) for dx, dy in sides)]
    for unit in view.own("unit") + view.enemies("unit"):
        found = view.nearest_tree(unit).tile
        assert math.dist(found, unit.tile) == min(math.dist(tree, unit.tile) for tree in edge)


def test_counts_agree_with_lists(played):
    view = played.view(0)
    for kind in ("pawn", "army", "unit", "farm", "building", "any"):
        assert view.count(kind) == len(view.own(kind))
        assert view.count_enemies(kind) == len(view.enemies(kind))
    assert view.in_training() == sum(building.queued for building in view.own("building"))
    assert view.pop == view.count("unit") + view.in_training()


def test_a_path_joins_its_ends_over_passable_tiles(played):
    view = played.view(0)
    start, goal = view.own("pawn")[0], view.enemies("pawn")[0]
    path = view.path(start, goal)
    assert (path[0], path[-1]) == (start.tile, goal.tile)
    assert all(view.passable(tile) for tile in path)
    assert max(math.dist(a, b) for a, b in pairwise(path)) < 1.5


def test_orders_of_one_turn_share_the_money_and_the_ground():
    match = Match("random-open-64", 1)
    view = match.view(0)
    match.set_resources(0, 70, 180)
    for pawn in view.own("pawn")[:3]:
        assert view.build(pawn, "farm", view.find_site("farm", view.home))
    assert (view.gold, view.wood) == (10, 0)
    assert not view.train(view.own("castle")[0], "pawn")
    match.step()
    assert view.count("farm") == 3
    assert match.engine.totals(0)["rejected_commands"] == 0


def test_a_dead_entity_does_not_command_the_one_that_took_its_id():
    match = Match("random-open-64", 1)
    view = match.view(0)
    spot = view.path(view.home, view.enemy_homes[0])[25]
    victim = view.entity(match.place("pawn", 0, spot, hp=1))
    match.place("warrior", 1, spot)
    match.step(20)
    heir = view.entity(match.place("pawn", 0, view.own("pawn")[0].tile))
    assert (victim.alive, victim.hp, heir.id) == (False, 0, victim.id)
    assert not view.hold(victim)
    assert match.step().view(0).entity(heir.id).order == "idle"


def test_allies_and_enemies_in_a_team_game():
    view = Match("random-open-64", 1, players=4).view(3)
    assert {entity.owner for entity in view.allies()} == {1}
    assert {entity.owner for entity in view.enemies()} == {0, 2}
    assert view.enemy_homes == [castle.tile for castle in view.enemies("castle")]


def test_refused_orders_and_floods_are_counted():
    match = Match("random-open-64", 1)
    view = match.view(0)
    assert not view.stop(view.enemies("pawn"))
    assert not view.move(view.own("pawn"), (500, 2))
    sent = sum(view.stop(view.own("pawn")) for _ in range(300))
    assert (sent, match.engine.totals(0)["rejected_commands"]) == (198, 104)


def test_a_view_cannot_change_the_game():
    match = Match("random-open-64", 1)
    view, before = match.view(0), match.state_hash
    for target, name in ((view, "gold"), (view.own()[0], "hp"), (view.mines()[0], "amount")):
        with pytest.raises(AttributeError):
            setattr(target, name, 9999)
    with pytest.raises(TypeError):
        view.rules["units"]["pawn"]["maxHp"] = 9999
    assert match.state_hash == before


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda view: view.own("peon"), "'peon' is none of pawn"),
        (lambda view: view.train(view.own()[0], "farm"), "'farm' is none of pawn"),
        (lambda view: view.move(view.own("pawn"), 5), "a place is an entity or a tile"),
        (lambda view: view.attack(view.own("pawn"), (3, 4)), "expected an entity or its id"),
    ],
)
def test_a_mistaken_call_names_its_cause(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(Match("random-open-32").view(0))


def test_a_bot_gets_the_turns_that_it_asks_for():
    class Clock(Bot):
        every_turns = 3

        def on_start(self, view):
            self.ticks = []

        def on_turn(self, view):
            self.ticks.append(view.tick)

    clock = Clock()
    Match("random-open-32", bots=[None, clock]).step(7).step(30)
    assert clock.ticks == [0, 12, 24, 36]


@pytest.mark.parametrize("seed", range(3))
def test_an_entity_reads_the_same_whether_or_not_the_bot_has_held_it(seed):
    fields = "uid", "x", "y", "hp", "order", "target_id", "gathering", "walking", "hidden"
    fields += "cooldown", "aim_left", "built", "queued"

    class Watcher(Expert):
        def __init__(self, holds):
            super().__init__()
            self.holds, self.seen, self.dice = holds, [], random.Random(seed)

        def on_turn(self, view):
            super().on_turn(view)
            everything = view.own() + view.enemies()
            self.held = everything if self.holds else None
            if self.dice.random() < 0.3:
                self.seen.append([[getattr(e, name) for name in fields] for e in everything])

    bots = Watcher(holds=True), Watcher(holds=False)
    for bot in bots:
        Match("random-forest-64", seed, bots=[bot, Turtle()]).play()
    assert len(bots[0].seen) > 50
    assert bots[0].seen == bots[1].seen
