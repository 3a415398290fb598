"""From a `Setup` to its map and its engine."""

from collections.abc import Container

import msgspec

from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.layout import Layout
from orchestrator.errors import ArenaError
from orchestrator.game import Setup
from orchestrator.tinyhold.maps import make_layout
from orchestrator.tinyhold.rules import rule_book


def layout_for(setup: Setup) -> Layout:
    return make_layout(setup.map, setup.seed, 4 if setup.conditions.teams else 2)


def engine_for(
    setup: Setup, commands: bytes | None = None, free_slots: Container[int] = ()
) -> Engine:
    """The game at tick 0. Given stored commands, it replays those of all but `free_slots`."""
    conditions = setup.conditions
    try:
        book = rule_book(conditions.rules)
        engine = Engine(
            book,
            layout_for(setup),
            setup.seed,
            conditions.max_ticks,
            conditions.online,
            sim_version=setup.sim_version,
        )
        records = msgspec.msgpack.decode(commands, type=list[bytes]) if commands else []
        for slot, record in enumerate(records):
            if slot not in free_slots:
                engine.load_record(slot, record)
    except (ValueError, msgspec.DecodeError) as error:
        raise ArenaError(f"Cannot set up {setup.map.name}, seed {setup.seed}: {error}.") from None
    return engine
