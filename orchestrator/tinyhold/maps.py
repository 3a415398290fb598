"""TinyHold's maps, by name."""

import difflib
import os
import re
from collections.abc import Mapping
from pathlib import Path

from core_ext.tinyhold.layout import Layout
from core_ext.tinyhold.mapgen import SIZES, generate
from orchestrator.errors import ArenaError
from orchestrator.game import MapSource, check_seed

_SIZE_LIMITS = f"N from {SIZES[0]} to {SIZES[-1]}"
_FIXED = "poc-64x64"
_FIXED_SEED = 6
_BLANK_SIZE = 64

MAPS: Mapping[str, str] = {
    "random-open-N": f"Open country with groves and lakes, N tiles a side ({_SIZE_LIMITS}).",
    "random-forest-N": f"Clearings and lanes in a dense forest, N tiles a side ({_SIZE_LIMITS}).",
    _FIXED: "One open map, 64 tiles a side, that is the same on every seed.",
}

# These give the entity counts of the protocol's section 4.1.
_FIXED_TREES = 584
_TREE_PERCENT = {"open": 16, "forest": 65}


def find_map(name: str) -> MapSource:
    """The map of this name, under its one canonical spelling; or that of a file."""
    tidy = name.strip().lower()
    if _names_file(name):
        from orchestrator.tinyhold.map_files import read_map_file

        path = Path(os.path.expanduser(name.strip()))  # noqa: PTH111 (Path's raises for ~nobody)
        return MapSource(path.stem, read_map_file(path))
    if tidy == _FIXED:
        return MapSource(tidy)
    if found := re.fullmatch(r"(random-(?:open|forest))-(n|[0-9]{1,9})", tidy):
        if found[2] == "n" or int(found[2]) not in SIZES:
            raise ArenaError(f"There is no map {name!r}: {found[1]}-N takes {_SIZE_LIMITS}.")
        return MapSource(f"{found[1]}-{int(found[2])}")
    typed_sizes = (int(digits) for digits in re.findall(r"[0-9]{1,9}", tidy))
    size = next((size for size in typed_sizes if size in SIZES), 96)
    names = [pattern.replace("N", str(size)) for pattern in MAPS]
    close = difflib.get_close_matches(tidy, [*names, "blank"], n=1, cutoff=0.4)
    if close == ["blank"]:
        raise ArenaError(f"There is no map {name!r}. A Match or a drill can use the map blank.")
    hint = f"Did you mean {close[0]}?" if close else f"The maps are {', '.join(MAPS)}."
    raise ArenaError(f"There is no map {name!r}. {hint}")


def make_layout(source: MapSource, seed: int, players: int) -> Layout:
    """Turning a generated map by 180 degrees swaps slots 0 and 1, and slots 2 and 3."""
    _check_players(players)
    check_seed(seed)
    if source.content is not None:
        return _from_file(source.name, source.content, players)
    if _names_file(source.name):  # somebody else's run must not make us read a file of ours
        raise ArenaError(f"The run names {source.name!r}, but does not hold that map.")
    name = find_map(source.name).name
    if name == _FIXED:
        return generate(64, players, _FIXED_SEED, _FIXED_TREES)
    _, style, side = name.split("-")
    size = int(side)
    return generate(size, players, seed, size * size * _TREE_PERCENT[style] // 100)


def blank_size(name: str) -> int | None:
    """The side of "blank" or "blank-N", and None for any other name."""
    if not (found := re.fullmatch(r"blank(?:-([0-9]{1,9}))?", name.strip().lower())):
        return None
    if (size := int(found[1] or _BLANK_SIZE)) not in SIZES:
        raise ArenaError(f"There is no map {name!r}: blank-N takes {_SIZE_LIMITS}.")
    return size


def blank_layout(size: int, players: int, castle_side: int) -> Layout:
    """Bare ground, with each slot's castle in a corner."""
    _check_players(players)
    near = castle_side // 2 + 1
    far = size - 1 - near
    corners = [(near, near), (far, far), (far, near), (near, far)]
    return Layout(size, size, bytes(size * size), [], corners[:players])


def _names_file(name: str) -> bool:
    return name.strip().lower().endswith(".json") or "/" in name


def _check_players(players: int) -> None:
    if players not in (2, 4):
        raise ArenaError(f"A map is for 2 or 4 players, not {players}.")


def _from_file(name: str, content: bytes, players: int) -> Layout:
    from orchestrator.tinyhold.map_files import decode_layout

    layout = decode_layout(content)
    if len(layout.spawns) < players:
        raise ArenaError(f"The map {name} has {len(layout.spawns)} spawns, too few for {players}.")
    return layout._replace(spawns=layout.spawns[:players])
