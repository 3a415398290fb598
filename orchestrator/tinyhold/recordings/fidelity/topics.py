"""What can be measured in the stints of one actor. A measure gives None if they show nothing."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import dist
from statistics import fmean
from typing import NamedTuple

from core_ext.tinyhold.snaps import EntitySnap
from orchestrator.tinyhold.recordings.fidelity.states import (
    TILE,
    State,
    distance,
    distance_to,
    load_of,
    order_of,
)
from orchestrator.tinyhold.recordings.fidelity.stints import Stint

Stints = Sequence[Stint]

GROUP = 4  # units with one goal, at least
SHORTEST_WALK, ARRIVED = 3 * TILE, 1.5 * TILE
SHORTEST_WORK, SHORTEST_REPAIR = 24, 90  # ticks
SHOOTING_RANGE = 2 * TILE  # and more
IN_SIGHT = 9 * TILE
AS_NEAR = TILE // 2  # as the nearest, since units walk on between two snapshots
TRIP = ("to-dropoff", "to-resource", "harvest", "to-dropoff", "to-resource")


class Topic(NamedTuple):
    name: str
    measure: Callable[[Stints], float | None]
    stints: int  # the last has only just begun, unless it is the only one
    forks_late: bool = False  # at the end of the first stint, and not at its start
    blur: float = 0  # a difference that snapshots and forks cannot tell from none


def walk(in_group: bool, stints: Stints) -> float | None:
    walking, stopped = stints
    unit, order, end = walking.actor, walking.order, walking.at_end.movement
    if not (unit.movement and end) or stopped.actor.movement or stopped.order.kind == "attack":
        return None
    goal = unit.movement.destination
    if order.kind != "build" and (order.target is not None or order.kind == "return"):
        return None
    is_whole = (
        distance_to(unit, goal) >= SHORTEST_WALK and distance_to(stopped.actor, goal) < ARRIVED
    )
    if not is_whole or end.destination != goal:
        return None
    is_in_group = sum(1 for _ in _company(walking.first, unit)) >= GROUP
    return stopped.first.tick - walking.first.tick if is_in_group == in_group else None


def spread(stints: Stints) -> float | None:
    """The mean distance from a group's goal to its units' own tiles. Its first unit reports it."""
    before, sent = stints
    unit, goal = sent.actor, sent.order.to
    if not goal or goal == before.order.to or next(_company(sent.first, unit)) is not unit:
        return None
    marching = [one for one in _company(sent.first, unit) if order_of(one).target is None]
    tiles = [(m.destination.tx, m.destination.ty) for one in marching if (m := one.movement)]
    # Units that share a tile, or that were on their way before, got separate commands.
    if len(tiles) < GROUP or len(set(tiles)) < len(tiles) or any(_company(before.last, unit)):
        return None
    return fmean(dist(tile, (goal.tx, goal.ty)) for tile in tiles)


def _company(state: State, unit: EntitySnap) -> Iterator[EntitySnap]:
    """The owner's units that have this unit's goal."""
    if goal := order_of(unit).to:
        for other in state.actors.values():
            if other.owner == unit.owner and other.order and other.order.to == goal:
                yield other


def trip(resource: str, stints: Stints) -> float | None:
    if stints[1].order.resource != resource or tuple(s.order.phase for s in stints) != TRIP:
        return None
    orders = [order_of(end) for stint in stints[1:3] for end in (stint.actor, stint.at_end)]
    if any(order.target != orders[0].target for order in orders) or stints[4].actor.carrying:
        return None
    return stints[4].first.tick - stints[1].first.tick


def load(stints: Stints) -> float | None:
    phases = tuple(stint.order.phase for stint in stints)
    return load_of(stints[2].actor) if phases == TRIP[1:4] else None


def building(crew: int, stints: Stints) -> float | None:
    [work] = stints
    if work.actor.built or not work.crew or work.ticks < SHORTEST_WORK:
        return None
    progress = work.at_end.build_progress - work.actor.build_progress
    return progress / work.ticks if min(work.crew, 3) == crew else None


def repair(stints: Stints) -> float | None:
    share = _mended(stints[0])
    return share and 100 * share * 100 / stints[0].ticks


def repair_price(stints: Stints) -> float | None:
    [work] = stints
    if not (share := _mended(work)) or not (
        price := work.first.price(work.actor.type, "repairCost")
    ):
        return None
    return 100 * work.paid / (share * price)


def _mended(work: Stint) -> float | None:
    """The share of its hit points that a building regained, with no enemy near."""
    if not (work.crew and work.actor.built and work.ticks >= SHORTEST_REPAIR):
        return None
    if any(any(state.enemies_near(work.actor, IN_SIGHT)) for state in (work.first, work.last)):
        return None
    return float((work.at_end.hp - work.actor.hp) / work.first.stats(work.actor.type)["maxHp"])


def reach(shoots: bool, stints: Stints) -> float | None:
    """From centre to centre, when a unit has walked up to its target and stopped."""
    closing, striking = stints
    unit = striking.actor
    if closing.order != striking.order or closing.order.kind != "attack" or unit.movement:
        return None
    target, attack = striking.first.target_of(unit), striking.first.stats(unit.type)["attack"]
    if not (target and target.order and attack) or (attack["range"] >= SHOOTING_RANGE) != shoots:
        return None
    return distance(unit, target)


def notice(stints: Stints) -> float | None:
    target = _picked(stints) if stints[0].order.sweep and stints[0].order.target is None else None
    return distance(stints[1].actor, target) if target else None


def choice(stints: Stints) -> float | None:
    if not (target := _picked(stints)):
        return None
    unit = stints[1].actor
    away = [distance(unit, enemy) for enemy in stints[1].first.enemies_near(unit, IN_SIGHT)]
    return 100.0 * (distance(unit, target) <= min(away) + AS_NEAR) if len(away) > 1 else None


def _picked(stints: Stints) -> EntitySnap | None:
    """The unit that an attack-move has just turned on."""
    old, new = (stint.order for stint in stints)
    if not (old.kind == "attack" and old.to and old.to == new.to) or old.target == new.target:
        return None
    target = stints[1].first.target_of(stints[1].actor)
    return target if target and target.order else None


def leash(stints: Stints) -> float | None:
    """How far from its post a guard turned back from a living enemy."""
    guarding, chasing, returning = stints
    kinds = tuple(stint.order.kind for stint in stints)
    if kinds != ("idle", "attack", "idle") or chasing.order.to or not _got_away(chasing, returning):
        return None
    home = returning.actor.movement
    if not home or distance_to(guarding.at_end, home.destination) > ARRIVED:
        return None
    return max(distance_to(unit, home.destination) for unit in (chasing.at_end, returning.actor))


def chase(stints: Stints) -> float | None:
    """How long a sweep ran after an enemy on whom it did not gain."""
    before, chasing, after = stints
    order, state = chasing.order, chasing.first
    if not order.sweep or after.order.to != order.to or after.order.target is not None:
        return None
    if before.order.target == order.target or not (fled := _got_away(chasing, after)):
        return None
    speeds = [state.stats(unit.type)["speed"] for unit in (fled, chasing.actor)]
    gain = distance(chasing.actor, state.actors[fled.id]) - distance(after.actor, fled)
    if speeds[0] < speeds[1] or gain >= state.rules["combat"]["chaseMinGain"]:
        return None
    return after.first.tick - state.tick


def _got_away(chasing: Stint, after: Stint) -> EntitySnap | None:
    target = chasing.first.target_of(chasing.actor) if chasing.actor.movement else None
    fled = target and after.first.same(target)
    return fled if fled and fled.movement else None


TOPICS = (
    Topic("A walk alone, ticks", partial(walk, False), 2, blur=6),
    Topic("A walk in a group, ticks", partial(walk, True), 2, blur=6),
    Topic("A group's spread at its goal, tiles", spread, 2, forks_late=True, blur=0.2),
    Topic("A trip to a mine, ticks", partial(trip, "goldmine"), 5, forks_late=True, blur=6),
    Topic("A trip to a tree, ticks", partial(trip, "tree"), 5, forks_late=True, blur=6),
    Topic("The load of a trip", load, 3),
    Topic("One builder's work in a tick", partial(building, 1), 1),
    Topic("Two builders' work in a tick", partial(building, 2), 1),
    Topic("More builders' work in a tick", partial(building, 3), 1),
    Topic("Repair in 100 ticks, % of hit points", repair, 1),
    Topic("The price of repair, % of repairCost", repair_price, 1),
    Topic("The distance of a blow", partial(reach, False), 2, blur=32),
    Topic("The distance of a shot", partial(reach, True), 2),
    Topic("The distance at which a sweep attacks", notice, 2, blur=192),
    Topic("The nearest enemy is chosen, %", choice, 2, blur=10),
)
LEASH = Topic("postLeash", leash, 3, forks_late=True, blur=192)
CHASE = Topic("chaseTicks", chase, 3, forks_late=True, blur=12)
