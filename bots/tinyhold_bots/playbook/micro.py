"""Control of single units in a fight: focus fire without overkill, and when to close or wait.

The weights were found by playing many fights and games. They hold no number of the rules.
"""

from collections.abc import Iterable
from math import sqrt

import orchestrator.tinyhold as th
from tinyhold_bots.playbook.evasion import Evasion
from tinyhold_bots.playbook.fighters import Fighter, Fighters
from tinyhold_bots.playbook.footwork import Footwork

TILE = 256
TURN_TICKS = 4
FAR = 1e12

NOTICE = 5.5 * TILE  # beyond the longest range of any unit, an enemy is of no concern
LINE = 4.4 * TILE  # short of their range, the first to arrive wait for the rest
WAIT_TICKS = 68  # but no longer than this
SOON_TICKS = 7  # a blow that is due so soon counts as part of this volley
AIM_SPARE_TICKS = 3  # with less time to spare, an archer stands still to aim
RUNNER_PENALTY = 16.0 * TILE * TILE  # on the squared distance of an enemy that runs away
RUNNING_SHARE = 0.7  # of a pursuer's speed, above which a pawn is not worth chasing
CHOICE_TIERS = [0, 1, 3, 6, 1_000_000]  # numbers of targets

# What makes a target worth a blow, besides the harm that it does.
PRICE_WEIGHT = 0.0014
MELEE_WEIGHT = 0.88
KILL_BONUS = 1.7  # this volley can kill it
FOCUS_BONUS = 0.086  # for each blow that this volley can give it
ABOUT_TO_STRIKE_BONUS = 1.27
ABOUT_TO_STRIKE_TICKS = 12
SAME_BONUS = 1.02  # it is the target already


