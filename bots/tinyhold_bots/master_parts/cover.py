"""The ground that the enemy's towers cover, and the ways round it."""

from math import sqrt
from typing import TYPE_CHECKING

import orchestrator.tinyhold as th
from tinyhold_bots.playbook.fighters import Fighters

if TYPE_CHECKING:
    from orchestrator.pathfinding import Grid

TILE = 256
MARGIN = 1.0  # tiles beyond a tower's range that a way keeps clear of
GRID_TICKS = 512  # after which felled trees and new buildings are taken in
AROUND = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))
WAY_TILES = 6  # of a way, that its callers look at
END_TILES = 4  # from an end of a way that is covered or blocked, to an open tile


def door_of(castle: th.Entity, x: int, y: int) -> tuple[int, int]:
    """The tile beside the castle at which a pawn from that tile arrives."""
    (left, top), (width, height) = castle.origin or castle.tile, castle.size or (0, 0)
    return min(max(x, left - 1), left + width), min(max(y, top - 1), top + height)


class Cover:
    def __init__(self, view: th.View, fighters: Fighters) -> None:
        self.view, self.fighters = view, fighters
        profiles, size = fighters.profiles, view.rules["buildings"]["tower"]["size"]
        self.reach = (profiles["tower"].range + profiles["pawn"].radius) / TILE
        self.half_width, self.half_height = size["w"] / 2, size["h"] / 2
        self.towers: list[th.Entity] = []  # the finished ones
        self.grid: Grid | None = None
        self.open_tiles = b""  # the grid's, row by row
        self.grid_at = 0

    def update(self) -> bool:
        """Returns whether the cover has changed."""
        towers = [
            foe.entity for foe in self.fighters.enemies if foe.profile.is_tower and foe.entity.built
        ]
        if towers == self.towers:
            return False
        self.towers, self.grid_at = towers, 0
        return True

    def depth(self, x: float, y: float) -> float:
        """How far a point is inside the cover, or less than 0. All are in tiles."""
        deepest = -1e9
        for tower in self.towers:
            dx = max(abs(x - tower.x / TILE) - self.half_width, 0.0)
            dy = max(abs(y - tower.y / TILE) - self.half_height, 0.0)
            deepest = max(deepest, self.reach - sqrt(dx * dx + dy * dy))
        return deepest

    def has(self, tile: tuple[int, int]) -> bool:
        return len(self.towers) > 0 and self.depth(tile[0] + 0.5, tile[1] + 0.5) > -MARGIN

    def crosses(self, start: th.Entity, tile: tuple[int, int]) -> bool:
        """Whether the straight way to the tile is covered anywhere."""
        x, y = start.x / TILE, start.y / TILE
        dx, dy = tile[0] + 0.5 - x, tile[1] + 0.5 - y
        steps = int(abs(dx) + abs(dy)) + 1
        deepest = 0.0
        for i in range(steps + 1):
            deepest = max(deepest, self.depth(x + dx * i / steps, y + dy * i / steps))
        return deepest > 0

    def safe_door(self, start: th.Entity, castle: th.Entity) -> tuple[int, int] | None:
        """A tile beside the castle to which the straight way is clear: the nearest, if possible."""
        door = door_of(castle, *start.tile)
        if self.crosses(start, door):
            door = self.back_door(castle)
        return None if self.crosses(start, door) else door

    def back_door(self, castle: th.Entity) -> tuple[int, int]:
        """The tile beside the castle that is farthest from the towers."""
        x, y = best = castle.tile
        least = 1e9
        for dx, dy in AROUND:
            tile = door_of(castle, x + 9 * dx, y + 9 * dy)
            depth = self.depth(tile[0] + 0.5, tile[1] + 0.5)
            if depth < least and self.view.passable(tile):
                best, least = tile, depth
        return best

    def way_round(
        self, start: tuple[int, int], goal: tuple[int, int]
    ) -> list[tuple[int, int]] | None:
        """The start of a way outside the cover, to the goal or to where it can be shot from."""
        if self.view.tick >= self.grid_at:
            self.make_grid()
        first, last = self.open_tile_near(start), self.open_tile_near(goal)
        if self.grid is None or first is None or last is None:
            return None
        way = self.grid.path(first, last)
        return None if way is None else [(x, y) for x, y in way[:WAY_TILES].tolist()]

    def make_grid(self) -> None:
        # Imported here, since NumPy is slow to import and most games have no towers.
        from orchestrator.pathfinding import Grid

        view = self.view
        passable = view.passable_grid()
        tiles = int(self.reach + MARGIN + max(self.half_width, self.half_height)) + 1
        for tower in self.towers:
            middle_x, middle_y = tower.tile
            for y in range(max(middle_y - tiles, 0), min(middle_y + tiles + 1, view.height)):
                row = range(max(middle_x - tiles, 0), min(middle_x + tiles + 1, view.width))
                passable[y, [x for x in row if self.depth(x + 0.5, y + 0.5) > -MARGIN]] = False
        self.grid, self.open_tiles = Grid(passable), passable.tobytes()
        self.grid_at = view.tick + GRID_TICKS

    def open_tile_near(self, tile: tuple[int, int]) -> tuple[int, int] | None:
        view, (x, y) = self.view, tile
        if self.open_tiles[y * view.width + x]:
            return tile
        best, least = None, END_TILES * END_TILES + 1
        for other_y in range(max(y - END_TILES, 0), min(y + END_TILES + 1, view.height)):
            for other_x in range(max(x - END_TILES, 0), min(x + END_TILES + 1, view.width)):
                squared = (other_x - x) * (other_x - x) + (other_y - y) * (other_y - y)
                if squared < least and self.open_tiles[other_y * view.width + other_x]:
                    best, least = (other_x, other_y), squared
        return best
