"""Spends every coin as it comes, in a fixed order: farms, pawns, soldiers, and more halls."""

import orchestrator.tinyhold as th
from tinyhold_bots.master_parts.builders import Builders
from tinyhold_bots.master_parts.cover import Cover
from tinyhold_bots.master_parts.recruitment import Recruitment
from tinyhold_bots.playbook.fighters import Fighter, Fighters

PERIOD_TICKS = 8  # between two calls of `spend`
INSPECT_TICKS = 120
HORIZON_TICKS = 735  # for which the need for goods is forecast
FARM_LEAD = 1.27  # a farm is begun so many of its building times before it is needed

# The price of the next unit is set aside so long before its building is free.
PAWN_SAVING_TICKS = 44
SOLDIER_SAVING_TICKS = 69
NEARLY_BUILT = 0.63  # or once this share of a hall is built

CORE_PAWNS = 16
ARMY_LEAD = 2.0  # soldiers that it must have to spare
LATE_ROOM = 14  # with less room in the population, a pawn would only take a soldier's place
SPARE_GOLD = 150  # with so much and a full population, it gives pawns up
FEWEST_PAWNS = 5

PRESSED_PAWNS = 8  # with so many, soldiers come first when it is pressed
FIRST_HALL_PAWNS = 5
PAWNS_PER_HALL = 3.3
HALL_ROOM = 7  # with no more room than this in the population, no hall is worth adding
HALL_IN_FORECAST = 0.46
HALL_CREW = 2  # for each but the first
RICH_GOLD = 450
SPARE_HALLS = 2  # beyond the usual number, when it is rich
SAVING_POP = 15  # a smaller town cannot pause to save for a castle


