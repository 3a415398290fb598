"""A map as plain data, as it is at the start of a game."""

from collections.abc import Sequence
from typing import NamedTuple

GROUND = 0
TREE = 1
WATER = 2  # impassable
ROUGH = 3  # passable, but not buildable


class Layout(NamedTuple):
    width: int
    height: int
    tiles: bytes  # row by row
    mines: Sequence[tuple[int, int]]  # the centre of each 3x3 mine; the bases' mines come first
    spawns: Sequence[tuple[int, int]]  # the centre of each slot's 3x3 castle


class PartialLayout(Layout):
    """What has been seen of a map. Its game has room for a tree on any tile, and for more mines."""
