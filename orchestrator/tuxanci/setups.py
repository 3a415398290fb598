"""From a `Setup` to its engine."""

import msgspec

from core_ext.tuxanci.engine import Engine
from orchestrator.errors import ArenaError
from orchestrator.game import Setup
from orchestrator.tuxanci.arenas import make_field


def engine_for(setup: Setup, commands: bytes = b"") -> Engine:
    """The game at tick 0; given its stored commands, it replays itself."""
    conditions = setup.conditions
    try:
        rules = msgspec.json.decode(conditions.rules)
        field = make_field(setup.map, setup.seed)
        engine = Engine(field, setup.seed, max_ticks=conditions.max_ticks, **rules)
        engine.load_record(commands)
    except ValueError as error:
        raise ArenaError(f"Cannot set up {setup.map.name}, seed {setup.seed}: {error}.") from None
    return engine
