"""The published JSON Schema, against what the arena and the starter really send."""

import json
import random
import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from core_ext.tinyhold.names import COMMAND_NAMES
from orchestrator.tinyhold.game import GAME
from orchestrator.tinyhold.wire.host.broadcast import Broadcast
from orchestrator.tinyhold.wire.host.connection import Connection
from orchestrator.tinyhold.wire.host.session import Session
from orchestrator.tinyhold.wire.protocol.schema import json_schema
from tests.tinyhold import chaos
from tests.wire.support import KEY, built_in, outsider, play, setup_of
from tests.wire.test_protocol import QUERY, Table, Wire

DOCS = Path(__file__).parents[2] / "docs"
SCHEMA = json.loads((DOCS / "protocol.schema.json").read_text("utf-8"))
# Only the real game sends these.
NEVER_SENT = {("Slot", "difficulty"), ("GameEnded", "detail")}


def strict_validator(name):
    """It refuses the fields that the schema does not name."""
    definitions = {
        title: part | {"additionalProperties": False} if "properties" in part else part
        for title, part in SCHEMA["$defs"].items()
    }
    return Draft202012Validator({"$defs": definitions, "$ref": f"#/$defs/{name}"})


def fields_in(schema, value=...):
    """Each structure and field of the schema that the value has; without a value, all of them."""
    if "$ref" in schema:
        yield from fields_in(SCHEMA["$defs"][schema["$ref"].rpartition("/")[2]], value)
    for choice in schema.get("anyOf", ()):
        yield from fields_in(choice, value)
    if "items" in schema and (value is ... or isinstance(value, list)):
        for item in [...] if value is ... else value:
            yield from fields_in(schema["items"], item)
    fields = schema.get("properties", {})
    if value is not ...:
        tags = {
            key: field["enum"]
            for key, field in fields.items()
            if key in ("type", "kind") and "enum" in field
        }
        is_it = isinstance(value, dict) and all([value.get(key)] == tags[key] for key in tags)
        fields = {key: field for key, field in fields.items() if is_it and key in value}
    for key, field in fields.items():
        yield schema["title"], key
        yield from fields_in(field, value if value is ... else value[key])


def one_of_each_form(values):
    """Validating is slow, so values that differ only in their numbers count once."""
    return list({re.sub(r"\d+", "0", json.dumps(value)): value for value in values}.values())


def check_game_messages(messages):
    states = [m[key] for m in messages for key in ("snapshot", "delta") if key in m]
    entities = [entity for state in states for entity in state["entities"]]
    for state in states:
        state["entities"] = []
        del state.get("steps", [])[5:], state.get("removed", [])[1:]
    states[0]["entities"] = one_of_each_form(entities)
    validator = strict_validator("GameMessage")
    for message in (messages := one_of_each_form(messages)):
        validator.validate(message)
    return {field for m in messages for field in fields_in(SCHEMA["$defs"]["GameMessage"], m)}


def test_the_published_schema_is_todays():
    Draft202012Validator.check_schema(SCHEMA)
    renew = "python -m orchestrator.tinyhold.wire.protocol > docs/protocol.schema.json"
    assert json_schema() == SCHEMA, renew


def chaotic_game(seed):
    """Random commands, on top of those of a bot that gathers and builds."""
    dice, players, wire = random.Random(seed), 2 + 2 * (seed % 2), Wire()
    layout, stage = chaos.random_layout(dice, players), chaos.random_stage(dice, players)
    bots = [built_in("economy")() for _ in range(players)]
    match = chaos.staged(layout, stage, seed=seed, bots=bots, players=players, online=seed == 1)
    session = Session(wire, KEY, match.engine.rules.catalog)
    session.start_game(Broadcast(match.engine, 0, "g1", "map"))
    session.show_turn()
    session.answer(json.dumps({"type": "config", "deltas": True, "steps": seed > 0}).encode())
    for turn in range(300):
        entities = match.snapshot()["entities"]
        commands = [chaos.random_command(dice, entities, 0) for _ in range(turn % 2)]
        if laden := [one["id"] for one in entities if one["owner"] == 0 and "carrying" in one]:
            commands.append({"kind": "return-resources", "units": laden[:1]})
        request = {"type": "commands", "requestId": f"r{turn}", "gameId": "g1"}
        session.answer(json.dumps(request | {"commands": commands}).encode())
        match.step(12)
        session.show_turn()
    session.end_game(set())
    return wire.messages