class Micro:
    """Make one in `on_start`, and call `fight` in every turn."""

    def __init__(self, view: th.View) -> None:
        self.view, self.fighters, self.footwork = view, Fighters(view), Footwork(view)
        units = [profile for profile in self.fighters.profiles.values() if not profile.is_tower]
        self.notice = max([unit.range + 2 * unit.radius for unit in units]) + NOTICE
        self.top_speed = max([unit.speed for unit in units])
        self.foes: list[Fighter] = []  # the enemies near the fight
        self.evasion = Evasion(view, self.footwork, self.foes)
        self.has_towers = self.has_builders = False  # among the foes
        self.waiting_since = 0

    def fight(
        self, units: Iterable[th.Entity], retreat_to: th.Place | None = None
    ) -> list[th.Entity]:
        """Give orders to the units that are near an enemy, and return the others.

        With `retreat_to`, they walk to that place and strike only what comes into range.
        """
        self.fighters.update()
        refuge = None if retreat_to is None else self.view.centre([retreat_to])
        fighters = []
        for unit in units:
            if unit.kind != "unit" or unit.owner != self.view.slot:
                raise ValueError(f"Micro commands your own units, and {unit} is not one.")
            if unit.hp:
                fighter = self.fighters.of(unit)
                fighter.refuge = refuge
                fighters.append(fighter)
        self.command(fighters)
        return [fighter.entity for fighter in fighters if not fighter.is_engaged]

    def command(self, fighters: list[Fighter]) -> bool:
        """As `fight`, but sets each `is_engaged`. Returns whether any is near an enemy."""
        near = [fighter for fighter in fighters if self.is_near_enemy(fighter)]
        if not near:
            self.waiting_since = self.view.tick
            return False
        self.find_foes(near)
        may_close = self.view.tick - self.waiting_since > WAIT_TICKS
        for fighter in near:
            self.survey(fighter)
            may_close |= len(fighter.targets) > 0
        # Those with the fewest targets choose first.
        for tier in range(4):
            for fighter in near:
                is_in_tier = CHOICE_TIERS[tier] < len(fighter.targets) <= CHOICE_TIERS[tier + 1]
                if is_in_tier and fighter.ready_in <= TURN_TICKS:
                    fighter.is_engaged = True
                    self.strike(fighter)
        for fighter in near:
            if fighter.ready_in > TURN_TICKS or not fighter.targets:
                fighter.is_engaged = self.manoeuvre(fighter, may_close)
        return True

    def stop_waiting(self) -> None:
        """Those who are near the enemy now attack without waiting for the rest."""
        self.waiting_since = self.view.tick - WAIT_TICKS - 1

    def is_near_enemy(self, fighter: Fighter) -> bool:
        tick = self.view.tick
        if fighter.is_in_line:
            return False
        if tick < fighter.safe_until or not fighter.profile.is_armed or not fighter.entity.hp:
            return False
        x, y, least = fighter.entity.x, fighter.entity.y, FAR
        if fighter.nearest is not None and fighter.nearest.entity.hp:
            least = fighter.nearest.squared_distance(x, y)
        if least > self.notice * self.notice:
            for enemy in self.fighters.enemies:
                least = min(least, enemy.squared_distance(x, y))
        if least <= self.notice * self.notice:
            return True
        distance = sqrt(least)
        ticks = int((distance - self.notice) / (2 * self.top_speed))
        fighter.safe_until, fighter.is_engaged, fighter.nearest = tick + ticks, False, None
        return False

    def find_foes(self, near: list[Fighter]) -> None:
        view = self.view
        left = top = FAR
        right = bottom = -FAR
        for fighter in near:
            fighter.follow(view.tick, view.delay)
            left, right = min(left, fighter.x - self.notice), max(right, fighter.x + self.notice)
            top, bottom = min(top, fighter.y - self.notice), max(bottom, fighter.y + self.notice)
        del self.foes[:]
        self.has_towers = self.has_builders = False
        for foe in self.fighters.enemies:
            entity = foe.entity
            if left <= entity.x <= right and top <= entity.y <= bottom and not entity.hidden:
                # Blows that an earlier call of this turn assigned still count.
                if foe.seen_at != view.tick or not view.tick:
                    foe.hp_left = entity.hp
                foe.follow(view.tick, view.delay)
                foe.exposure, foe.in_reach_of = 0.0, 0
                self.foes.append(foe)
                self.has_towers |= foe.profile.is_tower
                if foe.profile.is_pawn and not entity.walking and entity.order == "build":
                    self.has_builders = True

    def survey(self, fighter: Fighter) -> None:
        """Find its targets and its nearest enemy, and when it can strike."""
        unit, own, delay = fighter.entity, fighter.profile, self.view.delay
        fighter.ready_in = max(unit.cooldown, unit.aim_left) - delay
        if fighter.ready_in <= 0 < delay and fighter.target is not None:
            target = self.fighters.known.get(fighter.target)
            if target is not None and self.view.in_range(unit, target.entity):
                # Online, it will have struck by the time a new order reaches it.
                target.hp_left -= own.damage[target.profile.index]
                fighter.ready_in = max(fighter.ready_in, 1 - delay) + own.cooldown
        del fighter.targets[:]
        fighter.nearest, least = None, FAR
        for foe in self.foes:
            # Those who build or mend a tower die sooner than it does.
            if foe.profile.is_tower and (self.has_builders or not own.is_ranged):
                continue
            dx, dy = foe.x - fighter.x, foe.y - fighter.y
            squared, reach = dx * dx + dy * dy, own.range + own.radius + foe.profile.radius
            if squared <= reach * reach:
                fighter.targets.append(foe)
                foe.in_reach_of += 1
                if fighter.ready_in <= SOON_TICKS:
                    foe.exposure += own.damage[foe.profile.index]
            is_leaving = not own.is_ranged and foe.step_x * dx + foe.step_y * dy > 0
            if is_leaving and foe.entity.order == "move":
                squared += RUNNER_PENALTY
            if squared < least:
                fighter.nearest, least = foe, squared

    def strike(self, fighter: Fighter) -> None:
        own = fighter.profile
        may_balk = not own.is_ranged or (fighter.avoids_towers and self.has_towers)
        if may_balk and self.evasion.steps_back(fighter):
            return
        best, greatest = fighter.targets[0], -1.0
        for foe in fighter.targets:
            if foe.hp_left > 0 and (merit := self.merit_of(foe, fighter)) > greatest:
                best, greatest = foe, merit
        for foe in fighter.targets:
            foe.exposure -= own.damage[foe.profile.index]
        best.hp_left -= own.damage[best.profile.index]
        self.footwork.attack(fighter, best.entity)

    def merit_of(self, foe: Fighter, fighter: Fighter) -> float:
        """The danger that the foe's death removes, for each blow that it costs."""
        own, theirs = fighter.profile, foe.profile
        damage = own.damage[theirs.index]
        blows = int((foe.hp_left - 0.01) / damage + 1)
        merit = theirs.damage[own.index] / theirs.cooldown
        merit = (merit + PRICE_WEIGHT * (theirs.gold + theirs.wood)) / max(blows, 1)
        merit *= 1 + FOCUS_BONUS * foe.exposure / damage
        if not theirs.is_ranged:
            merit *= MELEE_WEIGHT
        if foe.exposure >= foe.hp_left:
            merit *= KILL_BONUS
        if foe.entity.cooldown <= ABOUT_TO_STRIKE_TICKS:
            merit *= ABOUT_TO_STRIKE_BONUS
        return merit * SAME_BONUS if foe.entity is fighter.target else merit

    def manoeuvre(self, fighter: Fighter, may_close: bool) -> bool:
        """For a unit that does not strike in this turn. False if it is better left to its march."""
        foe, own = fighter.nearest, fighter.profile
        footwork, evasion = self.footwork, self.evasion
        if foe is None:
            return self.has_towers and evasion.steps_back(fighter)
        if fighter.refuge is not None:
            footwork.walk(fighter, fighter.refuge[0], fighter.refuge[1])
            return True
        if evasion.steps_back(fighter):
            return True
        dx, dy = foe.x - fighter.x, foe.y - fighter.y
        apart = sqrt(dx * dx + dy * dy)
        beyond = apart - own.range - own.radius - foe.profile.radius
        if beyond > 0:
            is_wary = fighter.avoids_towers and self.has_towers
            if is_wary and evasion.is_barred(fighter, foe, beyond / apart):
                if fighter.is_engaged:
                    footwork.stand(fighter)
                return False
            away = (foe.step_x * dx + foe.step_y * dy) / apart
            if foe.profile.is_pawn and away > RUNNING_SHARE * own.speed:
                return False
            if not footwork.has_way(fighter, foe, apart, beyond):
                return False
        if self.waits(fighter, foe, beyond, may_close):
            footwork.stand(fighter)
        else:
            footwork.attack(fighter, foe.entity)
        return True

    def waits(self, fighter: Fighter, foe: Fighter, beyond: float, may_close: bool) -> bool:
        """Whether it stands still, with its nearest enemy `beyond` its range by so much."""
        own, theirs = fighter.profile, foe.profile
        if beyond <= 0:
            return own.is_ranged
        is_at_line = beyond < LINE + max(theirs.range - own.range, 0)
        if is_at_line and not may_close and not theirs.is_pawn and foe.is_dangerous():
            return True
        if fighter.entity.aim_left and self.evasion.spare_ticks(fighter) < AIM_SPARE_TICKS:
            return True
        # It does not walk into arrows before it can answer them.
        return theirs.is_ranged and (fighter.ready_in - 1) * own.speed > beyond
