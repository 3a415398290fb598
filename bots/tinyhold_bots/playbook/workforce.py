"""Keeps the pawns at work."""

import orchestrator.tinyhold as th

REBALANCE_TICKS = 128
SURPLUS_PER_PERCENT = 15  # of gold over wood, that moves one percent of the pawns
MOST_ON_WOOD = 70  # percent


class Workforce:
    def __init__(self, view: th.View) -> None:
        self.view = view
        self.rebalance_at = 0
        self.leaning = view.random.randint(-8, 8)  # towards wood, in percent; varies the games

    def gather(self, wood_percent: int) -> None:
        """Give idle pawns work, and now and then move one to whichever resource is short."""
        view = self.view
        idle = view.idle_workers()
        due = view.tick >= self.rebalance_at
        if not idle and not due:
            return
        self.rebalance_at = view.tick + REBALANCE_TICKS
        pawns = view.own("pawn")
        cutters = [pawn for pawn in pawns if pawn.gathering == "tree"]
        wood_percent += self.leaning + (view.gold - 2 * view.wood) // SURPLUS_PER_PERCENT
        wood_percent = max(0, min(wood_percent, MOST_ON_WOOD))
        missing = (len(pawns) * wood_percent + 50) // 100 - len(cutters)

        for pawn in idle:
            self.employ(pawn, missing > 0)
            missing -= missing > 0
        if idle:
            return
        if missing < 0:
            self.employ(cutters[-1], False)
        elif missing > 0:
            miners = [pawn for pawn in pawns if pawn.gathering == "goldmine" and pawn.walking]
            if miners:
                self.employ(miners[-1], True)

    def employ(self, pawn: th.Entity, on_wood: bool) -> None:
        view = self.view
        castles = view.own("castle")
        castles = [castle for castle in castles if castle.built]
        home = view.nearest(castles, pawn)
        if home is None:
            return
        mine = None if on_wood else self.handiest_mine(castles, pawn)
        view.gather(pawn, mine or view.nearest_tree(self.behind(home)))

    def behind(self, castle: th.Entity) -> tuple[int, int]:
        """A tile just past the castle from the enemy's side, where woodcutters are safer."""
        (x, y), (enemy_x, enemy_y) = castle.tile, self.view.enemy_homes[0]
        return x + 2 * ((x > enemy_x) - (x < enemy_x)), y + 2 * ((y > enemy_y) - (y < enemy_y))

    def handiest_mine(self, castles: list[th.Entity], pawn: th.Entity) -> th.Entity | None:
        """The pawn walks there once, but from there to a castle again and again."""
        view = self.view
        best, least = None, 1e9
        for castle in castles:
            mine = view.nearest_mine(castle)
            if mine is not None:
                effort = 8 * view.distance(mine, castle) + view.distance(mine, pawn)
                if effort < least:
                    best, least = mine, effort
        return best

    def repair(self) -> None:
        """Send a pawn to each badly damaged castle or tower that has none."""
        view = self.view
        for building in view.own("castle") + view.own("tower"):
            if building.built and building.hp * 4 < building.max_hp * 3 and view.wood > 30:
                pawns = view.own("pawn")
                if not [pawn for pawn in pawns if pawn.target_id == building.id]:
                    view.repair(view.nearest(pawns, building), building)
