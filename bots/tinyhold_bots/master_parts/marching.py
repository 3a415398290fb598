"""Moves the members of a group that are not in a fight."""

import orchestrator.tinyhold as th
from tinyhold_bots.master_parts.formation import Formation
from tinyhold_bots.playbook.fighters import Fighter
from tinyhold_bots.playbook.footwork import Footwork
from tinyhold_bots.playbook.force import Group

TILE = 256
STAGE_TILES = 9  # a march goes in stages, so that those in front wait for the rest
ROUND_STAGE_TILES = 5  # a longer stage would cut the corner of a way round a tower
FAR_TILES = 10  # outside the towers' range, beyond which a plain walk takes the shortest way
EDGE_TILES = 4  # outside it, at which a group stops if its goal lies deep within
EXPOSED_MARGIN = 1.5  # tiles
STAGE_TICKS = 48
ASSAULT_TILES = 7  # from a building, within which it is attacked by name
DETOUR_TILES = 16  # unless the way to it is longer than this
CHASE_TICKS = 300  # after which a hunter is given the nearest quarry anew


class Marching:
    def __init__(self, view: th.View, formation: Formation) -> None:
        self.view, self.fighters, self.footwork = view, formation.micro.fighters, Footwork(view)
        self.formation, self.cover = formation, formation.cover

    def march(self, group: Group, goal: th.Entity | tuple[int, int] | None) -> None:
        """To a tile or an enemy. If buildings bar the way, the nearest of them is attacked."""
        view = self.view
        if goal is None:
            return
        if isinstance(goal, tuple):
            target, tile = None, goal
        else:
            target, tile = goal, goal.tile
        if self.formation.face(group, tile, True) or self.goes_round(group, tile, target):
            return
        if target is not None and target.kind != "unit" and self.is_at(group, target):
            self.assault(group, target)
        elif not self.is_under_way(group, tile):
            way = view.path(group.lead, tile)
            if way is None and (wall := view.nearest_by_path(view.enemies("building"), group.lead)):
                way = view.path(group.lead, wall)
                if way is None or len(way) < STAGE_TILES:
                    self.assault(group, wall)
                    return
            if way is not None:
                self.walk(group, way[min(STAGE_TILES, len(way) - 1)], 2)

    def is_wary(self, group: Group) -> bool:
        first = group.members[0]
        return first.avoids_towers and len(self.cover.towers) > 0

    def goes_round(self, group: Group, tile: tuple[int, int], target: th.Entity | None) -> bool:
        """Keep a wary group out of the towers' range. Returns False if that needs no care."""
        if not self.is_wary(group):
            return False
        way = self.cover.way_round(group.lead.tile, tile)
        if way is None:
            is_at_edge = self.cover.depth(group.x / TILE, group.y / TILE) > -EDGE_TILES
            must_stop = is_at_edge and self.cover.has(tile)
            if must_stop:
                self.walk(group, group.lead.tile, 2)
            return must_stop
        if target is not None and target.kind != "unit" and len(way) <= ROUND_STAGE_TILES:
            self.assault(group, target)
        else:
            self.walk(group, way[min(ROUND_STAGE_TILES, len(way) - 1)], 1)
        return True

    def can_reach(self, group: Group, target: th.Entity) -> bool:
        if not self.is_wary(group):
            return True
        is_exposed = self.is_exposed(target, group)
        return is_exposed and self.cover.way_round(group.lead.tile, target.tile) is not None

    def is_exposed(self, target: th.Entity, group: Group) -> bool:
        """Whether the group's weapons reach it from outside the towers' range."""
        reach = self.fighters.of(group.lead).profile.range / TILE
        return self.cover.depth(target.x / TILE, target.y / TILE) < reach - EXPOSED_MARGIN

    def is_at(self, group: Group, building: th.Entity) -> bool:
        view = self.view
        is_near = view.gap(group.lead, building) < ASSAULT_TILES
        return is_near and view.walking_distance(group.lead, building.tile) < DETOUR_TILES

    def is_under_way(self, group: Group, tile: tuple[int, int]) -> bool:
        """Far from its goal, a group that has just begun a stage needs no new path."""
        if self.view.distance(group.lead, tile) < 2 * STAGE_TILES:
            return False
        lead = self.fighters.of(group.lead)
        if self.view.tick >= lead.ordered_at + STAGE_TICKS or lead.goal_x < 0 or lead.is_engaged:
            return False
        return group.lead.walking

    def assault(self, group: Group, building: th.Entity) -> None:
        for fighter in group.members:
            if not fighter.is_engaged:
                self.footwork.attack(fighter, building)

    def hold(self, group: Group, tile: tuple[int, int]) -> None:
        if not self.formation.face(group, tile, False):
            self.send(group, tile, 3)

    def send(self, group: Group, tile: tuple[int, int], slack: int) -> None:
        is_far = self.cover.depth(group.x / TILE, group.y / TILE) < -FAR_TILES
        if is_far or not self.goes_round(group, tile, None):
            self.walk(group, tile, slack)

    def walk(self, group: Group, tile: tuple[int, int], slack: int) -> None:
        """Those who are already at the tile, or bound for within `slack` of it, are left alone."""
        x, y = tile
        room = (2 + len(group.members) / 10) * TILE
        units = []
        for fighter in group.members:
            if fighter.entity.walking or self.footwork.is_pending(fighter):
                off = max(abs(fighter.goal_x - x), abs(fighter.goal_y - y))
                is_settled = fighter.goal_x >= 0 and off <= slack
            else:
                is_settled = fighter.squared_distance(x * TILE, y * TILE) < room * room
            if not is_settled and not fighter.is_engaged:
                units.append(fighter.entity)
                self.footwork.note(fighter, None, x, y)
        if units:
            self.view.move(units, tile)

    def hunt(self, soldiers: list[Fighter]) -> None:
        """Deal the soldiers out among all that a beaten enemy has left."""
        view = self.view
        free = [fighter.entity for fighter in soldiers if not fighter.is_engaged]
        quarries = [entity for entity in view.enemies() if not entity.hidden]
        while quarries and free:
            for quarry in quarries:
                if unit := view.nearest(free, quarry):
                    free.remove(unit)
                    self.chase(self.fighters.of(unit), quarry)

    def chase(self, fighter: Fighter, quarry: th.Entity) -> None:
        view, unit = self.view, fighter.entity
        is_busy = unit.order == "attack" and fighter.target is not None and fighter.target.hp > 0
        if is_busy and view.tick < fighter.ordered_at + CHASE_TICKS:
            return
        if view.path(unit, quarry.tile) is None:
            quarry = view.nearest_by_path(view.enemies("building"), unit) or quarry
        fighter.target = None
        self.footwork.attack(fighter, quarry)
