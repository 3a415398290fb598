"""A wire snapshot loads into the same View as the game it came from."""

import json
import random

import msgspec
import pytest

from core_ext.tinyhold.entity import Entity
from core_ext.tinyhold.snaps import Snapshot
from orchestrator.tinyhold import Bot, Match
from orchestrator.tinyhold.wire.following import FollowedGame
from orchestrator.tinyhold.wire.host.broadcast import Broadcast
from orchestrator.tinyhold.wire.messages import GameStarted
from tests.wire.support import built_in

pytestmark = pytest.mark.slow

# `aim_left` is estimated from the turn before, so it is not a property of one snapshot.
FIELDS = [name for name in dir(Entity) if name[0] != "_" and name != "aim_left"]


def started(match, slot=0):
    return msgspec.json.decode(b"".join(Broadcast(match.engine, slot, "g1", "map").started(2)))


def follow(match, message):
    message = msgspec.json.decode(json.dumps(message), type=GameStarted)
    return FollowedGame(message, match.engine.rules, Bot())


def load(game, snapshot):
    game.snapshot_loader.load(msgspec.convert(snapshot, Snapshot))
    game.view.update()


def seen(view, fields=FIELDS):
    entities = view.own() + view.allies() + view.enemies() + view.mines()
    return [{name: getattr(entity, name) for name in fields} for entity in entities]


@pytest.mark.parametrize("names", [("expert", "random"), ("turtle", "spears", "archers", "expert")])
def test_the_loaded_game_shows_what_the_game_shows(names):
    match = Match("random-open-64", 3, bots=[built_in(name)() for name in names])
    game = follow(match, started(match))
    castle = game.view.own("castle")[0]
    while not match.step(44).outcome and match.tick < 12_000:
        load(game, snapshot := match.snapshot())
        assert Match.of(game.engine).snapshot() == snapshot
        assert game.engine.grids() == match.engine.grids()
        assert seen(game.view) == seen(match.view(0))
        assert not castle.alive or game.view.entity(castle.id) is castle
    assert match.tick > 3000


def test_a_loaded_game_can_be_stepped_like_the_game():
    match = Match("random-open-64", 3, bots=[built_in("economy")(), built_in("rush")()]).step(3000)
    loaded = Match.of(follow(match, started(match)).engine.clone()).step(1200)
    real = match.clone().step(1200)
    assert loaded.view(0).count() == real.view(0).count()
    assert loaded.view(0).gold == pytest.approx(real.view(0).gold, rel=0.15)
    assert real.view(0).gold > match.view(0).gold + 200


class ForeignGame:
    """Tells of a match with shuffled and recycled ids, uids from 0, and teams 0,1 and 2,3."""

    SLOTS = {-1: -1, 0: 0, 2: 1, 1: 2, 3: 3}  # noqa: RUF012

    def __init__(self):
        self.ids, self.free = {}, random.Random(1).sample(range(3000), 3000)

    def snapshot(self, snapshot):
        uids = {entity["id"]: entity["uid"] for entity in snapshot["entities"]}
        self.free += [self.ids.pop(uid) for uid in sorted(self.ids.keys() - set(uids.values()))]
        self.ids |= {uid: self.free.pop() for uid in uids.values() if uid not in self.ids}
        self.theirs = {id: self.ids[uid] for id, uid in uids.items()}
        for entity in snapshot["entities"]:
            entity.update(id=self.theirs[entity["id"]], uid=entity["uid"] - 1, future=[])
            entity["owner"] = self.SLOTS[entity["owner"]]
            if entity.get("order", {}).get("target") is not None:
                entity["order"]["target"] = self.theirs[entity["order"]["target"]]
        snapshot["entities"].sort(key=lambda entity: entity["id"])
        self.reseat(snapshot["players"])
        return snapshot

    def reseat(self, seats):
        for seat in seats:
            seat["slot"] = self.SLOTS[seat["slot"]]


def test_foreign_ids_and_teams_are_translated():
    match = Match("random-open-64", 5, bots=[built_in(n)() for n in ("rush", "expert") * 2])
    foreign, message = ForeignGame(), started(match, slot=2)
    foreign.snapshot(message["snapshot"])
    foreign.reseat([message["you"], *message["slots"], *message["map"]["spawns"]])
    game = follow(match, message)
    assert game.view.slot == 2
    fields = [name for name in FIELDS if name not in ("id", "uid", "target_id")]
    while not match.step(100).outcome and match.tick < 9000:
        load(game, foreign.snapshot(match.snapshot()))
        ours, real = game.view, match.view(2)
        assert sorted(map(repr, seen(ours, fields))) == sorted(map(repr, seen(real, fields)))
        assert (ours.gold, ours.pop, ours.home) == (real.gold, real.pop, real.home)
        if pawns := real.own("pawn"):
            ours.gather(ours.nearest(ours.own("pawn"), pawns[0]), ours.nearest_tree(pawns[0]))
            [command] = game.take_commands()
            assert command["target"] == foreign.theirs[real.nearest_tree(pawns[0]).id]
            assert command["units"][0] in [foreign.theirs[pawn.id] for pawn in pawns]


def scrambled(value, chance):
    if isinstance(value, dict):
        return {key: scrambled(item, chance) for key, item in value.items()}
    if isinstance(value, list):
        return [scrambled(item, chance) for item in value]
    if type(value) is int and chance.random() < 0.05:
        return chance.choice([-1, 0, 1, 3, 47, 300, 70_000, -(2**40), 2**62])
    if isinstance(value, str) and chance.random() < 0.05:
        return chance.choice(["tree", "castle", "monk", "dragon", "build", "heal", "return"])
    return value


@pytest.mark.parametrize("seed", range(10))
def test_nonsense_leaves_a_world_that_can_be_stepped(seed):
    match = Match("random-open-48", seed, bots=[built_in("expert")(), built_in("random")()])
    game, chance = follow(match, started(match)), random.Random(seed)
    for _ in range(12):
        load(game, scrambled(match.step(400).snapshot(), chance) | {"tick": match.tick})
        future = Match.of(game.engine.clone(), [built_in("expert")(), built_in("rush")()])
        assert future.step(60).tick > match.tick
