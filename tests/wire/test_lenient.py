"""`serve` plays on through all that the specification allows."""

import json
import random
from base64 import b64encode
from pathlib import Path

import pytest

from orchestrator.tinyhold import Bot, Match, load_rules
from orchestrator.tinyhold.game import GAME
from orchestrator.tinyhold.nearest_rules import nearest_rules
from orchestrator.tinyhold.wire.host.broadcast import Broadcast
from orchestrator.tinyhold.wire.serve import conversation
from orchestrator.tournament.bots.standalone import python_bot
from tests.wire.real_game import as_game, real_messages, wait_for
from tests.wire.support import built_in, play, served, setup_of


@pytest.fixture(autouse=True)
def no_rate_limit(monkeypatch):
    monkeypatch.setattr(conversation, "RATE_SECONDS", 0)


def opening():
    match, hello, started = real_messages()
    return match, json.loads(hello), json.loads(started)


def answer(game):
    while (message := json.loads(game.recv(60)))["type"] != "commands":
        pass
    return message


def turn(snapshot):
    return {"type": "turn", "gameId": "g1", "snapshot": snapshot}


def grid(passable, buildable):
    grids = {"passable": b64encode(passable).decode(), "buildable": b64encode(buildable).decode()}
    return {"type": "navigationGrid", "width": 48, "height": 48, **grids}


class Steady(Bot):
    def on_turn(self, view):
        view.stop(view.own("pawn"))


def exchange(make_bot, *messages):
    """The bot's answer to each snapshot, and the server's reports."""
    answers = []
    with served(make_bot) as (port, reports), as_game(port) as game:
        for message in messages:
            game.send(json.dumps(message))
            if "snapshot" in message:
                answers.append(answer(game)["commands"])
    return answers, reports


@pytest.mark.parametrize(
    ("path", "given", "nearest"),
    [
        ("buildings.farm.repairCost.wood", 62.5, 62),
        ("buildings.farm.buildTicks", 0, 1),
        ("units.pawn.radius", 76.8, 77),
        ("units.monk.heal.maxMana", 25600, 10_000),
        ("units.archer.bonusDamage.warrior", -3, 0),
    ],
)
def test_it_plays_on_the_nearest_value_and_says_so(path, given, nearest):
    _, hello, started = opening()
    *parents, key = path.split(".")

    def holder(rules):
        for parent in parents:
            rules = rules[parent]
        return rules

    holder(hello["rules"])[key] = given
    del hello["rules"]["units"]["pawn"]["sight"]
    hello["rules"]["units"]["pawn"]["vision"] = 5
    seen = []

    class Reader(Steady):
        def on_start(self, view):
            seen.append(holder(view.rules)[key])

    _, reports = exchange(Reader, hello, started)
    assert seen == [nearest]
    assert f"The arena takes the game's {path} as {nearest}, not {given}." in reports
    [saved] = Path("captured").glob("rules-*")
    assert holder(load_rules(saved))[key] == nearest


def test_a_catalog_of_version_1_1_has_no_aim():
    rules = opening()[1]["rules"]
    for stats in [*rules["units"].values(), *rules["buildings"].values()]:
        if stats["attack"]:
            del stats["attack"]["aim"], stats["attack"]["recovery"]
    rules["units"]["spearman"]["bonusDamage"] = {"archer": 6}
    rules["combat"] = {"aggroRange": 1536}
    served_rules, changes = nearest_rules(rules)
    assert (served_rules, changes) == (load_rules(rules), [])
    units = served_rules["units"]
    assert units["archer"]["attack"]["aim"] == units["spearman"]["attack"]["recovery"] == 0
    assert units["spearman"]["bonusDamage"] == {"archer": 6}
    changed = load_rules({"units": {"archer": {"attack": {"damage": 1}}}})
    assert changed["units"]["archer"]["attack"]["aim"] == 18


def test_fields_that_share_a_name_with_ours_are_ignored():
    match, hello, started = opening()
    snapshot = match.step(4).snapshot()
    pawns = [e for e in snapshot["entities"] if (e["type"], e["owner"]) == ("pawn", 0)]
    pawns[0]["order"] = {"kind": "patrol", "to": {"x": 300, "y": 300}}
    hello["extensions"] = {"fog": True}
    news = turn(snapshot | {"removed": []}) | {"delta": None}
    answers, reports = exchange(Steady, hello, started, news)
    assert answers[1][0]["units"] == [pawn["id"] for pawn in pawns]
    assert not [report for report in reports if "Passed over" in report]


WATCHER = """
import json
from orchestrator.tinyhold import Bot

class Watcher(Bot):
    def on_turn(self, view):
        trees = view.trees_near((24, 24), 99)
        ground = [view.passable((x, y)) for y in range(48) for x in range(48)]
        with open("seen.jsonl", "a") as file:
            print(json.dumps([sorted(m.tile for m in view.mines()), len(trees), ground]), file=file)
        view.gather(view.own("pawn"), view.nearest_mine(view.enemy_homes[0]))
"""


