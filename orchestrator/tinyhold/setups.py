"""From a `Setup` to its map and its engine."""

from collections.abc import Container
from functools import lru_cache

import msgspec

from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.layout import Layout
from orchestrator.errors import ArenaError
from orchestrator.game import Setup
from orchestrator.tinyhold.maps import make_layout
from orchestrator.tinyhold.position import engine_at
from orchestrator.tinyhold.rules import rule_book

_layout = lru_cache(maxsize=1)(make_layout)  # a run plays all games of a map and seed in a row


def layout_for(setup: Setup) -> Layout:
    return _layout(setup.map, setup.seed, 4 if setup.conditions.teams else 2)


def commands_of(engine: Engine, position: bytes | None) -> bytes:
    """What a run stores of the game, and `engine_for` takes. Only a drill has a `position`."""
    records = map(engine.record, range(engine.players))
    return msgspec.msgpack.encode([position, *records] if position else [*records])


def engine_for(
    setup: Setup, commands: bytes | None = None, free_slots: Container[int] = ()
) -> Engine:
    """The game at its start. Given stored commands, it replays those of all but `free_slots`.

    A drill's stored commands begin with its position, so that it replays without the drill's code.
    """
    conditions = setup.conditions
    try:
        records = msgspec.msgpack.decode(commands, type=list[bytes]) if commands else []
        if conditions.drill:
            if not records:
                raise ValueError("the drill's position is missing")
            kept = {slot: rec for slot, rec in enumerate(records[1:]) if slot not in free_slots}
            return engine_at(records[0], setup, kept)
        engine = Engine(
            rule_book(conditions.rules),
            layout_for(setup),
            setup.seed,
            conditions.max_ticks,
            conditions.online,
            sim_version=setup.sim_version,
        )
        for slot, record in enumerate(records):
            if slot not in free_slots:
                engine.load_record(slot, record)
    except (ValueError, msgspec.DecodeError) as error:
        raise ArenaError(f"Cannot set up {setup.map.name}, seed {setup.seed}: {error}.") from None
    return engine
