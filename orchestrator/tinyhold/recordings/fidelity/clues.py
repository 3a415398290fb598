"""Reads numbers under `arena` straight from two snapshots in a row."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

from core_ext.tinyhold.snaps import EntitySnap
from orchestrator.tinyhold.recordings.fidelity.states import (
    TILE,
    State,
    distance,
    extra_spending,
    order_of,
    queue_of,
)
from orchestrator.tinyhold.recordings.fidelity.stints import crews_of
from orchestrator.tinyhold.recordings.playhead import Playhead

CLOSE = 16  # ticks between snapshots, within which nobody both harvests and delivers
EARLY = 0.2  # of a site's progress
EARSHOT = 10 * TILE  # whoever else struck this near may have added to a wound
TAKES_EFFECT = 16  # ticks after which a command has surely been carried out, even online


class Blow(NamedTuple):
    damage: float
    low: int  # the least and the most that the weapon does after armour, without `minDamage`
    high: int


class _Request(NamedTuple):
    tick: int
    building: EntitySnap
    unit: str


class Clues:
    """It adds up over all recordings."""

    def __init__(self) -> None:
        self.values: dict[str, list[float]] = defaultdict(list)  # by the rule's name
        self.blows: list[Blow] = []
        self.longest_queue = self.most_buildings = 0
        self.refusals: Counter[int] = Counter()  # of orders to train, by the length of the queue
        self._requests: list[_Request] = []

    def see(self, before: State, after: State, playhead: Playhead) -> None:
        strikers, owned = [], [0] * len(after.stocks)
        ticks = after.tick - before.tick
        for actor in after.actors.values():
            if actor.order:
                old = before.same(actor) if actor.cooldown else None
                if actor.cooldown and not (old and actor.cooldown <= old.cooldown - ticks):
                    strikers.append(actor)
                continue
            owned[actor.owner] += 1
            old = before.same(actor)
            self.longest_queue = max(self.longest_queue, len(queue_of(actor)))
            if not old and not actor.built:
                self._site(after, actor)
            elif old and len(queue_of(actor)) < len(queue_of(old)) and ticks <= CLOSE:
                self._refund(before, after, old, actor)
        self.most_buildings = max(self.most_buildings, *owned)
        if ticks <= CLOSE:
            self.blows += filter(None, (_blow(before, after, one, strikers) for one in strikers))
        self._training(before, after, playhead)

    def _site(self, state: State, site: EntitySnap) -> None:
        stats = state.stats(site.type)
        if (done := site.build_progress / stats["buildTicks"]) < EARLY:
            share = (site.hp / stats["maxHp"] - done) / (1 - done)
            self.values["siteHpPercent"].append(100 * share)

    def _refund(self, before: State, after: State, old: EntitySnap, new: EntitySnap) -> None:
        assert old.production
        due_in = before.stats(old.production.queue[0])["trainTicks"] - old.production.progress
        if due_in <= after.tick - before.tick:
            return
        if any(site in after.actors and after.actors[site].built for site in crews_of(before)):
            return  # a repair costs goods too
        price = sum(map(after.price, queue_of(old))) - sum(map(after.price, queue_of(new)))
        rivals = (
            now is not new and len(queue_of(now or one)) < len(queue_of(one))
            for one in before.actors.values()
            for now in [after.same(one)]
        )
        if price > 0 and not any(rivals):
            kept = extra_spending(before, after, new.owner)
            self.values["refundPercent"].append(100 * (1 - kept / price))

    def _training(self, before: State, after: State, playhead: Playhead) -> None:
        """Count the bot's orders to train that nothing but a full queue can have stopped."""
        for command in playhead.sent:
            if isinstance(command, dict) and command.get("kind") == "train":
                self._requests += _request(before, after, command, playhead)
        waiting = []
        for request in self._requests:
            now = after.same(request.building)
            if not (now and now.production and request.building.production):
                continue
            player, cost = playhead.engine.player(now.owner), after.stats(request.unit)["cost"]
            worked = now.production.progress - request.building.production.progress
            if (
                now.production.queue != request.building.production.queue
                or worked != after.tick - request.tick
                or player["pop"] >= player["popCap"]
                or any(player[goods] < cost[goods] for goods in ("gold", "wood"))
            ):
                continue
            if worked < TAKES_EFFECT:
                waiting.append(request)
            else:
                self.refusals[len(now.production.queue)] += 1
        self._requests = waiting


def _request(
    before: State, after: State, command: dict[str, Any], playhead: Playhead
) -> list[_Request]:
    return [
        _Request(before.tick, building, command["what"])
        for building in before.actors.values()
        if building.owner == playhead.slot
        and queue_of(building)
        and after.same(building)  # the playhead has forgotten the id of one that has fallen
        and playhead.game_id_of(building.id) == command.get("building")
        and command.get("what") in before.stats(building.type)["trains"]
    ]


def _blow(before: State, after: State, unit: EntitySnap, strikers: list[EntitySnap]) -> Blow | None:
    """The unit's blow, if nothing else can have changed its target's hit points."""
    old, victim, stats = before.same(unit), after.target_of(unit), after.stats(unit.type)
    attack, unhurt = stats["attack"], victim and before.same(victim)
    if not (old and victim and unhurt and attack) or order_of(old).target != victim.id:
        return None
    if order_of(unit).kind != "attack" or attack["cooldown"] <= after.tick - before.tick:
        return None
    others = [one for one in strikers if (one.owner ^ victim.owner) & 1 or one.type == "monk"]
    if any(one is not unit and distance(one, victim) < EARSHOT for one in others):
        return None
    for one in before.actors.values():
        is_unseen = one.type == "tower" or not after.same(one)  # a snapshot shows no tower's shot
        is_builder = order_of(one).kind == "build"
        if (is_unseen or is_builder) and distance(one, victim) < EARSHOT:
            return None
    mean = attack["damage"] + stats["bonusDamage"].get(victim.type, 0)
    mean -= after.stats(victim.type)["armor"]
    return Blow(unhurt.hp - victim.hp, mean - attack["spread"], mean + attack["spread"])