class Spending:
    def __init__(
        self, view: th.View, fighters: Fighters, cover: Cover, workers: int, halls: int
    ) -> None:
        self.view, self.workers, self.most_halls = view, workers, halls
        self.builders, self.recruitment = Builders(view, cover), Recruitment(view, fighters)
        buildings = view.rules["buildings"]
        self.prices = {
            name: (stats["cost"]["gold"], stats["cost"]["wood"])
            for name, stats in buildings.items()
        }
        self.max_pop, self.pawn = view.rules["start"]["popCapMax"], fighters.profiles["pawn"]
        self.housing, self.farm_ticks = buildings["farm"]["popCap"], buildings["farm"]["buildTicks"]
        self.hall_ticks = buildings[self.recruitment.main_hall]["buildTicks"]
        self.gold = self.wood = 0  # not yet set aside in this turn
        self.gold_needed = self.wood_needed = 0.0  # beyond the stock, for the near future
        self.trained_at: dict[th.Entity, int] = {}  # online, where a queue shows late
        self.wants_castle = self.was_pressed = False
        self.enemies = len(view.enemy_homes)
        self.judges_pawns = True  # otherwise it keeps exactly `workers` of them
        self.inspect_at = 0

    def spend(self, pawns: list[Fighter], is_pressed: bool) -> None:
        """It is pressed while it needs soldiers sooner than anything else."""
        view, recruitment = self.view, self.recruitment
        recruitment.review()
        is_pressed |= recruitment.is_rushed
        self.gold, self.wood = view.gold, view.wood
        castles = view.own("castle")
        halls = self.builders.usable(recruitment.halls())
        is_unarmed = is_pressed and not view.count("army") + view.in_training("army")
        if view.tick >= self.inspect_at or is_pressed > self.was_pressed:
            self.inspect_at = view.tick + INSPECT_TICKS
            self.builders.inspect(pawns, recruitment.hall if is_unarmed else "")
            self.wants_castle = self.builders.needs_castle()
        self.was_pressed = is_pressed
        if is_unarmed and halls and not self.train(halls) and not halls[0].built:
            self.afford(recruitment.soldier.gold, recruitment.soldier.wood)

        cap, pawn_count = view.pop_cap, view.count("pawn")
        for site in self.builders.usable(view.own("farm")):
            cap += 0 if site.built else self.housing
        grows = self.wants_pawn(pawn_count + view.in_training("pawn"))
        pawn_rate = 1.0 * grows / self.pawn.train_ticks
        soldier_rate = 1.0 * len(halls) / recruitment.soldier.train_ticks
        growth = (pawn_rate + soldier_rate) * self.farm_ticks * FARM_LEAD
        if cap < self.max_pop and view.pop + (1 if recruitment.is_rushed else growth) >= cap:
            self.build("farm", pawns, 1)
        if self.wants_castle and not is_pressed:
            self.expand(pawns)

        soldiers_first = is_pressed and len(halls) > 0 and pawn_count >= PRESSED_PAWNS
        if grows and not soldiers_first:
            self.train(castles)
        is_short = self.train(halls)
        if grows and soldiers_first:
            self.train(castles)
        if not is_short and self.wants_hall(is_pressed):
            crew = HALL_CREW if self.count(recruitment.hall) else self.builders.full_crew
            self.build(recruitment.hall, pawns, crew)
        self.forecast(pawn_rate, soldier_rate, cap)

    def wants_pawn(self, pawns: int) -> bool:
        """Beyond a core, only to keep up with the enemy's pawns, or with soldiers to spare."""
        view = self.view
        if pawns >= self.workers or not self.judges_pawns:
            return pawns < self.workers
        is_late = self.max_pop - view.pop < LATE_ROOM
        if is_late and (pawns >= CORE_PAWNS or view.gold > SPARE_GOLD):
            return False
        enemies = self.enemies
        if pawns < CORE_PAWNS or pawns < view.count_enemies("pawn") / enemies:
            return True
        return view.count("army") >= view.count_enemies("army") / enemies + ARMY_LEAD

    def has_spare_pawn(self, pawns: int, spares: int) -> bool:
        """At the limit of population, the side with fewer pawns has the larger army."""
        view = self.view
        if not self.judges_pawns:
            return False
        can_replace = view.gold > SPARE_GOLD + spares * self.recruitment.soldier.gold
        return view.pop >= self.max_pop and can_replace and pawns > FEWEST_PAWNS

    def count(self, building: str) -> int:
        if not self.builders.cover.towers:
            return self.view.count(building)
        return len(self.builders.usable(self.view.own(building)))

    def wants_hall(self, is_pressed: bool) -> bool:
        view = self.view
        halls, room = self.count(self.recruitment.hall), self.max_pop - view.pop
        if self.gold > RICH_GOLD and halls < self.most_halls + SPARE_HALLS:
            return 2 * room >= HALL_ROOM or self.gold > 2 * RICH_GOLD or not halls
        can_feed = view.count("pawn") >= FIRST_HALL_PAWNS + halls * PAWNS_PER_HALL
        if not halls:
            return can_feed or is_pressed
        return can_feed and halls < self.most_halls and room > HALL_ROOM

    def forecast(self, pawn_rate: float, soldier_rate: float, cap: int) -> None:
        view, soldier, hall = self.view, self.recruitment.soldier, self.recruitment.hall
        pawns, soldiers = pawn_rate * HORIZON_TICKS, max(soldier_rate * HORIZON_TICKS, 1.0)
        self.gold_needed = pawns * self.pawn.gold + soldiers * soldier.gold
        self.wood_needed = pawns * self.pawn.wood + soldiers * soldier.wood
        if cap < self.max_pop:
            self.expect("farm", (pawns + soldiers) / max(self.housing, 1))
        if view.count(hall) <= self.most_halls and self.max_pop - view.pop > HALL_ROOM:
            self.expect(hall, HALL_IN_FORECAST)
        if self.wants_castle:
            self.expect("castle", 1)
        # With more than enough of both, it goes on gathering in the same proportion.
        gold, wood = self.gold_needed, self.wood_needed
        spare = max(min(view.gold / (gold + 1), view.wood / (wood + 1)) - 0.5, 0.0)
        self.gold_needed = gold * (1 + spare) - view.gold
        self.wood_needed = wood * (1 + spare) - view.wood

    def expect(self, building: str, count: float) -> None:
        gold, wood = self.prices[building]
        self.gold_needed += count * gold
        self.wood_needed += count * wood

    def afford(self, gold: int, wood: int) -> bool:
        """The price is set aside either way, so that nothing of lower rank takes the goods."""
        is_there = (self.gold >= gold or not gold) and (self.wood >= wood or not wood)
        self.gold, self.wood = self.gold - gold, self.wood - wood
        return is_there

    def train(self, buildings: list[th.Entity]) -> bool:
        """Returns whether a building stands idle for want of goods."""
        view = self.view
        for building in buildings:
            if building.queued > 1 or view.pop >= view.pop_cap:
                continue
            unit = self.recruitment.recruits.get(building.type, self.pawn)
            if not building.built:
                if unit.is_soldier and building.build_progress > NEARLY_BUILT * self.hall_ticks:
                    self.afford(unit.gold, unit.wood)
                continue
            left = unit.train_ticks - building.train_progress if building.queued else 0
            if left > PERIOD_TICKS + view.delay:
                if left < (SOLDIER_SAVING_TICKS if unit.is_soldier else PAWN_SAVING_TICKS):
                    self.afford(unit.gold, unit.wood)
            elif view.delay and view.tick <= self.trained_at.get(building, -99) + view.delay:
                self.afford(unit.gold, unit.wood)
            elif not self.afford(unit.gold, unit.wood):
                return True
            elif view.train(building, unit.name) and view.delay:
                self.trained_at[building] = view.tick
        return False

    def build(self, what: str, pawns: list[Fighter], crew: int) -> None:
        gold, wood = self.prices[what]
        if self.afford(gold, wood):
            self.builders.build(what, pawns, crew)

    def expand(self, pawns: list[Fighter]) -> None:
        gold, wood = self.prices["castle"]
        if self.view.can_afford("castle"):
            self.wants_castle = False
            if self.builders.expand(pawns):
                self.afford(gold, wood)
        elif self.view.pop > SAVING_POP:
            self.afford(gold, wood)
