"""Small hand-drawn games, played and watched through the Bot API's commands and snapshots."""

import math
from itertools import pairwise

from core_ext.tinyhold.layout import GROUND, ROUGH, TREE, WATER, Layout
from orchestrator.tinyhold import Match, load_rules

RULES = load_rules()
UNITS, BUILDINGS = RULES["units"], RULES["buildings"]
TILE = 256
IDLE = {"kind": "idle"}

_TILES = {"T": TREE, "~": WATER, ",": ROUGH}


def draw(picture):
    """T is a tree, ~ water, a comma rough ground; G is a mine's centre, and 0-3 a castle's."""
    rows = picture.split()
    marks = [(mark, (x, y)) for y, row in enumerate(rows) for x, mark in enumerate(row)]
    return Layout(
        len(rows[0]),
        len(rows),
        bytes(_TILES.get(mark, GROUND) for mark, _ in marks),
        [tile for mark, tile in marks if mark == "G"],
        [tile for mark, tile in sorted(marks) if mark.isdigit()],
    )


def with_castles(picture):
    """Adds both castles below the picture, across water and out of everybody's sight."""
    rows = picture.split()
    width = len(rows[0])
    shore = "." * width
    return "\n".join([*rows, *["~" * width] * 8, shore, f".0{'.' * (width - 4)}1.", shore])


def meadow(width=40, height=20):
    return with_castles(("." * width + "\n") * height)


def tile(tx, ty):
    return {"tx": tx, "ty": ty}


def point(tx, ty):
    return {"x": tx * TILE + TILE // 2, "y": ty * TILE + TILE // 2}


def unarmed(*kinds):
    """Rules under which these units make targets that do not strike back."""
    return {"units": {kind: {"attack": None} for kind in kinds}}


class Scene:
    """A Match without starting pawns. `scene[id]` is an entity as the snapshot shows it."""

    def __init__(self, picture=None, rules=None, **options):
        rules = dict(rules or {})
        rules["start"] = {"pawns": 0, "gold": 1000, "wood": 1000} | rules.get("start", {})
        self.match = Match(draw(picture or meadow()), rules=rules, **options)
        self._entities = None

    @property
    def tick(self):
        return self.match.tick

    @property
    def entities(self):
        if self._entities is None:
            self._entities = {entity["id"]: entity for entity in self.match.snapshot()["entities"]}
        return self._entities

    def __getitem__(self, entity_id):
        return self.entities[entity_id]

    def __contains__(self, entity_id):
        return entity_id in self.entities

    def all(self, what, owner=None):
        return [
            entity["id"]
            for entity in self.entities.values()
            if what in (entity["type"], entity["kind"]) and owner in (None, entity["owner"])
        ]

    def player(self, slot=0):
        return self.match.snapshot()["players"][slot]

    def goods(self, slot=0):
        return self.player(slot)["gold"], self.player(slot)["wood"]

    def where(self, entity_id):
        return self[entity_id]["tile"]["tx"], self[entity_id]["tile"]["ty"]

    def distance(self, first, second):
        """In tiles, between the centres of two entities or of an entity and a tile."""
        other = self[second]["pos"] if isinstance(second, int) else point(*second)
        return math.dist(self[first]["pos"].values(), other.values()) / TILE

    def is_idle(self, *units):
        return all(self[unit]["order"] == IDLE and "movement" not in self[unit] for unit in units)

    def place(self, what, slot, tx, ty, hp=None):
        self._entities = None
        return self.match.place(what, slot, (tx, ty), hp)

    def crowd(self, what, slot, count, left, top, rows):
        """Columns of `rows` units, from that tile rightwards."""
        return [self.place(what, slot, left + i // rows, top + i % rows) for i in range(count)]

    def order(self, kind, units, **fields):
        """A command for a unit, a list of units or a building, from their owner."""
        units = units if isinstance(units, list) else [units]
        first = self[units[0]]
        subject = {"units": units} if first["kind"] == "unit" else {"building": first["id"]}
        assert self.match.command(first["owner"], {"kind": kind, **subject, **fields}) is None

    def move(self, units, tx, ty):
        self.order("move", units, to=point(tx, ty))

    def attack_move(self, units, tx, ty, sweep=True):
        self.order("attack-move", units, to=tile(tx, ty), sweep=sweep)

    def step(self, ticks=1):
        self._entities = None
        self.match.step(ticks)
        return self

    def until(self, condition, limit=2000, every=1):
        """Returns the ticks that it took."""
        start = self.tick
        while not condition():
            assert self.tick - start < limit, f"not within {limit} ticks"
            assert self.match.outcome is None
            self.step(every)
        return self.tick - start

    def watch(self, read, ticks):
        """What `read` gives after each of the next ticks."""
        return [self.step() and read() for _ in range(ticks)]

    def changes(self, read, ticks):
        """By how much a number changes in the next ticks, by tick."""
        first = self.tick + 1
        values = [read(), *self.watch(read, ticks)]
        steps = enumerate(pairwise(values), first)
        return {tick: after - before for tick, (before, after) in steps if after != before}
