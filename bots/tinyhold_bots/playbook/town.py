"""Builds and trains. The `save` results let a bot hold its money for what comes first."""

from sys import intern

import orchestrator.tinyhold as th

RETRY_TICKS = 160  # after finding no site
INSPECT_TICKS = 256
MINE_SERVED_TILES = 11  # a castle this near makes a mine quick to work
FRONT_TILES = 4
MINOR_SHARE = 25  # percent


def towards_the_enemy(view: th.View, tiles: int) -> tuple[int, int]:
    """A tile so many steps along the way to the first enemy, but within a quarter of that way."""
    way = view.path(view.home, view.enemy_homes[0])
    return way[min(tiles, len(way) // 4)] if way else view.home


class Town:
    def __init__(self, view: th.View) -> None:
        self.view = view
        self.max_pop = view.rules["start"]["popCapMax"]
        self.housing = view.rules["buildings"]["farm"]["popCap"]
        self.trains = {  # interned names are found sooner
            intern(name): tuple(map(intern, stats["trains"]))
            for name, stats in view.rules["buildings"].items()
        }
        self.least_gold = min([stats["cost"]["gold"] for stats in view.rules["units"].values()])
        self.plan: tuple[str, ...] = ()
        self.steps: list[tuple[str, int]] = []
        self.done_with = -1
        self.search_at = self.inspect_at = self.expand_at = 0
        self.builder_turn = -1
        self.free_mine: th.Entity | None = None
        self.at_hand = 0
        self.castles: list[th.Entity] = []
        self.front = towards_the_enemy(view, FRONT_TILES)
        self.extra_workers = view.random.randint(-1, 1)  # so that no two games open alike

    def construct(self, what: str, near: th.Place, builders: int = 1) -> bool:
        """Start a building, at most one a turn. True if it only waits for money."""
        view = self.view
        if view.tick < self.search_at or not view.count("pawn"):
            return False
        if not view.can_afford(what) or self.builder_turn == view.turn:
            return True
        site = view.find_site(what, near, 24)
        if site is None:
            self.search_at = view.tick + RETRY_TICKS
            return False
        size = view.rules["buildings"][what]["size"]
        middle = site[0] + (size["w"] - 1) / 2, site[1] + (size["h"] - 1) / 2
        if view.build(self.crew(middle, builders), what, site):
            self.builder_turn = view.turn
        return False

    def crew(self, place: th.Place, size: int) -> list[th.Entity]:
        free = [pawn for pawn in self.view.own("pawn") if pawn.order != "build"]
        chosen: list[th.Entity] = []
        while len(chosen) < size and (nearest := self.view.nearest(free, place)):
            chosen.append(nearest)
            free.remove(nearest)
        return chosen

    def keep_up(self, headroom: int) -> bool:
        """Build farms ahead of need, and finish abandoned sites. True if saving for a farm."""
        view = self.view
        if view.tick >= self.inspect_at:
            self.inspect_at = view.tick + INSPECT_TICKS
            self.resume_sites()
        if view.pop + headroom <= view.pop_cap or view.pop_cap >= self.max_pop:
            return False
        coming = view.pop_cap
        for building in view.own("farm"):
            coming += 0 if building.built else self.housing
        if view.pop + headroom <= coming or coming >= self.max_pop:
            return False
        return self.construct("farm", view.home)

    def resume_sites(self) -> None:
        view = self.view
        for site in view.own("building"):
            if not site.built and not [
                pawn for pawn in view.own("pawn") if pawn.target_id == site.id
            ]:
                view.build(self.crew(site, 1), site.type, site.origin)
                self.builder_turn = view.turn
                return

    def build_up(self, plan: tuple[str, ...], builders: int = 1) -> bool:
        """Start the first building of the plan that is missing. True if saving for it."""
        view = self.view
        if plan is not self.plan and plan != self.plan:
            self.plan, self.done_with = plan, -1
            self.steps = [(what, plan[: i + 1].count(what)) for i, what in enumerate(plan)]
        if view.count("building") == self.done_with:
            return False
        for what, wanted in self.steps:
            if view.count(what) < wanted:
                return self.construct(what, self.front if what == "tower" else view.home, builders)
        self.done_with = view.count("building")
        return False

    def expand(self, reserve: int) -> bool:
        """Found a castle at a new mine once the mines at hand hold less than `reserve`."""
        view = self.view
        if view.tick < self.expand_at:
            return False
        if self.is_still_saving(reserve):
            return True
        at_hand, free = 0, []
        for mine in view.mines():
            if view.own_near(mine, MINE_SERVED_TILES, "castle"):
                at_hand += mine.amount
            elif not view.enemies_near(mine, MINE_SERVED_TILES, "building"):
                free.append(mine)
        if at_hand >= reserve or not free:
            self.expand_at = view.tick + INSPECT_TICKS
            return False
        if not view.can_afford("castle"):
            self.free_mine, self.at_hand, self.castles = free[0], at_hand, view.own("castle")
            return True
        self.expand_at = view.tick + INSPECT_TICKS
        while nearest := view.nearest(free, view.home):
            site = view.find_site("castle", nearest, MINE_SERVED_TILES - 3)
            if site is not None:
                return self.construct("castle", (site[0] + 1, site[1] + 1), 3)
            free.remove(nearest)
        return False

    def is_still_saving(self, reserve: int) -> bool:
        """Whether the last reasons to save for a castle hold, which spares a look at every mine."""
        view = self.view
        return (
            self.free_mine is not None
            and self.at_hand < reserve  # mines only shrink
            and not view.can_afford("castle")
            and view.own("castle") == self.castles
            and self.free_mine.amount > 0
            and not view.enemies_near(self.free_mine, MINE_SERVED_TILES, "building")
        )

    def train_workers(self, wanted: int) -> None:
        view = self.view
        if view.count("pawn") < wanted + self.extra_workers and view.can_afford("pawn"):
            for castle in view.own("castle"):
                if castle.built and not castle.queued:
                    view.train(castle, "pawn")

    def train_army(self, mix: dict[str, int]) -> None:
        """Keep each building busy with whichever of its units is furthest below its share."""
        view = self.view
        if view.pop >= view.pop_cap or view.gold < self.least_gold:
            return
        for building in view.own("building"):
            if building.built and not building.queued and (units := self.trains[building.type]):
                unit = self.most_wanted(units, mix)
                if unit is not None:
                    view.train(building, unit)

    def most_wanted(self, units: tuple[str, ...], mix: dict[str, int]) -> str | None:
        """The mix is in percent. A unit with a minor share is never trained beyond it."""
        view = self.view
        wanted, greatest = None, -1_000_000
        for unit in units:
            share = mix.get(unit, 0) if view.can_afford(unit) else 0
            if share:
                shortfall = share * (view.count("army") + 1) - 100 * view.count(unit)
                if shortfall > greatest and (shortfall > 0 or share > MINOR_SHARE):
                    wanted, greatest = unit, shortfall
        return wanted
