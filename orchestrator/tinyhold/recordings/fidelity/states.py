"""One moment of a recorded or a simulated game, in the same form for both."""

from __future__ import annotations

from collections.abc import Iterator
from math import hypot
from typing import NamedTuple

import msgspec

from core_ext.tinyhold import positions
from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.snaps import EntitySnap, Order, Tile
from orchestrator.tinyhold.rules import Catalog

TILE = 256
NO_ORDER = Order("")  # of a building

_ACTORS = msgspec.json.Decoder(list[EntitySnap])


class State(NamedTuple):
    """Ids and slots are the arena's."""

    tick: int
    actors: dict[int, EntitySnap]  # by rising id
    used_deposits: dict[int, int]
    stocks: list[tuple[int, int, int]]  # each slot's gold, wood and housing
    rules: Catalog

    def same(self, actor: EntitySnap) -> EntitySnap | None:
        """The actor as it is at this moment, if it is alive."""
        found = self.actors.get(actor.id)
        return found if found and found.uid == actor.uid else None

    def target_of(self, actor: EntitySnap) -> EntitySnap | None:
        target = order_of(actor).target
        return None if target is None else self.actors.get(target)

    def enemies_near(self, actor: EntitySnap, reach: float) -> Iterator[EntitySnap]:
        """The enemy's units that can be struck."""
        for other in self.actors.values():
            is_enemy = (other.owner ^ actor.owner) & 1
            if is_enemy and other.order and not other.hidden and distance(actor, other) <= reach:
                yield other

    def stats(self, kind: str) -> Catalog:
        stats: Catalog = self.rules["units"].get(kind) or self.rules["buildings"][kind]
        return stats

    def price(self, kind: str, of: str = "cost") -> int:
        cost = self.stats(kind)[of]
        return int(cost["gold"] + cost["wood"])


def state_of(engine: Engine, rules: Catalog) -> State:
    actors = {actor.id: actor for actor in _ACTORS.decode(positions.actors_json(engine))}
    used = positions.used_deposits(engine)
    return State(engine.tick, actors, used, positions.stocks(engine), rules)


def order_of(actor: EntitySnap) -> Order:
    return actor.order or NO_ORDER


def queue_of(actor: EntitySnap) -> list[str]:
    return actor.production.queue if actor.production else []


def load_of(actor: EntitySnap) -> float:
    return actor.carrying.gold + actor.carrying.wood if actor.carrying else 0


def distance(a: EntitySnap, b: EntitySnap) -> float:
    return hypot(a.pos.x - b.pos.x, a.pos.y - b.pos.y)


def distance_to(actor: EntitySnap, tile: Tile) -> float:
    return hypot(actor.pos.x - (tile.tx + 0.5) * TILE, actor.pos.y - (tile.ty + 0.5) * TILE)


def extra_spending(before: State, after: State, slot: int) -> float:
    """The fall in a slot's goods that deliveries and purchases do not explain.

    A unit that has left a queue counts as sold back at its full price.
    """
    spent: float = sum(before.stocks[slot][:2]) - sum(after.stocks[slot][:2])
    for actor in after.actors.values():
        if actor.owner == slot:
            old = before.same(actor)
            spent -= sum(map(after.price, queue_of(actor)))
            if old is None:
                spent -= after.price(actor.type)
            else:
                spent += sum(map(after.price, queue_of(old)))
                spent += 0 if actor.carrying else load_of(old)
    return spent
