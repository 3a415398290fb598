"""The preload: code that Node or Python runs before a bot, so that it reads its turns faster.

The bot still gets every message of the plain protocol, byte for byte. What is spared is parsing
the resources that have not changed (node/turns.cjs, turn_parser.pyx), and for Node sending them.
"""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from core_ext.tinyhold import turn_parser

HERE = Path(__file__).parent
ORDERS_VARIABLE = "ARENA_PRELOAD"


def with_preload(variables: Mapping[str, str], port: int, note: Path | None) -> dict[str, str]:
    """The bot's variables, with the preload put before what they hold.

    The preload takes its additions out again once the arena has connected. It creates the file
    `note` when it first parses a turn.
    """
    script = json.dumps(str(HERE / "node" / "preload.cjs"), ensure_ascii=False)
    ours = {
        "NODE_OPTIONS": (f"--require {script}", " "),
        "PYTHONPATH": (HERE / "python", os.pathsep),
    }
    added = {
        name: f"{text}{separator if variables.get(name) else ''}"
        for name, (text, separator) in ours.items()
    }
    orders = {"port": port, "added": added, "parser": turn_parser.__file__, "note": note}
    joined = {name: text + variables.get(name, "") for name, text in added.items()}
    return {**variables, **joined, ORDERS_VARIABLE: json.dumps(orders, default=str)}


class Shortener:
    """Writes a message as lines: each is a piece, or `=` and its place in the last message."""

    def __init__(self) -> None:
        self._places: dict[bytes, int] = {}

    def shorten(self, pieces: list[bytes]) -> bytes:
        before, self._places = self._places, dict(zip(pieces, range(len(pieces)), strict=True))
        return b"\n".join(
            [b"=%d" % before[piece] if piece in before else piece for piece in pieces]
        )
