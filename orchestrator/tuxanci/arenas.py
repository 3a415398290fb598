"""Tuxánci's arenas, by name or path."""

import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from core_ext.tuxanci.field import Field
from core_ext.tuxanci.mapgen import generate
from orchestrator.errors import ArenaError
from orchestrator.game import MapSource, check_seed
from orchestrator.text import did_you_mean, digest
from orchestrator.tuxanci import arena_file

DEFAULT_ARENA = "random-walls"
_HAS_DEVICES = {DEFAULT_ARENA: False, "random-pipes": True}
ARENAS: Mapping[str, str] = {
    DEFAULT_ARENA: "800 by 600 pixels, with up to twelve walls.",
    "random-pipes": "The same, with four pipes and two teleports.",
    "FILE": "One of the game's own arenas: its zip, or a bare arena.map.",
}


def find_arena(name: str, whole: bool = False) -> MapSource:
    """Find an arena by its name or path.

    A file is named by its `netName` and re-encoded canonically, so that one arena always gives the
    same game ids. With `whole`, the original file is kept instead, for clients to download.
    """
    if (tidy := name.strip().lower()) in _HAS_DEVICES:
        return MapSource(tidy)
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's own methods raise for odd names)
    if not os.path.isfile(path):  # noqa: PTH113
        hint = "" if "." in name or "/" in name else f" {did_you_mean(name, _HAS_DEVICES)}"
        raise ArenaError(f"There is no arena or file {name!r}.{hint}")
    try:
        if path.stat().st_size > arena_file.MAX_FILE_BYTES:
            raise ValueError(f"it has more than {arena_file.MAX_FILE_BYTES >> 20} MB")
        content = path.read_bytes()
        arena = arena_file.parse(content)
        Field(arena.layout)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise ArenaError(f"Cannot use the arena {name}: {cause}.") from None
    return MapSource(arena.net_name or path.stem, content if whole else arena_file.written(*arena))


def make_field(source: MapSource, seed: int) -> Field:
    check_seed(seed)
    if source.content is None:
        return Field(generate(seed, _HAS_DEVICES[source.name]))
    return field_of(source.content)


@lru_cache(maxsize=16)
def field_of(content: bytes) -> Field:
    return Field(arena_file.parse(content).layout)


def for_download(source: MapSource, seed: int) -> tuple[str, bytes]:
    """The arena's name in the protocol, and its zip."""
    if source.content is None:
        layout = make_field(source, seed).layout
        name = f"R{digest(layout)[:10]}"  # clients keep arenas by name
        return name, arena_file.zipped(arena_file.written(layout, name))
    layout, name = arena_file.parse(source.content)
    return name or f"F{digest(layout)[:10]}", arena_file.zipped(source.content)
