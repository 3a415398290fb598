"""Knows the odds of each group's next fight, and keeps the work of trying them within a budget."""

import orchestrator.tinyhold as th
from tinyhold_bots.master_parts.trial import FIELD_TILES, try_fight
from tinyhold_bots.playbook.fighters import Fighter, Fighters
from tinyhold_bots.playbook.force import Force, Group

TILE = 256
EVERYWHERE = 1000  # tiles
CLEAR_ODDS = 1.6  # a count so far from the odds that are needed leaves nothing to try
MOST_CORRECTION = 3.0  # or a fight that did not begin would count as won for long
SAME_FIGHT_TILES = 6
FRESH_TICKS = 64  # for which a fight is not tried again
KEPT_TICKS = 600
TICKS_EACH = 4  # that a trial takes from the budget, for each who fights in it
SAVED_TICKS = 1200  # the most that the budget holds; each tick of the game adds one


class Judge:
    def __init__(self, view: th.View, fighters: Fighters, tries_fights: bool) -> None:
        self.view, self.fighters, self.tries_fights = view, fighters, tries_fights
        self.ours, self.theirs = Force(fighters.profiles), Force(fighters.profiles)
        # Newest first: the tick, the place, whether we attacked, and the odds over the count.
        self.trials: list[tuple[int, tuple[int, int], bool, float]] = []
        self.spent_until = 0  # the tick at which the budget is empty

    def count(self, x: float, y: float, tiles: float) -> float:
        """The odds by the numbers on each side around a point, wherever they stand."""
        self.ours.clear()
        self.ours.add_near(self.fighters.own, x, y, tiles)
        self.ours.add_near(self.fighters.allies, x, y, tiles)
        self.theirs.clear()
        self.theirs.add_near(self.fighters.enemies, x, y, tiles)
        return self.ours.odds(self.theirs)

    def count_armies(self, enemy_soldiers: list[Fighter]) -> float:
        """Without towers, which cannot come to a fight."""
        self.count(0, 0, EVERYWHERE)
        self.theirs.clear()
        self.theirs.add_near(enemy_soldiers, 0, 0, EVERYWHERE)
        return self.ours.odds(self.theirs)

    def odds(self, group: Group, foe: th.Entity, attacks: bool, needed: float) -> float:
        """If the group attacks the foe and those around it, or else waits for them to attack."""
        view, x, y = self.view, (group.x + foe.x) / 2, (group.y + foe.y) / 2
        count, place = self.count(x, y, FIELD_TILES), (int(x) // TILE, int(y) // TILE)
        # A count says nothing about whether towers cover the fight.
        is_lost = count * CLEAR_ODDS < needed and not view.enemies_near(place, FIELD_TILES, "tower")
        if is_lost or count > needed * CLEAR_ODDS or not count or not self.tries_fights:
            return count
        self.trials = [trial for trial in self.trials if view.tick < trial[0] + KEPT_TICKS]
        age, correction = KEPT_TICKS, 1.0
        for tick, where, attacked, factor in self.trials:
            if attacked == attacks and view.distance(place, where) < SAME_FIGHT_TILES:
                age, correction = view.tick - tick, factor
                break
        # Half of the budget is kept for fights that have not been tried at all.
        reserve = 0 if age == KEPT_TICKS else SAVED_TICKS // 2
        if age >= FRESH_TICKS and view.tick >= self.spent_until + reserve:
            cost = TICKS_EACH * int(self.ours.size + self.theirs.size)
            self.spent_until = max(self.spent_until, view.tick - SAVED_TICKS) + cost
            correction = min(try_fight(view, place, attacks) / count, MOST_CORRECTION)
            self.trials.insert(0, (view.tick, place, attacks, correction))
        return count * correction
