"""The orders that a served bot sent. Their fates are what our engine makes of each snapshot."""

from collections.abc import Iterator, Mapping

import msgspec

from core_ext.tinyhold.chronicle import Chronicle
from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.names import FATE_NAMES
from orchestrator.replay.facts import Facts
from orchestrator.tinyhold.recordings.playhead import Playhead
from orchestrator.tinyhold.wire import TICKS_PER_TURN

UNKNOWN_ID = 2**31 - 1
COLUMNS = "tick", "slot", "kind", "command", "fate"


def recorded_orders(playhead: Playhead) -> Facts:
    """This rolls the playhead to its end."""
    rows: list[tuple[object, ...]] = []
    seen, ids = playhead.engine.clone(), dict(playhead.our_ids)
    for _ in playhead.roll():
        rows += _judged(seen, ids, playhead)
        seen, ids = playhead.engine.clone(), dict(playhead.our_ids)
    rows += _judged(seen, ids, playhead)
    columns = {name: [row[n] for row in rows] for n, name in enumerate(COLUMNS)}
    return Facts(columns, playhead.engine.state_hash)


def _judged(
    seen: Engine, ids: Mapping[int, int], playhead: Playhead
) -> Iterator[tuple[object, ...]]:
    """`seen` is the game as the bot last saw it before it sent `playhead.sent`."""
    if not (commands := playhead.sent):
        return
    tick, slot = seen.tick, playhead.slot
    errors = [seen.submit(slot, _with_our_ids(command, ids)) for command in commands]
    chronicle = Chronicle(seen, orders=True).play(tick + seen.delay + TICKS_PER_TURN)
    fates = iter(chronicle.orders()[0]["fate"])
    for command, error in zip(commands, errors, strict=True):
        kind = str(command.get("kind", "")) if isinstance(command, dict) else ""
        fate = f"dropped: {error}" if error else FATE_NAMES[next(fates)]
        yield tick, slot, kind, msgspec.json.encode(command).decode(), fate


def _with_our_ids(command: object, ids: Mapping[int, int]) -> object:
    def ours(value: object) -> object:
        if isinstance(value, list):
            return list(map(ours, value))
        return ids.get(value, UNKNOWN_ID) if type(value) is int else value

    if not isinstance(command, dict):
        return command
    named = command.keys() & {"units", "target", "building"}
    # `player` has the recorded game's number for the slot.
    return {k: ours(v) if k in named else v for k, v in command.items() if k != "player"}
