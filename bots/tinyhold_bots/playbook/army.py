"""A guard at home and a wave in the field."""

import orchestrator.tinyhold as th
from tinyhold_bots.playbook.squad import Squad
from tinyhold_bots.playbook.town import towards_the_enemy

MUSTER_TILES = 6  # along the way to the enemy
ALARM_TILES = 15  # from a castle
RECALL_TILES = 30  # a wave this near comes back to defend
TARGET_TICKS = 96
STAGE_TILES = 12
WHIM = (0.7, 1.2)  # waves vary in size, so that an opponent cannot count on their timing
PATIENCE_TICKS = 1500  # a guard that has not grown for so long attacks as it is


class Army:
    def __init__(self, view: th.View) -> None:
        self.view = view
        self.guard, self.wave = Squad(view), Squad(view)
        self.target: th.Entity | None = None
        self.newest_uid = self.retarget_at = self.grew_at = 0
        self.whim = view.random.uniform(*WHIM)
        self.muster = towards_the_enemy(view, MUSTER_TILES)
        # On a small map the enemy's own yard is no cause for alarm.
        nearest_enemy = min([view.distance(view.home, home) for home in view.enemy_homes])
        self.alarm_tiles = min(ALARM_TILES, nearest_enemy / 2)

    def enlist(self) -> None:
        """Forget the dead, and put new soldiers in the guard."""
        view = self.view
        self.guard.drop_the_dead()
        self.wave.drop_the_dead()
        if view.count("army") > len(self.guard.units) + len(self.wave.units):
            recruits = [unit for unit in view.own("army") if unit.uid > self.newest_uid]
            self.guard.units += recruits
            self.newest_uid = max([unit.uid for unit in recruits], default=self.newest_uid)
            self.grew_at = view.tick

    def intruder(self) -> th.Entity | None:
        view = self.view
        for castle in view.own("castle"):
            enemies = view.enemies_near(castle, self.alarm_tiles, "army")
            if enemies:
                return view.nearest(enemies, castle)
        return None

    def defend(self) -> bool:
        """Call this first in every turn. True while enemy soldiers are at a castle."""
        self.enlist()
        intruder = self.intruder()
        if intruder is None:
            self.guard.head_for(self.muster)
            return False
        if self.wave.units and self.view.distance(self.wave.units[0], intruder) < RECALL_TILES:
            self.guard.absorb(self.wave)
        self.guard.head_for(intruder)
        return True

    def launch(self, size: int, reinforcements: int) -> None:
        """Send the guard out once it has `size` soldiers, or fewer to join a wave."""
        view = self.view
        waiting = len(self.guard.units)
        enough = waiting >= self.whim * (reinforcements if self.wave.units else size)
        if waiting and (enough or view.tick > self.grew_at + PATIENCE_TICKS):
            self.wave.absorb(self.guard)
            self.whim = view.random.uniform(*WHIM)

    def pick_target(self, place: th.Place, prey: str) -> th.Entity | None:
        self.retarget_at = self.view.tick + TARGET_TICKS
        return self.view.nearest_enemy(place, prey) or self.view.nearest_enemy(place, "building")

    def advance(self, prey: str = "building") -> None:
        """Lead the wave against the nearest enemy of that kind, or else the nearest building."""
        view = self.view
        if not self.wave.units:
            return
        if self.target is None or not self.target.hp or view.tick >= self.retarget_at:
            self.target = self.pick_target(self.wave.units[0], prey)
        if self.target is not None:
            self.wave.head_for(self.target)

    def advance_together(self, prey: str = "building") -> None:
        """Like `advance`, in stages, so that the fast wait for the slow."""
        view = self.view
        centre = view.centre(self.wave.units)
        if centre is None or view.tick < self.retarget_at:
            return
        target = self.pick_target(centre, prey)
        goal = view.centre([target]) if target else None
        way = view.path(view.nearest(self.wave.units, centre) or centre, goal) if goal else None
        if way:
            self.wave.head_for(way[min(STAGE_TILES, len(way) - 1)])

    def withdraw(self) -> None:
        if self.wave.units:
            self.view.move(self.wave.units, self.muster)
            self.guard.units += self.wave.units
            self.wave.units = []
