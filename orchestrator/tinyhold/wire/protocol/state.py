"""Snapshots and deltas (section 6.2).

The core writes these straight as text, in entity_json.pyx and snapshot.pyx. So the structures only
describe them, and tests/wire/test_schema.py holds the two together, field by field.
"""

from typing import Annotated

from msgspec import UNSET, Meta, UnsetType

from core_ext.tinyhold.names import PHASE_NAMES
from core_ext.tinyhold.snaps import Size, Snap, Tile
from orchestrator.tinyhold.wire.protocol.words import (
    BuildingType,
    Goods,
    Point,
    ResourceType,
    UnitType,
    one_of,
)


class AnyOrder(Snap, tag_field="kind", tag=lambda name: name.removesuffix("Order").lower()):
    pass


class IdleOrder(AnyOrder):
    pass


class HoldOrder(AnyOrder):
    pass


class MoveOrder(AnyOrder):
    to: Tile | None


class GatherOrder(AnyOrder):
    target: int
    phase: Annotated[str, one_of("Phase", PHASE_NAMES)]
    resource: ResourceType


class BuildOrder(AnyOrder):
    """Building or repairing."""

    target: int


class ReturnOrder(AnyOrder):
    """Without a target, the worker goes to the nearest castle."""

    target: int | None


class AttackOrder(AnyOrder):
    """An attack-move has a `to`."""

    target: int | None
    to: Tile | None
    sweep: bool


class HealOrder(AnyOrder):
    target: int


class FollowOrder(AnyOrder):
    target: int


Order = Annotated[
    IdleOrder
    | HoldOrder
    | MoveOrder
    | GatherOrder
    | BuildOrder
    | ReturnOrder
    | AttackOrder
    | HealOrder
    | FollowOrder,
    Meta(title="Order"),
]


class Movement(Snap):
    """A unit has this while it walks."""

    destination: Tile
    stalled_ticks: int


class Production(Snap):
    """The first in the queue is in training, and has been for `progress` ticks."""

    queue: list[UnitType]
    progress: int
    rally: Tile | None


class AnyEntity(Snap, tag_field="kind", tag=str.lower):
    id: Annotated[int, Meta(description="Commands name it by this. A later entity may reuse it.")]
    uid: Annotated[int, Meta(description="Never reused.")]
    owner: Annotated[int, Meta(description="A slot, or -1 for a resource.")]
    pos: Point
    tile: Tile


class Unit(AnyEntity):
    type: UnitType
    hp: int
    max_hp: int
    order: Order
    cooldown: Annotated[int, Meta(description="Ticks until it can strike.")] | UnsetType = UNSET
    carrying: Goods | UnsetType = UNSET
    hidden: Annotated[bool, Meta(description="It is inside a mine.")] | UnsetType = UNSET
    mana: int | UnsetType = UNSET
    movement: Movement | UnsetType = UNSET


class Building(AnyEntity):
    """Once it is built, `buildProgress` is that of a repair."""

    type: BuildingType
    hp: int
    max_hp: int
    origin: Tile
    size: Size
    built: bool
    build_progress: int
    production: Production | UnsetType = UNSET


class Resource(AnyEntity):
    type: ResourceType
    origin: Tile
    size: Size
    amount: int


class Player(Snap):
    """A player is alive while it has a building, even an unfinished one."""

    slot: int
    team: int
    gold: int
    wood: int
    pop: int
    pop_cap: int
    alive: bool


class Snapshot(Snap):
    """The state of the game. The entities are in the order of their ids."""

    tick: int
    turn: int
    players: list[Player]
    entities: list[Annotated[Unit | Building | Resource, Meta(title="Entity")]]


_STEPS = (
    "Five numbers for each entity in which nothing else has changed. For a unit: id, hp, pos.x, "
    "pos.y and cooldown. For a building: id, hp, buildProgress, production.progress and 0."
)


class Delta(Snapshot):
    """An extension: the entities that are new or changed, and the ids that are gone."""

    removed: list[int]
    steps: Annotated[list[int], Meta(description=_STEPS)] | UnsetType = UNSET