def test_the_view_follows_a_map_that_is_revealed_bit_by_bit():
    match, hello, started = opening()
    home, (passable, buildable) = match.view(0).home, match.engine.grids()
    is_near = [max(abs(x - home[0]), abs(y - home[1])) < 10 for y in range(48) for x in range(48)]
    dark = [bytes(map(min, tiles, is_near)) for tiles in (passable, buildable)]

    def fogged(snapshot):
        shown = [e for e in snapshot["entities"] if is_near[48 * e["tile"]["ty"] + e["tile"]["tx"]]]
        return snapshot | {"entities": shown}

    started["snapshot"] = fogged(started["snapshot"])
    started["map"] |= grid(*dark) | {"spawns": started["map"]["spawns"]}
    walled = bytearray(passable)
    walled[passable.index(1)] = 0  # by a building of a kind that we do not know
    messages = [hello, started, grid(passable, buildable), turn(match.step(4).snapshot())]
    messages += [grid(*dark), turn(fogged(match.step(4).snapshot()))]
    messages += [grid(walled, buildable), turn(match.step(4).snapshot())]
    Path("watcher.py").write_text(WATCHER)
    with python_bot(GAME, "./watcher.py") as make_bot:  # in a process of its own
        answers, reports = exchange(lambda: make_bot(1), *messages)
    first, whole, again, last = map(json.loads, Path("seen.jsonl").read_text().splitlines())
    real = match.view(0)
    mines = sorted(list(mine.tile) for mine in real.mines())
    assert whole == [mines, len(real.trees_near((24, 24), 99)), list(passable)]
    assert len(first[0]) < len(mines)
    assert first == again
    assert first[2] == list(dark[0])
    assert last == [*whole[:2], list(walled)]
    assert answers[1][0]["target"] == real.nearest_mine(real.enemy_homes[0]).id
    assert "The map is not saved, since the game shows only a part of it." in reports


def test_a_map_is_checked_under_the_rules_that_it_is_played_under():
    Path("small.json").write_text('{"resources": {"goldmine": {"size": {"w": 2, "h": 2}}}}')
    mines, tiles = [[0, 0], [2, 0], [19, 19]], ["." * 20] * 20
    corners = {"spawns": [[6, 6], [13, 13]], "mines": mines, "tiles": tiles}
    Path("corners.json").write_text(json.dumps(corners))
    rush = built_in("rush")
    game = play(setup_of("corners.json", max_ticks=40, rules="small.json"), rush, rush)
    assert game.outcome == "tick-limit"


ODD = [None, [], {}, "new", 0.5, -1, 1e300, True, {"x": 1, "y": 2}, [None], "\ud83d"]
NEW_KEYS = ["delta", "removed", "extensions", "to", "target", "origin", "size", "phase", "future"]
EXACT = {"protocol", "seq", "id", "uid", "owner", "slot", "team", "width", "height", "tick", "size"}


def stretched(value, chance, rate):
    """The value with unknown fields and kinds, and with other numbers."""
    if isinstance(value, list):
        return [stretched(item, chance, rate) for item in value]
    if type(value) in (int, float) and chance.random() < rate:
        return chance.choice([value + 0.25, value * 1.5, 0, -value, 1e6, 2.0**60])
    if not isinstance(value, dict):
        return value
    new = {chance.choice(NEW_KEYS): chance.choice(ODD)} if chance.random() < 4 * rate else {}
    if "pos" in value and value["owner"] != 0 and chance.random() < rate:
        value = value | {"type": "dragon", "kind": "beast"}
    if "order" in value and chance.random() < 4 * rate:
        value = value | {"order": {"kind": "patrol", "to": chance.choice(ODD)}}
    kept = {key: part for key, part in value.items() if key in EXACT or key == "spawns"}
    if value.get("type") in ("goldmine", "castle"):  # which could not overlap in any game
        kept["origin"] = value["origin"]
    return new | {key: stretched(part, chance, rate) for key, part in value.items()} | kept


def in_frames(message, chance):
    text = json.dumps(message)
    cuts = sorted(chance.sample(range(1, len(text)), min(chance.randrange(40), len(text) - 1)))
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_it_answers_every_snapshot_whatever_else_comes(seed):
    chance, (_, hello, _), ticks = random.Random(seed), opening(), []
    match = Match("random-open-32", seed, bots=[built_in("expert")(), built_in("rush")()])
    hello["rules"]["units"]["dragon"] = hello["rules"]["units"]["monk"]
    hello["rules"]["buildings"]["castle"]["trains"].append("dragon")
    broadcast = Broadcast(match.engine, 0, "g1", "map")
    others = [
        {"type": "weather", "snapshot": 1},
        {"type": "warning", "code": "new", "message": "\ud83d"},
        {"type": "error", "code": None},
        {"type": "commandResult", "errors": [{"index": 0, "code": "new", "message": ""}]},
        {"type": "queryBuildResult", "ok": True},
        [1, 2],
    ]

    class Counted(built_in("expert")):
        def on_turn(self, view):
            ticks.append(view.tick)
            view.surrender()  # an order that always passes, so that there is an answer
            super().on_turn(view)

    with served(Counted) as (port, reports), as_game(port) as game:

        def send(message, rate=0.02):
            game.send(in_frames(stretched(message, chance, rate), chance))

        send(hello, 0.1)
        send(json.loads(b"".join(broadcast.started(2))) | {"mapId": "\ud83d"})
        answer(game)
        for _ in range(8):
            send(chance.choice(others), 0.2)
            match.step(360)
            if changed := broadcast.changed_grid(3):
                send(json.loads(b"".join(changed)))
            send(turn(match.snapshot()))
            wait_for(lambda: ticks[-1] == match.tick)
            answer(game)
    assert ticks == list(range(0, 9 * 360, 360))
    faults = ("plays on after", "`turn`", "a turn", "`gameStarted`", "`navigationGrid`")
    assert not [report for report in reports if any(fault in report for fault in faults)]
