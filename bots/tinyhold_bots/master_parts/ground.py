"""Finds the tiles on which a group can stand at a given distance from the enemy."""

from math import sqrt

import orchestrator.tinyhold as th
from tinyhold_bots.master_parts.cover import Cover
from tinyhold_bots.playbook.fighters import Fighter
from tinyhold_bots.playbook.force import Group

TILE = 256
FAR = 1e12
MOST_STEPS = 14  # from the group's lead
SIDE = 2 * MOST_STEPS + 1
NEIGHBOUR_X = [1, -1, 0, 0]
NEIGHBOUR_Y = [0, 0, 1, -1]

# What a tile costs, besides its tiles too far from the enemy.
WALK_COST = 0.3  # for each tile of the way to it
BLOCKED_COST = 1.5  # if no straight way leads from it into range
NEAR_SLACK = 0.15 * TILE  # by which a tile may be too near to the enemy


class Ground:
    def __init__(self, view: th.View, cover: Cover, foes: list[Fighter]) -> None:
        """The caller keeps `foes` filled with the enemies that the group faces."""
        self.view, self.cover, self.foes = view, cover, foes
        self.is_seen = [False for _ in range(SIDE * SIDE)]

    def nearest_foe(self, x: float, y: float) -> Fighter:
        nearest, least = self.foes[0], FAR
        for foe in self.foes:
            if (squared := foe.squared_distance(x, y)) < least:
                nearest, least = foe, squared
        return nearest

    def to_foes(self, x: float, y: float) -> float:
        return sqrt(self.nearest_foe(x, y).squared_distance(x, y))

    def stations(self, group: Group, distance: float, reach: float) -> list[tuple[float, int, int]]:
        """Each tile with its cost, cheapest first. No way to one leads nearer to the enemy."""
        for i in range(SIDE * SIDE):
            self.is_seen[i] = False
        first = group.members[0]
        start_x, start_y = group.lead.tile
        limit = min(distance, self.to_foes(group.lead.x, group.lead.y) - TILE) - NEAR_SLACK
        found, frontier = [], [(start_x, start_y)]
        for steps in range(1, MOST_STEPS + 1):
            previous, frontier = frontier, []
            for from_x, from_y in previous:
                for k in range(4):
                    x, y = from_x + NEIGHBOUR_X[k], from_y + NEIGHBOUR_Y[k]
                    i = (y - start_y + MOST_STEPS) * SIDE + x - start_x + MOST_STEPS
                    if self.is_seen[i]:
                        continue
                    self.is_seen[i], tile = True, (x, y)
                    if not self.view.passable(tile) or (
                        first.avoids_towers and self.cover.has(tile)
                    ):
                        continue
                    apart = self.to_foes((x + 0.5) * TILE, (y + 0.5) * TILE)
                    if limit <= apart < distance + 5 * TILE:
                        frontier.append(tile)
                    if distance - NEAR_SLACK <= apart < distance + 3 * TILE:
                        dx, dy = x - start_x, y - start_y
                        walk = sqrt(dx * dx + dy * dy) + steps - abs(dx) - abs(dy)
                        cost = (apart - distance) / TILE + WALK_COST * walk
                        found.append((cost + BLOCKED_COST * self.is_blocked(x, y, reach), x, y))
        return sorted(found)

    def is_blocked(self, tile_x: int, tile_y: int, reach: float) -> bool:
        x, y = (tile_x + 0.5) * TILE, (tile_y + 0.5) * TILE
        foe = self.nearest_foe(x, y)
        apart = sqrt(foe.squared_distance(x, y)) + 1
        dx, dy = (foe.entity.x - x) * TILE / apart, (foe.entity.y - y) * TILE / apart
        steps = int((apart - reach) / TILE + 0.5)
        for i in range(1, steps + 1):
            if not self.view.passable((int(x + i * dx) // TILE, int(y + i * dy) // TILE)):
                return True
        return False
