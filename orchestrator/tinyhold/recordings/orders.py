"""The orders that a served bot sent. Their fates are what our engine makes of each snapshot."""

from collections.abc import Iterator
from typing import Any

import msgspec

from core_ext.tinyhold.chronicle import Chronicle
from core_ext.tinyhold.names import FATE_NAMES
from orchestrator.replay.facts import Facts
from orchestrator.tinyhold.recordings.playhead import Playhead
from orchestrator.tinyhold.wire import TICKS_PER_TURN

COLUMNS = "tick", "slot", "kind", "command", "fate"


def recorded_orders(playhead: Playhead) -> Facts:
    """This moves the playhead to its end."""
    rows = [row for sent in playhead.turns() if sent for row in _judged(sent, playhead)]
    columns = {name: [row[n] for row in rows] for n, name in enumerate(COLUMNS)}
    return Facts(columns, playhead.engine.state_hash)


def _judged(commands: list[Any], playhead: Playhead) -> Iterator[tuple[object, ...]]:
    seen, tick, slot = playhead.engine.clone(), playhead.engine.tick, playhead.slot
    errors = [seen.submit(slot, playhead.with_our_ids(command)) for command in commands]
    chronicle = Chronicle(seen, orders=True).play(tick + seen.delay + TICKS_PER_TURN)
    fates = iter(chronicle.orders()[0]["fate"])
    for command, error in zip(commands, errors, strict=True):
        kind = str(command.get("kind", "")) if isinstance(command, dict) else ""
        fate = f"dropped: {error}" if error else FATE_NAMES[next(fates)]
        yield tick, slot, kind, msgspec.json.encode(command).decode(), fate
