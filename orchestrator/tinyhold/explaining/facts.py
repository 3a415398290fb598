"""The columns of TinyHold's events and orders."""

import numpy as np
import pyarrow as pa

from core_ext.tinyhold.chronicle import Chronicle
from core_ext.tinyhold.names import COMMAND_NAMES, EVENT_NAMES, FATE_NAMES
from orchestrator.replay.facts import Facts, named
from orchestrator.tinyhold.explaining.ledger import KINDS


def events_of(chronicle: Chronicle) -> Facts:
    events = chronicle.events()
    columns = {name: events[name] for name in ("tick", "slot", "uid", "tx", "ty")} | {
        "event": named(events["what"], EVENT_NAMES),
        "type": named(events["type"], KINDS),
        "killer_type": named(events["killer"] + 1, (None, *KINDS)),
    }
    return Facts(columns, chronicle.engine.state_hash)


def orders_of(chronicle: Chronicle) -> Facts:
    orders, text = chronicle.orders()
    ends = np.concatenate([[0], orders["text_end"]])
    columns = {
        "tick": orders["tick"] - chronicle.engine.delay,
        "slot": orders["slot"],
        "kind": named(orders["kind"], COMMAND_NAMES),
        "command": pa.LargeStringArray.from_buffers(len(orders), *map(pa.py_buffer, (ends, text))),
        "fate": named(orders["fate"], FATE_NAMES),
    }
    return Facts(columns, chronicle.engine.state_hash)
