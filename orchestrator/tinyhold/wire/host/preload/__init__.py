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
PREFIX = "ARENA_PRELOAD_"  # of the variables that hold its orders
_SCRIPT = json.dumps(str(HERE / "node" / "preload.cjs"), ensure_ascii=False)
ADDITIONS = {  # for each variable, with what separates it from the bot's own value
    "NODE_OPTIONS": (f"--require {_SCRIPT}", " "),
    "PYTHONPATH": (str(HERE / "python"), os.pathsep),
}


def with_preload(
    variables: Mapping[str, str], port: int, folder: Path, note: Path | None
) -> dict[str, str]:
    """The bot's variables, with the preload put before what they hold.

    The preload restores them before a script in the bot's `folder` runs. A launcher such as npm has
    to pass them on, so any other process keeps them until the arena connects to it. The preload
    creates the file `note` when it first parses a turn.
    """
    result = dict(variables)
    orders = {
        "PORT": port,
        "FOLDER": folder.resolve(),
        "PARSER": turn_parser.__file__,
        "NOTE": note,
    }
    for name, (ours, separator) in ADDITIONS.items():
        result[name] = separator.join(filter(None, [ours, variables.get(name)]))
        orders |= {f"OLD_{name}": variables.get(name), f"NEW_{name}": result[name]}
    return result | {PREFIX + key: str(value) for key, value in orders.items() if value is not None}


class Shortener:
    """Writes a message as lines: each is a piece, or `=` and its place in the last message."""

    def __init__(self) -> None:
        self._places: dict[bytes, int] = {}

    def shorten(self, pieces: list[bytes]) -> bytes:
        before, self._places = self._places, dict(zip(pieces, range(len(pieces)), strict=True))
        return b"\n".join(
            [b"=%d" % before[piece] if piece in before else piece for piece in pieces]
        )
