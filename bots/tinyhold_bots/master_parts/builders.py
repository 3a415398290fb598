"""Where buildings go, and which pawns build and mend them."""

import orchestrator.tinyhold as th
from tinyhold_bots.master_parts.cover import Cover
from tinyhold_bots.playbook.fighters import Fighter

TILE = 256
RETRY_TICKS = 120
AROUND = ((4, 0), (3, 3), (0, 4), (-3, 3), (-4, 0), (-3, -3), (0, -4), (3, -3))
SEARCH_TILES = 24  # around the yard, for a free site
HOME_TILES = 30  # an abandoned site that is farther away is not worth the walk
GUARD_TILES = 6  # nothing is built so near to an enemy soldier
TOWER_TILES = 10  # or tower, even an unfinished one
AWAY_FROM_ENEMY = 0.33  # what a tile of distance from the enemy's home adds to a yard's merit
BUSY_PENALTY = 1e7  # on the squared distance of a pawn that would lose its load
MINE_SERVED_TILES = 11
LOW_GOLD = 1800  # left in the mines at hand, at which another castle is due
POOR_MINE_GOLD = 500
DOOR_TILES = 4  # from a building's centre, within which its new units appear
INSURED_TILES = 25


class Builders:
    def __init__(self, view: th.View, cover: Cover) -> None:
        self.cover = cover
        self.view, self.full_crew = view, view.rules["placement"]["maxBuilders"]
        self.yard = view.home  # the tile around which it builds
        self.build_at = self.expand_at = 0

    def build(self, what: str, pawns: list[Fighter], crew: int) -> bool:
        view = self.view
        if view.tick < self.build_at or not pawns:
            return False
        site = self.find_site(what)
        is_begun = site is not None and self.send_crew(what, site, pawns, crew)
        self.build_at = view.tick + (view.delay + 1 if is_begun else RETRY_TICKS)
        return is_begun

    def find_site(self, what: str) -> tuple[int, int] | None:
        view = self.view
        site = view.find_site(what, self.yard, SEARCH_TILES)
        if site is None or not self.is_guarded(site):
            return site
        x, y = view.home
        for ring in range(1, 5):
            for dx, dy in AROUND:
                site = view.find_site(what, (x + ring * dx, y + ring * dy), 3)
                if site is not None and not self.is_guarded(site):
                    return site
        return None

    def is_guarded(self, place: th.Place) -> bool:
        view = self.view
        return bool(
            view.enemies_near(place, TOWER_TILES, "tower")
            or view.enemies_near(place, GUARD_TILES, "army")
        )

    def usable(self, buildings: list[th.Entity]) -> list[th.Entity]:
        """Without the sites that a tower keeps from being finished."""
        if not self.cover.towers:
            return buildings
        return [each for each in buildings if each.built or not self.cover.has(each.tile)]

    def send_crew(self, what: str, site: tuple[int, int], pawns: list[Fighter], size: int) -> bool:
        view = self.view
        x, y = (site[0] + 1.5) * TILE, (site[1] + 1.5) * TILE
        ranked = []
        for pawn in pawns:
            entity = pawn.entity
            if entity.order != "build":
                is_busy = entity.gathering is not None and (
                    not entity.walking or bool(entity.carrying)
                )
                rank = pawn.squared_distance(x, y) + BUSY_PENALTY * is_busy
                ranked.append((rank, entity.id, pawn))
        crew = [entry[2] for entry in sorted(ranked)[:size]]
        for pawn in crew:
            pawn.ordered_at, pawn.deposit_id = view.tick, -1
        return view.build([pawn.entity for pawn in crew], what, site)

    def inspect(self, pawns: list[Fighter], urgent: str) -> None:
        """Finish abandoned sites and mend castles. The `urgent` type gets a full crew."""
        view = self.view
        self.yard = self.choose_yard()
        for site in view.own("building"):
            is_castle = site.type == "castle"
            if site.built:
                self.turn_door(site)
                if is_castle and site.hp * 3 < site.max_hp * 2:
                    self.repair(site, pawns)
            elif is_castle or view.distance(site, view.home) <= HOME_TILES:
                crew = self.full_crew if is_castle or site.type == urgent else 1
                crew -= self.crew_at(site, pawns)
                is_safe = not (
                    self.cover.has(site.tile) or view.enemies_near(site, GUARD_TILES, "army")
                )
                if crew > 0 and site.origin is not None and is_safe:
                    self.send_crew(site.type, site.origin, pawns, crew)

    def turn_door(self, building: th.Entity) -> None:
        """New units appear on the side of the rally point, which must not be under a tower."""
        if (
            self.cover.towers
            and self.cover.depth(building.x / TILE, building.y / TILE) > -DOOR_TILES
        ):
            self.view.rally(building, self.cover.back_door(building))

    def crew_at(self, building: th.Entity, pawns: list[Fighter]) -> int:
        builders = [pawn for pawn in pawns if pawn.entity.order == "build"]
        return len([pawn for pawn in builders if pawn.entity.target_id == building.id])

    def repair(self, castle: th.Entity, pawns: list[Fighter]) -> None:
        view = self.view
        door = self.cover.back_door(castle) if self.cover.towers else castle.tile
        nearest = view.nearest([pawn.entity for pawn in pawns], door)
        is_quiet = not view.enemies_near(castle, TOWER_TILES, "army")
        if nearest is not None and is_quiet and not self.crew_at(castle, pawns):
            view.repair(nearest, castle)

    def choose_yard(self) -> tuple[int, int]:
        """Beside the castle, out of the gatherers' way and the enemy's reach."""
        view = self.view
        x, y = best = view.home
        mine, tree = view.nearest_mine(best), view.nearest_tree(best)
        tower, enemy_home, greatest = view.nearest_enemy(best, "tower"), view.enemy_homes[0], -1.0
        for dx, dy in AROUND:
            tile = x + dx, y + dy
            if view.passable(tile):
                merit = AWAY_FROM_ENEMY * view.distance(tile, enemy_home)
                merit += self.room(tile, mine, 7) + self.room(tile, tree, 5)
                merit += 3 * self.room(tile, tower, 12)
                if merit > greatest:
                    best, greatest = tile, merit
        return best

    def room(self, tile: tuple[int, int], avoided: th.Entity | None, enough: float) -> float:
        return enough if avoided is None else min(self.view.distance(tile, avoided), enough)

    def needs_castle(self) -> bool:
        view = self.view
        at_hand = elsewhere = 0
        for mine in view.mines():
            if view.own_near(mine, MINE_SERVED_TILES, "castle"):
                at_hand += mine.amount
            else:
                elsewhere += mine.amount
        is_due = at_hand < LOW_GOLD < elsewhere or not view.count("castle")
        return is_due and view.tick >= self.expand_at

    def expand(self, pawns: list[Fighter]) -> bool:
        """Begin a castle at the nearest mine that nobody holds."""
        view = self.view
        self.expand_at = view.tick + 4 * RETRY_TICKS
        free = [
            mine
            for mine in view.mines()
            if mine.amount > POOR_MINE_GOLD
            and not view.enemies_near(mine, MINE_SERVED_TILES, ("castle", "tower", "army"))
            and not view.own_near(mine, MINE_SERVED_TILES, "castle")
        ]
        while mine := view.nearest_by_path(free, view.home):
            site = view.find_site("castle", mine, MINE_SERVED_TILES - 3)
            if site is not None and self.send_crew("castle", site, pawns, self.full_crew):
                return True
            free.remove(mine)
        return False

    def insure(self, pawns: list[Fighter], army: th.Entity) -> None:
        """A player lives while it has a site, so in a race it lays one beside its army."""
        view = self.view
        if pawns and view.can_afford("farm") and not view.own_near(army, INSURED_TILES, "building"):
            site = view.find_site("farm", army, 8)
            if site is not None:
                self.send_crew("farm", site, pawns, 1)
