"""The engine's path search, for any grid."""

from collections.abc import Iterable
from operator import index
from typing import SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core_ext.grid.board import LONGEST_SIDE, Board
from orchestrator.errors import ArenaError


class GridError(ArenaError, ValueError):
    """An argument that is no grid, or no tile of it."""


class Grid:
    """Shortest paths on eight neighbours. A diagonal costs √2 and never cuts a corner.

    `passable` is a 2-D bool array, indexed [y, x]. The grid keeps a copy of it.
    """

    def __init__(self, passable: ArrayLike) -> None:
        self._passable = _checked_copy(passable)
        self._height, self._width = self._passable.shape
        self._board = Board(self._width, self._height, self._passable.tobytes())

    def __reduce__(self) -> tuple[type["Grid"], tuple[NDArray[np.bool_]]]:
        return Grid, (self._passable,)

    def path(
        self, start: Iterable[SupportsIndex], goal: Iterable[SupportsIndex]
    ) -> NDArray[np.int64] | None:
        """The x and y of every tile on the way, both ends included; None if there is no way."""
        tiles = self._board.path(*self._tile(start), *self._tile(goal))
        return None if tiles is None else np.ndarray((len(tiles) // 16, 2), np.int64, tiles)

    def distances(self, start: Iterable[SupportsIndex]) -> NDArray[np.float64]:
        """Each tile's distance from `start`, indexed [y, x]; inf where there is no way."""
        distances = self._board.distances(*self._tile(start))
        return np.ndarray(self._passable.shape, np.float64, distances)

    def _tile(self, tile: Iterable[SupportsIndex]) -> tuple[int, int]:
        try:
            x, y = tile
            x, y = index(x), index(y)
        except (TypeError, ValueError):
            raise GridError(f"A tile is two whole numbers (x, y), not {tile!r}.") from None
        if not (0 <= x < self._width and 0 <= y < self._height):
            size = f"{self._width} wide and {self._height} high"
            raise GridError(f"The tile (x={x}, y={y}) is not on the grid, which is {size}.")
        return x, y


def _checked_copy(passable: ArrayLike) -> NDArray[np.bool_]:
    try:
        array = np.asarray(passable)
    except ValueError:
        raise GridError("The rows of a grid must be equally long.") from None
    if array.ndim != 2 or not 1 <= min(array.shape) <= max(array.shape) <= LONGEST_SIDE:
        raise GridError(
            f"A grid is a 2-D array with 1 to {LONGEST_SIDE} tiles a side, "
            f"not one of shape {array.shape}."
        )
    # Costs or letters would otherwise all count as passable.
    if array.dtype.kind not in "biuf" or not ((array == 0) | (array == 1)).all():
        raise GridError("A grid holds only True (or 1) for passable tiles, and False (or 0).")
    return array.astype(np.bool_)