def complaints():
    table = Table()
    sites = [{"tx": 0, "ty": 99}, dict(zip(("tx", "ty"), table.match.view(0).home, strict=True))]
    answers = [table.ask(QUERY | {"at": at}) for at in sites]
    answers += [table.ask(b"{"), table.ask({"type": "chat", "requestId": "c"})]
    answers += filter(None, (table.order([], requestId="same") for _ in range(21)))
    table.wire.backlog = 1 << 30
    table.turn()
    table.wire.backlog = 0
    return answers + table.turn()


@pytest.mark.slow
def test_the_arena_sends_every_field_of_the_schema_and_no_other():
    messages = [message for seed in range(3) for message in chaotic_game(seed)]
    seen = check_game_messages(messages + complaints())
    assert set(fields_in(SCHEMA["$defs"]["GameMessage"])) - seen == NEVER_SENT


@pytest.mark.parametrize("kind", COMMAND_NAMES)
def test_a_command_has_the_schemas_shape_just_if_the_core_takes_it(kind):
    table, validator = Table(), strict_validator("Command")
    own = table.match.snapshot()["entities"]
    command = chaos.random_command(random.Random(1), own, 0) | {
        "kind": kind,
        "what": "farm" if kind == "build" else "pawn",
        "to": {"x": 1, "y": 1} if kind == "move" else {"tx": 1, "ty": 1},
    }
    fields = SCHEMA["$defs"][f"{kind.title().replace('-', '')}Command"]["properties"]
    whole = {key: command.get(key, 0) for key in fields}
    assert validator.is_valid(whole)
    for key in fields.keys() - {"kind"}:
        without = {other: value for other, value in whole.items() if other != key}
        changed = (whole | {key: value} for value in ("x", [], 1.5, 0.0, [table.pawn] * 201))
        for variant in (whole, without, *changed):
            is_taken = table.match.command(0, variant) != "bad-shape"
            assert validator.is_valid(variant) == is_taken, variant


@pytest.mark.slow
def test_what_passes_between_the_starter_and_the_arena_fits(node, monkeypatch):
    for path, text in GAME.starter("mine", "js").items():
        Path(Path(path).name).write_text(text)
    sent, received, send, exchange = [], [], Connection.send, Connection.exchange

    def tapped_send(self, pieces):
        sent.append(json.loads(b"".join(pieces)))
        send(self, pieces)

    def tapped_exchange(self, seconds):
        received.extend(map(json.loads, messages := exchange(self, seconds)))
        return messages

    monkeypatch.setattr(Connection, "send", tapped_send)
    monkeypatch.setattr(Connection, "exchange", tapped_exchange)
    with outsider(command="node bot.mjs {port} {key}", preload=False) as bot:
        assert play(setup_of(max_ticks=20_000), bot, built_in("idle")).score_a == 1
    assert ("GameEnded", "winnerTeam") in check_game_messages(sent)
    validator = strict_validator("BotMessage")
    for message in one_of_each_form(received):
        validator.validate(message)
    kinds = {message["type"] for message in received}
    assert kinds == {"config", "commands", "turnDone", "draw", "log"}


SIX_LINES_BOT = """
import { listen } from "./websocket.mjs";
listen(Number(process.argv[2]), () => true, (socket) => {
  const send = (message) => socket.send(JSON.stringify(message));
  const entities = new Map();
  let inArena = false, deltas = 0;
  function play(state) {
    deltas += "removed" in state;
    const all = [...entities.values()].filter((one) => one.hp).sort((a, b) => a.id - b.id);
    if (state.tick === 2000) console.log(JSON.stringify([deltas, entities.size, all]));
  }
  return (text) => {
    const message = JSON.parse(text);
    %s
  };
});
"""


@pytest.mark.slow
def test_the_manuals_six_lines_switch_the_extensions_on(node, monkeypatch):
    [lines] = re.findall(r"```js\n(.*?)```", (DOCS / "protocol.md").read_text("utf-8"), re.DOTALL)
    assert len(lines.splitlines()) == 6
    Path("websocket.mjs").write_text(GAME.starter("mine", "js")["mine/websocket.mjs"])
    Path("bot.mjs").write_text(SIX_LINES_BOT % lines)
    snapshots, show_turn = {}, Session.show_turn

    def noting_show_turn(self):
        assert self.says_turn_done
        if self.game.engine.tick == 2000:
            whole = Broadcast(self.game.engine, 0, "", "").turn(1)
            snapshots[2000] = json.loads(b"".join(whole))["snapshot"]["entities"]
        return show_turn(self)

    monkeypatch.setattr(Session, "show_turn", noting_show_turn)
    with outsider(command="node bot.mjs {port}") as bot:
        game = play(setup_of(max_ticks=2004), bot, built_in("economy"))
    actors = [entity for entity in snapshots[2000] if "hp" in entity]
    assert json.loads(game.seats[0].output) == [500, len(snapshots[2000]), actors]
