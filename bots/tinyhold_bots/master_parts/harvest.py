"""Keeps the pawns gathering, at the nearest safe places, and in the proportion that is needed."""

import orchestrator.tinyhold as th
from tinyhold_bots.master_parts.cover import Cover, door_of
from tinyhold_bots.playbook.fighters import Fighter, Fighters

TILE = 256
SURVEY_TICKS = 200
REBALANCE_TICKS = 48
SURPLUS = 0.9  # pawns too many on one good, at which one of them changes over
HOME_TILES = 11
TREES_KEPT = 8
LONGEST_TRIP_TILES = 60
# The part of the distance between a castle's centre and a deposit's that nobody walks.
MINE_EDGES_TILES = 5.0
TREE_EDGES_TILES = 3.5


class Harvest:
    def __init__(self, view: th.View, fighters: Fighters, cover: Cover) -> None:
        self.view, self.cover = view, cover
        mine, tree = view.rules["resources"]["goldmine"], view.rules["resources"]["tree"]
        self.mine_cycle, self.gold_load = mine["cycleTicks"], mine["perCycle"]
        self.tree_cycle, self.wood_load = tree["cycleTicks"], tree["perCycle"]
        self.ticks_per_tile: float = TILE / fighters.profiles["pawn"].speed
        self.mine: th.Entity | None = None
        self.trees: list[th.Entity] = []  # nearest first
        self.doors: dict[int, tuple[int, int]] = {}  # by deposit, where the nearest is covered
        self.gold_rate = self.wood_rate = 0.0  # that one pawn brings in a tick
        self.survey_at = 0

    def work(self, pawns: list[Fighter], gold_needed: float, wood_needed: float) -> None:
        view = self.view
        if view.tick >= self.survey_at:
            self.survey()
        cutting = mining = 0
        for pawn in pawns:
            if pawn.entity.gathering == "tree":
                cutting += 1
            elif pawn.entity.gathering is not None:
                mining += 1
        on_wood = max(wood_needed, 0.0) / self.wood_rate + 1e-6
        share = on_wood / (on_wood + max(gold_needed, 0.0) / self.gold_rate + 2e-6)
        for pawn in pawns:
            if 0 < view.tick <= pawn.ordered_at + view.delay:
                continue
            if self.doors and pawn.deposit_id in self.doors and pawn.entity.carrying:
                self.carry(pawn, self.doors[pawn.deposit_id])
            elif pawn.entity.gathering is not None:
                if self.starts_trip(pawn):
                    cutting += self.redirect(pawn, pawns, cutting - share * (cutting + mining))
            elif pawn.entity.order != "build":
                if cutting + 0.5 < share * (cutting + mining + 1) or self.mine is None:
                    cutting += self.cut(pawn, pawns)
                else:
                    mining += self.send(pawn, self.mine)

    def carry(self, pawn: Fighter, door: tuple[int, int]) -> None:
        view, entity = self.view, pawn.entity
        if view.distance(entity, door) < 1:
            view.return_resources(entity)
        elif entity.order in ("gather", "idle"):
            view.move(entity, door)

    def starts_trip(self, pawn: Fighter) -> bool:
        """Only then can a pawn be sent elsewhere without wasting its work."""
        entity = pawn.entity
        is_due = self.view.tick > pawn.ordered_at + REBALANCE_TICKS
        may_change = is_due or entity.target_id != pawn.deposit_id
        return entity.walking and may_change and entity.phase == "to-resource"

    def redirect(self, pawn: Fighter, pawns: list[Fighter], surplus: float) -> int:
        """`surplus` is that of cutters. Returns the change in their number."""
        pawn.ordered_at, pawn.deposit_id = self.view.tick, pawn.entity.target_id
        if pawn.entity.gathering == "tree":
            if surplus > SURPLUS and self.mine is not None:
                return -self.send(pawn, self.mine)
            self.cut(pawn, pawns)
        elif surplus < -SURPLUS or self.mine is None:
            return self.cut(pawn, pawns)
        else:
            self.send(pawn, self.mine)
        return 0

    def cut(self, pawn: Fighter, pawns: list[Fighter]) -> bool:
        """A tree takes no more cutters than it has loads, since its fall wastes their work."""
        for tree in self.trees:
            left = tree.amount
            if left:
                for other in pawns:
                    left -= self.wood_load * (other is not pawn and other.deposit_id == tree.id)
            if left > 0:
                return self.send(pawn, tree)
        self.survey_at = min(self.survey_at, self.view.tick + REBALANCE_TICKS)
        if pawn.entity.gathering is None:
            self.send(pawn, self.view.nearest_tree(pawn.entity) or self.mine)
        return False

    def send(self, pawn: Fighter, deposit: th.Entity | None) -> bool:
        pawn.ordered_at = self.view.tick
        if deposit is None:
            return False
        pawn.deposit_id = deposit.id
        if pawn.entity.target_id != deposit.id:
            self.view.gather(pawn.entity, deposit)
        return True

    def survey(self) -> None:
        """Choose the mine and the trees."""
        view = self.view
        self.survey_at = view.tick + SURVEY_TICKS
        castles = [castle for castle in view.own("castle") if castle.built]
        self.mine, self.trees, self.doors, shortest = None, [], {}, 1e9
        for castle in castles:
            for mine in view.mines():
                tiles = view.distance(mine, castle)
                if tiles < shortest and self.is_free(mine, tiles) and self.plan_trip(mine, castle):
                    self.mine, shortest = mine, tiles
        ticks = self.trip_ticks(self.mine_cycle, shortest - MINE_EDGES_TILES)
        self.gold_rate, shortest = self.gold_load / ticks, 1e9
        for castle in castles:
            trees = self.trees_for(castle)
            if trees and (tiles := view.distance(trees[0], castle)) < shortest:
                self.trees, shortest = trees, tiles
        ticks = self.trip_ticks(self.tree_cycle, shortest - TREE_EDGES_TILES)
        self.wood_rate = self.wood_load / ticks

    def is_free(self, mine: th.Entity, tiles: float) -> bool:
        """A mine away from home is not worth the pawns that its guards would kill."""
        return tiles < HOME_TILES or not self.view.enemies_near(
            mine, HOME_TILES, ("army", "castle")
        )

    def plan_trip(self, deposit: th.Entity, castle: th.Entity) -> bool:
        """Returns False if no way to carry from the deposit keeps clear of the enemy's towers."""
        if not self.cover.towers:
            return True
        door = self.cover.safe_door(deposit, castle)
        if door is not None and door != door_of(castle, *deposit.tile):
            self.doors[deposit.id] = door
        return door is not None

    def trip_ticks(self, cycle: int, tiles: float) -> float:
        return cycle + 2 * min(max(tiles, 0.3), LONGEST_TRIP_TILES) * self.ticks_per_tile

    def trees_for(self, castle: th.Entity) -> list[th.Entity]:
        """Those around the tree nearest to each corner of the castle, nearest first."""
        view = self.view
        x, y = castle.tile
        ranked: dict[th.Entity, tuple[float, int, th.Entity]] = {}
        for dx, dy in ((3, 3), (-3, 3), (3, -3), (-3, -3)):
            first = view.nearest_tree((x + dx, y + dy))
            if first is None or first in ranked:
                continue
            for tree in view.trees_near(first, 2):
                if (tree is first or self.is_at_edge(tree)) and self.plan_trip(tree, castle):
                    ranked[tree] = (view.distance(tree, castle), tree.id, tree)
        return [entry[2] for entry in sorted(ranked.values())[:TREES_KEPT]]

    def is_at_edge(self, tree: th.Entity) -> bool:
        view, x, y = self.view, tree.x // TILE, tree.y // TILE
        return (
            view.passable((x - 1, y))
            or view.passable((x + 1, y))
            or view.passable((x, y - 1))
            or view.passable((x, y + 1))
        )
