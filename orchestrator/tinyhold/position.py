"""A game's state as data that a run can store, and a new game that starts from it."""

import json
from collections.abc import Mapping
from typing import Any

import msgspec

from core_ext.tinyhold import positions
from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.layout import Layout
from core_ext.tinyhold.snaps import EntitySnap
from orchestrator.drill import Moment
from orchestrator.errors import ArenaError
from orchestrator.game import Setup
from orchestrator.tinyhold.rules import rule_book

_Tiles = list[tuple[int, int]]
_ACTORS = msgspec.json.Decoder(list[EntitySnap])


class _Position(msgspec.Struct):
    """Runs store it as MessagePack, so a field can only be added, and with a default."""

    tick: int
    layout: tuple[int, int, bytes, _Tiles, _Tiles]
    used_deposits: dict[int, int]
    stocks: list[tuple[int, int, int]]
    actors: bytes  # JSON, as in a snapshot
    commands: list[list[dict[str, Any]]]  # of each slot, given but not yet carried out


def position_of(engine: Engine) -> bytes:
    if engine.outcome:
        raise ArenaError(f"A drill cannot start at tick {engine.tick}, where the game is over.")
    copy = engine.clone()
    width, height, tiles, mines, spawns = positions.layout_of(engine)
    position = _Position(
        engine.tick,
        (width, height, tiles, list(mines), list(spawns)),
        positions.used_deposits(engine),
        positions.stocks(engine),
        positions.actors_json(engine),
        [copy.take_commands(slot) for slot in range(engine.players)],
    )
    return msgspec.msgpack.encode(position, enc_hook=int)  # a user's layout may have NumPy's ints


def moment_of(engine: Engine, map_name: str) -> Moment:
    rules = json.dumps(engine.rules.catalog, sort_keys=True, separators=(",", ":"), default=dict)
    return Moment(position_of(engine), map_name, rules, engine.players == 4, engine.delay > 0)


def engine_at(encoded: bytes, setup: Setup, records: Mapping[int, bytes]) -> Engine:
    """The setup's drill at that position. The slots in `records` repeat their stored commands."""
    position, conditions = msgspec.msgpack.decode(encoded, type=_Position), setup.conditions
    assert conditions.drill
    engine = Engine(
        rule_book(conditions.rules),
        Layout(*position.layout),
        setup.seed,
        min(position.tick + conditions.drill.ticks, conditions.max_ticks),
        conditions.online,
        bases=False,
        sim_version=setup.sim_version,
    )
    for slot, record in records.items():
        engine.load_record(slot, record)
    actors = _ACTORS.decode(position.actors)
    positions.restore(engine, position.tick, position.used_deposits, position.stocks, actors)
    for slot, commands in enumerate(position.commands):
        for command in () if slot in records else commands:  # a record begins with them
            engine.submit(slot, command)
    return engine
