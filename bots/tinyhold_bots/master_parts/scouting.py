"""Reads the enemy's position: what threatens the base, where its army is, and where to meet it."""

import orchestrator.tinyhold as th
from tinyhold_bots.playbook.fighters import Fighter, Fighters
from tinyhold_bots.playbook.force import Group, groups_of

TILE = 256
ROUTE_TICKS = 64  # between two looks at the ways across the map
FIELD_TILES = 14  # an army that is farther than this from its castles is in the field
TOWER_ROOM_TILES = 10  # that the post keeps from an enemy tower
SHELTER_TILES = 3  # behind the castle
POST_TILES = 5  # before it
POST_SHARE = 0.07  # of the way to the enemy, at most
OUTPOST_TILES = 26  # the least from the outpost to the enemy's castle
THREAT_TILES = 16.0
LATE_TILES = 4.6  # by which the army may reach a meeting after the rival


class Scouting:
    def __init__(self, view: th.View, fighters: Fighters) -> None:
        self.view, self.fighters = view, fighters
        self.enemy_home = view.enemy_homes[0]
        self.span = min(view.walking_distance(view.home, self.enemy_home), 300.0)  # tiles
        self.soldiers: list[Fighter] = []  # the enemy's
        self.rival: Group | None = None  # their largest group
        self.rival_tiles = -1  # its way to our nearest castle, or -1 unless it is in the field
        self.threat: th.Entity | None = None
        self.post = view.home  # where the army waits, between the base and the enemy
        self.outpost = view.home  # where it waits in the field
        self.meeting: tuple[int, int] | None = None  # where the army can cut the rival off
        self.route_at = 0

    def update(self, attacker: th.Entity | None) -> None:
        """`attacker` leads the army, if that is attacking."""
        view = self.view
        self.soldiers = [fighter for fighter in self.fighters.enemies if fighter.profile.is_soldier]
        groups = groups_of(self.soldiers)
        self.rival = groups[0] if groups else None
        self.threat = self.find_threat()
        if view.tick >= self.route_at:
            self.route_at = view.tick + ROUTE_TICKS
            self.follow_rival(attacker)
            for tower in view.enemies_near(self.post, TOWER_ROOM_TILES, "tower"):
                self.post = self.shelter_from(tower)

    def find_threat(self) -> th.Entity | None:
        """The enemy that is nearest to a castle of the team, if it is near enough to do harm."""
        view = self.view
        threat, limit = None, min(THREAT_TILES, self.span / 2)
        least = limit
        for castle in view.own("castle") + view.allies("castle"):
            for entity in view.enemies_near(castle, limit):
                tiles = view.distance(entity, castle)
                if entity.type == "pawn":  # harmless, unless it is about to build a tower
                    tiles += -5 if entity.order == "build" else 2
                if entity.type == "tower" and entity.built:  # it cannot run away, so it comes last
                    tiles = limit - 0.5
                if tiles < least and entity.type != "castle" and entity.gathering is None:
                    threat, least = entity, tiles
        return threat

    def foe_near(self, group: Group, tiles: float) -> th.Entity | None:
        """The nearest soldier or finished tower within so many tiles."""
        nearest, least = None, tiles * tiles * TILE * TILE
        for foe in self.fighters.enemies:
            squared = foe.squared_distance(group.x, group.y)
            if squared < least and not foe.profile.is_pawn and foe.is_dangerous():
                nearest, least = foe.entity, squared
        return nearest

    def is_rival_within(self, tiles: float) -> bool:
        return (self.rival_tiles if self.rival_tiles >= 0 else self.span) <= tiles

    def follow_rival(self, attacker: th.Entity | None) -> None:
        view, rival = self.view, self.rival
        was_out, self.rival_tiles, self.meeting = self.rival_tiles >= 0, -1, None
        if rival is None or self.to_enemy_castle(rival.lead) <= FIELD_TILES:
            if was_out or view.tick % (8 * ROUTE_TICKS) < ROUTE_TICKS:
                lane = view.path(view.home, self.enemy_home) or [view.home]
                self.take_post(lane)
                steps = min(len(lane) // 2, len(lane) - OUTPOST_TILES)
                self.outpost = lane[steps] if steps > POST_TILES else self.post
            return
        way = view.path(self.home_near(rival.lead), rival.lead)
        self.take_post(way)
        if way is None:
            return
        self.rival_tiles = len(way)
        if attacker is None:
            return
        for quarters in range(4, -1, -1):
            step = (len(way) - 1) * quarters // 4
            if view.walking_distance(attacker, way[step]) <= (len(way) - step) * 1.1 + LATE_TILES:
                self.meeting = way[step]
                return

    def take_post(self, way: list[tuple[int, int]] | None) -> None:
        if way is not None:
            self.post = way[min(POST_TILES, int(POST_SHARE * len(way)), len(way) - 1)]

    def home_near(self, place: th.Place) -> tuple[int, int]:
        castle = self.view.nearest(self.view.own("castle"), place)
        return self.view.home if castle is None else castle.tile

    def to_enemy_castle(self, entity: th.Entity) -> float:
        castle = self.view.nearest_enemy(entity, "castle")
        return self.view.distance(entity, self.enemy_home if castle is None else castle)

    def shelter_from(self, threat: th.Entity) -> tuple[int, int]:
        """A tile behind the castle, as seen from the threat."""
        view = self.view
        x, y = self.home_near(threat)
        scale = SHELTER_TILES / max(view.distance(threat, (x, y)), 1.0)
        x, y = x + int((x - threat.x // TILE) * scale), y + int((y - threat.y // TILE) * scale)
        return min(max(x, 0), view.width - 1), min(max(y, 0), view.height - 1)
