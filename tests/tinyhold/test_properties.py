"""What holds in every game, whatever the rules and the commands."""

import random
from collections import Counter

import pytest

from orchestrator.tinyhold import load_rules
from tests.tinyhold import chaos
from tests.tinyhold.chaos import HEIGHT, WIDTH
from tests.tinyhold.scene import TILE

pytestmark = pytest.mark.slow

ROUNDS = 100


def setup(seed):
    """Every other seed has extreme rules; the four players and the online delay come in turn."""
    dice, players = random.Random(seed), 4 if seed % 3 == 2 else 2
    rules = chaos.extreme_rules(dice) if seed % 2 else load_rules({"arena": {"treeWood": 15}})
    options = {"rules": rules, "seed": seed, "online": seed % 5 == 4}
    return dice, chaos.random_layout(dice, players), chaos.random_stage(dice, players), options


def goods_in_the_world(match, snapshot, rules):
    goods = Counter()
    for entity in snapshot["entities"]:
        goods.update(entity.get("carrying", {}))
        if "amount" in entity:
            goods[rules["resources"][entity["type"]]["carries"]] += entity["amount"]
    for player in snapshot["players"]:
        totals = match.engine.totals(player["slot"])
        for name in ("gold", "wood"):
            earned = totals[f"{name}_gathered"] - totals[f"{name}_spent"]
            assert player[name] == rules["start"][name] + earned >= 0
            goods[name] += totals[f"{name}_gathered"] + totals[f"{name}_dropped"]
    return goods


def check_population(snapshot, rules):
    for player in snapshot["players"]:
        own = [entity for entity in snapshot["entities"] if entity["owner"] == player["slot"]]
        queued = sum(len(entity["production"]["queue"]) for entity in own if "production" in entity)
        housing = sum(rules["buildings"][e["type"]]["popCap"] for e in own if e.get("built"))
        housing += rules["start"]["popCap"] - rules["buildings"]["castle"]["popCap"]
        assert player["pop"] == queued + sum(entity["kind"] == "unit" for entity in own)
        assert player["popCap"] == max(0, min(housing, rules["start"]["popCapMax"]))
        assert player["alive"] == any(entity["kind"] == "building" for entity in own)


def check_entities(snapshot, passable):
    ids = [entity["id"] for entity in snapshot["entities"]]
    assert ids == sorted(set(ids))
    for entity in snapshot["entities"]:
        assert 0 < entity.get("hp", 1) <= entity.get("maxHp", 1)
        if entity["kind"] == "unit":
            tx, ty = entity["tile"].values()
            assert tx in range(WIDTH)
            assert passable[ty * WIDTH + tx]
            order = entity["order"]
            if order.get("target", ids[0]) not in ids:
                assert (order["kind"], order["target"]) in [("attack", None), ("return", None)]
            assert entity.get("movement", {}).get("stalledTicks", 0) < 400


@pytest.mark.parametrize("seed", range(24))
def test_the_books_balance_and_clones_caches_and_records_change_nothing(seed):
    dice, layout, stage, options = setup(seed)
    rules = options["rules"]
    match, uncached, replay = (chaos.staged(layout, stage, **options) for _ in range(3))
    snapshot = match.snapshot()
    goods = goods_in_the_world(match, snapshot, rules)
    uids = {entity["uid"]: (entity["id"], entity["type"]) for entity in snapshot["entities"]}
    for _ in range(ROUNDS):
        for slot in range(match.engine.players):
            command = chaos.random_command(dice, snapshot["entities"], slot)
            if dice.random() < 0.2:
                command[dice.choice(list(command))] = dice.choice(chaos.WILD)
            assert match.command(slot, command) == uncached.command(slot, command)
        ticks, clone = dice.choice([1, 4, 60]), match.clone()
        for _ in range(ticks):
            uncached.step().engine.drop_caches()
        assert match.step(ticks).state_hash == clone.step(ticks).state_hash == uncached.state_hash

        before, snapshot = {entity["uid"] for entity in snapshot["entities"]}, match.snapshot()
        assert goods_in_the_world(match, snapshot, rules) == goods
        check_population(snapshot, rules)
        check_entities(snapshot, match.engine.grids()[0])
        for entity in snapshot["entities"]:
            assert (entity["uid"] in before) == (entity["uid"] in uids)
            identity = entity["id"], entity["type"]
            assert uids.setdefault(entity["uid"], identity) == identity
    for slot in range(match.engine.players):
        replay.engine.load_record(slot, match.engine.record(slot))
    assert replay.step(match.tick).state_hash == match.state_hash


def turned(tx, ty, width=1, height=1):
    return WIDTH - width - tx, HEIGHT - height - ty


def actors(snapshot, turn):
    for entity in snapshot["entities"]:
        if entity["owner"] >= 0:
            x, y = entity["pos"].values()
            position = (WIDTH * TILE - x, HEIGHT * TILE - y) if turn else (x, y)
            yield entity["id"], position, entity["hp"], entity.get("order", {}).get("kind")


@pytest.mark.parametrize("seed", range(0, 24, 2))
def test_a_game_turned_half_round_plays_as_its_image(seed):
    dice, layout, stage, options = setup(seed)
    sizes = {name: rule["size"].values() for name, rule in options["rules"]["buildings"].items()}
    image_layout = layout._replace(
        tiles=layout.tiles[::-1],
        mines=[turned(*mine) for mine in layout.mines],
        spawns=[turned(*spawn) for spawn in layout.spawns],
    )
    image_stage = [(what, slot, turned(*at, *sizes.get(what, ()))) for what, slot, at in stage]
    match = chaos.staged(layout, stage, **options)
    image = chaos.staged(image_layout, image_stage, **options)
    snapshot = match.snapshot()
    trees = [entity["id"] for entity in snapshot["entities"] if entity["type"] == "tree"]
    twin_tree = dict(zip(trees, reversed(trees), strict=True))
    for _ in range(ROUNDS):
        slot = dice.randrange(match.engine.players)
        command = chaos.random_command(dice, snapshot["entities"], slot)
        place, target = command["at"].values(), command["target"]
        twin = {
            "target": twin_tree.get(target, target),
            "to": chaos.point(*turned(*place)) | chaos.tile(*turned(*place)),
            "at": chaos.tile(*turned(*place, *sizes.get(command["what"], ()))),
        }
        match.command(slot, command)
        image.command(slot, command | twin)
        snapshot = match.step(16).snapshot()
        assert list(actors(snapshot, True)) == list(actors(image.step(16).snapshot(), False))
