"""Map files: JSON with a row of characters for each row of tiles."""

from pathlib import Path

import msgspec

from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.layout import GROUND, ROUGH, TREE, WATER, Layout
from core_ext.tinyhold.rules import RuleBook
from orchestrator.errors import ArenaError
from orchestrator.reading import read_json_text
from orchestrator.tinyhold.rules import load_rules

MAX_FILE_BYTES = 1_000_000
# A map is read before the rules that it is played under, so it is checked under those that need
# the least room. A game checks it again under its own.
_ONE_TILE = {"size": {"w": 1, "h": 1}}
_LEAST_ROOM = {
    "start": {"pawns": 0},
    "buildings": {"castle": _ONE_TILE},
    "resources": {"goldmine": _ONE_TILE},
}
_KINDS = {".": GROUND, "T": TREE, "~": WATER, ":": ROUGH}
_TO_TILES = bytes.maketrans("".join(_KINDS).encode(), bytes(_KINDS.values()))
_TO_TEXT = bytes.maketrans(bytes(_KINDS.values()), "".join(_KINDS).encode())


class _MapFile(msgspec.Struct):
    tiles: list[str]
    mines: list[tuple[int, int]]
    spawns: list[tuple[int, int]]


def encode_layout(layout: Layout) -> bytes:
    text = layout.tiles.translate(_TO_TEXT)
    rows = (text[start : start + layout.width] for start in range(0, len(text), layout.width))
    return b'{\n  "spawns": %b,\n  "mines": %b,\n  "tiles": [\n    "%b"\n  ]\n}\n' % (
        msgspec.json.encode(list(layout.spawns)),
        msgspec.json.encode(list(layout.mines)),
        b'",\n    "'.join(rows),
    )


def decode_layout(content: str | bytes) -> Layout:
    """Raises ValueError."""
    document = msgspec.json.decode(content, type=dict[str, object])
    given = {key.strip().lower(): value for key, value in document.items()}
    for key in sorted(set(_MapFile.__struct_fields__) - given.keys()):
        raise ValueError(f"it has no key {key!r}, only {', '.join(map(repr, given)) or 'none'}")
    found = msgspec.convert(given, _MapFile, strict=False)
    rows = [row.strip().upper() for row in found.tiles if row.strip()]
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise ValueError(f"row {number} of tiles has {len(row)} tiles, not {len(rows[0])}")
        for odd in sorted(set(row) - _KINDS.keys()):
            raise ValueError(f"row {number} of tiles has {odd!r}, which is none of . T ~ :")
    tiles = "".join(rows).encode().translate(_TO_TILES)
    return Layout(len(rows[0]) if rows else 0, len(rows), tiles, found.mines, found.spawns)


def read_map_file(path: Path) -> bytes:
    """Check the map and re-encode it canonically, so that it always gives the same game ids."""
    try:
        layout = decode_layout(read_json_text(path, MAX_FILE_BYTES))
        Engine(RuleBook(load_rules(_LEAST_ROOM)), layout, 0, 1)
    except RecursionError:
        raise ArenaError(f"Cannot use the map {path}: it is nested too deeply.") from None
    except (ValueError, msgspec.DecodeError) as error:
        cause = str(error).replace("`$.", "`").rstrip(".")
        raise ArenaError(f"Cannot use the map {path}: {cause}.") from None
    return encode_layout(layout)
