"""A strong bot in a few lines: archers with the playbook's economy and micro."""

from orchestrator.tinyhold import View, param
from tinyhold_bots.playbook import Strategy
from tinyhold_bots.playbook.micro import Micro

ARCHERS = {"archer": 100}
PLAN_TICKS = 48
REINFORCEMENTS = 5  # archers that leave together to join the wave
AWAY_TILES = 25  # an enemy soldier this far from its home is attacking


class Skirmisher(Strategy):
    """Masses archers, moves them as one body, and lets `Micro` fight."""

    workers = param(18, 6, 30, "pawns to keep")
    ranges = param(4, 1, 6, "archery ranges to build")
    pawns_per_range = param(4, 1, 8, "pawns between one range and the next")
    wave = param(24, 3, 30, "archers in an attack")
    wood_percent = param(45, 10, 60, "share of the pawns that cut wood")

    def on_start(self, view: View) -> None:
        super().on_start(view)
        self.micro = Micro(view)
        self.plan_at = 0

    def on_turn(self, view: View) -> None:
        if view.tick >= self.plan_at:
            self.plan_at = view.tick + PLAN_TICKS
            self.plan(view)
        army = view.own("army")
        is_fighting = len(self.micro.fight(army)) < len(army)
        self.every_turns = 2 if is_fighting else 12

    def plan(self, view: View) -> None:
        attacked = self.army.defend()
        self.workforce.gather(self.wood_percent)
        if not self.town.keep_up(4):
            self.town.train_workers(self.workers)
            self.town.train_army(ARCHERS)
            ranges = min(self.ranges, view.count("pawn") // self.pawns_per_range)
            self.town.build_up(("archery",) * ranges)
            self.town.expand(1500)
        self.lead(view, attacked)

    def lead(self, view: View, attacked: bool) -> None:
        army = self.army
        if len(army.wave.units) < self.wave // 2:
            army.withdraw()
        if not attacked and (army.wave.units or len(army.guard.units) >= self.wave):
            army.launch(0, REINFORCEMENTS)
        # It meets an attack on the way, since archers lose a race to raze each other's base.
        foe = view.nearest_enemy(view.home, "army")
        if foe and view.distance(foe, view.enemy_homes[0]) > AWAY_TILES:
            army.wave.head_for(foe)
        else:
            army.advance_together("army")
