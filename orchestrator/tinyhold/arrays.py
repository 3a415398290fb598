"""A position as NumPy arrays."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.layout import TREE
from orchestrator.match import BaseMatch

ENTITY = np.dtype(
    [
        *((name, np.int32) for name in ("id", "uid", "owner")),
        ("type", "U9"),
        *((name, np.int32) for name in ("x", "y", "tx", "ty", "hp", "max_hp")),
        ("order", "U6"),
        ("target_id", np.int32),
        ("amount", np.int32),
    ]
)
PLAYER = np.dtype([(name, np.int32) for name in ("slot", "team", "gold", "wood", "pop", "pop_cap")])


class Arrays(NamedTuple):
    entities: NDArray[np.void]  # a record for each unit, building and mine, by id
    players: NDArray[np.void]  # a record for each slot
    # The grids are indexed [y, x].
    passable: NDArray[np.bool_]
    buildable: NDArray[np.bool_]
    trees: NDArray[np.bool_]


def arrays_of(match: BaseMatch[Engine]) -> Arrays:
    engine, layout = match.engine, match.engine.landscape.layout
    view = match.view(0)
    entities = [
        (
            *(e.id, e.uid, e.owner, e.type, e.x, e.y, *e.tile, e.hp, e.max_hp),
            *(e.order or "", e.target_id, e.amount),
        )
        for e in (*view.mines(), *view.own(), *view.allies(), *view.enemies())
    ]
    players = [
        tuple(engine.player(slot)[key] for key in ("slot", "team", "gold", "wood", "pop", "popCap"))
        for slot in range(engine.players)
    ]
    passable, buildable, tiles = (
        np.frombuffer(grid, np.uint8).reshape(layout.height, layout.width)
        for grid in (*engine.grids(), layout.tiles)
    )
    trees = (tiles == TREE) & (passable == 0)
    for slot in range(engine.players):  # a building may stand where a tree was felled
        for building in match.view(slot).own("building"):
            (x, y), (width, height) = building.origin or (0, 0), building.size or (0, 0)
            trees[y : y + height, x : x + width] = False
    return Arrays(
        np.array(sorted(entities), ENTITY),
        np.array(players, PLAYER),
        passable != 0,
        buildable != 0,
        trees,
    )
