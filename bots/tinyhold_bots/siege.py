from orchestrator.tinyhold import View, param
from tinyhold_bots.playbook import Strategy
from tinyhold_bots.playbook.micro import Micro

ARCHERS = {"archer": 100}
GUARDS = ("army", "tower", "castle")
PLAN_TICKS = 32
CREW = 3
SPACING_TILES = 3  # the least by which a tower stands before the last
ALARM_TILES = 7  # from the camp, within which an enemy is fought


class Siege(Strategy):
    """Creeps towards the enemy with towers, each built under the cover of its archers."""

    workers = param(18, 8, 30, "pawns to keep")
    ranges = param(3, 1, 6, "archery ranges to build")
    wave = param(10, 2, 35, "archers with which it sets out")
    distance = param(9, 6, 14, "tiles from the nearest enemy at which its first tower stands")
    storm_odds = param(2.0, 1.0, 5.0, "soldiers to each of the enemy's with which it storms")

    def on_start(self, view: View) -> None:
        super().on_start(view)
        self.micro, self.plan_at = Micro(view), 0
        self.camp, self.is_fighting = self.army.muster, False

    def on_turn(self, view: View) -> None:
        if view.tick >= self.plan_at:
            self.plan_at = view.tick + PLAN_TICKS
            self.plan(view)
        army = view.own("army")
        free = self.micro.fight(army, retreat_to=None if self.is_fighting else self.camp)
        self.every_turns = 1 if len(free) < len(army) else 8

    def plan(self, view: View) -> None:
        is_attacked, soldiers = self.army.defend(), view.count("army")
        guards = view.count_enemies("army") + 4 * view.count_enemies("tower")
        is_out = soldiers >= self.wave and not is_attacked
        is_storming = is_out and soldiers > self.storm_odds * guards
        is_saving = False
        if is_out:
            self.army.launch(1, 1)
        else:
            self.army.withdraw()
            self.camp = self.army.muster
        if is_storming:
            self.army.advance_together()
        elif is_out:
            is_saving = self.creep(view)
        is_alarmed = bool(view.enemies_near(self.camp, ALARM_TILES, "army"))
        self.is_fighting = is_attacked or is_storming or is_alarmed
        self.workforce.gather(45)
        if not self.town.keep_up(4):
            self.town.train_workers(self.workers)
            if not is_saving or soldiers < view.count_enemies("army"):
                self.town.train_army(ARCHERS)
            self.town.build_up(("archery",) * min(self.ranges, view.count("pawn") // 5))
            self.town.expand(1500)

    def creep(self, view: View) -> bool:
        """Camp short of the enemy, and build a tower there. True if saving for it."""
        goal = view.enemy_homes[0]
        for tile in view.path(view.home, goal) or []:
            is_covered = view.own_near(tile, SPACING_TILES + 2, "tower")
            if view.enemies_near(tile, self.distance, GUARDS) and not is_covered:
                break
            self.camp = tile
        site = next((tower for tower in view.own("tower") if not tower.built), None)
        # It gives up no ground that a tower holds.
        front = site or view.nearest(view.own("tower"), goal)
        if front and (site or view.distance(front, goal) < view.distance(self.camp, goal)):
            self.camp = front.tile
        self.army.wave.head_for(self.camp)
        is_guarded = 2 * len(view.own_near(self.camp, ALARM_TILES, "army")) >= self.wave
        if site or not is_guarded or view.own_near(self.camp, SPACING_TILES, "tower"):
            return False
        return self.town.construct("tower", self.camp, CREW)
