"""Seeded random maps, rules and commands."""

from core_ext.tinyhold.layout import GROUND, ROUGH, TREE, WATER, Layout
from core_ext.tinyhold.names import BUILDING_NAMES, COMMAND_NAMES, UNIT_NAMES
from orchestrator.errors import ArenaError
from orchestrator.tinyhold import Match, load_rules
from tests.tinyhold.scene import point, tile

WIDTH, HEIGHT = 34, 27
WILD = [None, True, -1, 0, 1, 255, 256, 2**31 - 1, -(2**31), 2**32, 2**63, 10**30, 0.5, -1e300]
WILD += [float("nan"), float("inf"), "", "pawn", "castle", b"x", [], [0], {}, (3, 3), (-9, 10**9)]
EXTREMES = [0, 1, 2, 8, 10, 100, 128, 256, 2000, 8192, 10_000, 60_000]
KINDS = [kind for kind in COMMAND_NAMES if kind != "surrender"] + ["attack-move", "gather"] * 3


def random_layout(dice, players):
    tiles = dice.choices([GROUND, TREE, WATER, ROUGH], [30, 5, 1, 1], k=WIDTH * HEIGHT)
    spawns = [(5, 5), (28, 21), (28, 5), (5, 21)][:players]
    return Layout(WIDTH, HEIGHT, bytes(tiles), [(15, 5), (18, 21)], spawns)


def leaves(catalog):
    for key, value in catalog.items():
        if isinstance(value, dict):
            yield from leaves(value)
        else:
            yield catalog, key


def extreme_rules(dice):
    """The default catalog with many values pushed to whatever it accepts."""
    rules = load_rules()
    units = rules["units"]
    rules["buildings"]["castle"]["attack"] = dict(units["archer"]["attack"])
    units["spearman"]["heal"] = dict(units["monk"]["heal"])
    for section, key in dice.sample(list(leaves(rules)), 90):
        old = section[key]
        section[key] = not old if isinstance(old, bool) else dice.choice(EXTREMES)
        try:
            load_rules(rules)
        except ArenaError:
            section[key] = old
    rules["start"]["pawns"] = min(rules["start"]["pawns"], 100)
    return rules


def random_stage(dice, players):
    """Arguments for `place`."""
    names = UNIT_NAMES * 4 + BUILDING_NAMES + ("pawn",) * 8
    return [
        (dice.choice(names), i % players, (dice.randrange(WIDTH), dice.randrange(HEIGHT)))
        for i in range(70)
    ]


def staged(layout, stage, **options):
    match = Match(layout, **options)
    for arguments in stage:
        try:
            match.place(*arguments)
        except ValueError:
            continue
    return match


def random_command(dice, entities, slot):
    """Well formed; it has every field, because a command ignores those that it does not know."""
    own = [entity for entity in entities if entity["owner"] == slot] or entities
    actors = [entity for entity in entities if entity["type"] != "tree"]
    kind, place = dice.choice(KINDS), (dice.randrange(WIDTH), dice.randrange(HEIGHT))
    return {
        "kind": kind,
        "units": [entity["id"] for entity in dice.choices(own, k=dice.choice([1, 3, 12]))],
        "building": dice.choice([e for e in own if "production" in e] or own)["id"],
        "target": dice.choice(dice.choice([entities, actors, own]))["id"],
        "what": dice.choice(BUILDING_NAMES if kind == "build" else UNIT_NAMES),
        "to": point(*place) | tile(*place),
        "at": tile(*place),
        "index": dice.randrange(2),
        "sweep": dice.random() < 0.7,
    }
