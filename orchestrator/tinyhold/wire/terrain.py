"""Converts a `gameStarted` message to the arena's slot numbers and map layout."""

from core_ext.tinyhold.layout import GROUND, ROUGH, TREE, WATER, Layout
from core_ext.tinyhold.snaps import EntitySnap
from orchestrator.tinyhold.wire.messages import GameStarted, MapInfo

CASTLE_REACH = 3  # a castle within this many tiles of a spawn is the starting castle


def our_slots(started: GameStarted) -> dict[int, int]:
    """Map the game's slots to ours, in which one team has the even slots and the other the odd."""
    teams: dict[int, list[int]] = {}
    for slot, team in sorted({seat.slot: seat.team for seat in started.slots}.items()):
        teams.setdefault(team, []).append(slot)
    if [len(team) for team in teams.values()] not in ([1, 1], [2, 2]):
        raise ValueError("the game is neither 1v1 nor 2v2")
    sides = enumerate(teams.values())
    return {slot: 2 * rank + side for side, team in sides for rank, slot in enumerate(team)}


def layout_of(started: GameStarted) -> Layout:
    info, entities = started.map, started.snapshot.entities
    if not len(info.passable) == len(info.buildable) == info.width * info.height:
        raise ValueError("the grids have another size than the map")
    tiles = bytearray(
        (GROUND if firm else ROUGH) if passable else WATER
        for passable, firm in zip(info.passable, info.buildable, strict=True)
    )
    for entity in entities:
        if entity.origin and entity.size:
            left, top = entity.origin.tx, entity.origin.ty
            for y in range(max(top, 0), min(top + entity.size.h, info.height)):
                for x in range(max(left, 0), min(left + entity.size.w, info.width)):
                    tiles[y * info.width + x] = TREE if entity.type == "tree" else GROUND
    mines = [_centre(entity, info) for entity in _placed(started, "goldmine")]
    slots = our_slots(started)
    spawns = [_home(started, slot) for slot in sorted(slots, key=slots.__getitem__)]
    return Layout(info.width, info.height, bytes(tiles), mines, spawns)


def _placed(started: GameStarted, kind: str) -> list[EntitySnap]:
    entities = started.snapshot.entities
    return [entity for entity in entities if entity.type == kind and entity.origin and entity.size]


def _centre(entity: EntitySnap, info: MapInfo) -> tuple[int, int]:
    """The centre tile of an entity's footprint.

    An even size has no middle tile. The upper left of the central tiles is taken in the top half of
    the map, and the lower right one in the bottom half, as on the arena's own maps.
    """
    assert entity.origin
    assert entity.size
    left, top, width, height = entity.origin.tx, entity.origin.ty, entity.size.w, entity.size.h
    x, y = left + (width - 1) // 2, top + (height - 1) // 2
    in_first_half = 2 * (y * info.width + x) < info.width * info.height
    return (x, y) if in_first_half else (left + width // 2, top + height // 2)


def _home(started: GameStarted, slot: int) -> tuple[int, int]:
    """The protocol does not say which of the castle's tiles is the spawn."""
    info = started.map
    castles = [_centre(one, info) for one in _placed(started, "castle") if one.owner == slot]
    tile = next((spawn.tile for spawn in info.spawns if spawn.slot == slot), None)
    if tile is None:  # a game that hides the enemy may hide its spawn too
        return castles[0] if castles else (info.width // 2, info.height // 2)
    for x, y in castles:
        if max(abs(x - tile.tx), abs(y - tile.ty)) <= CASTLE_REACH:
            return x, y
    return tile.tx, tile.ty
