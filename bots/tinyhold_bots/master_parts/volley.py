"""Archers against archers: whom each shoots, and whether it steps in, stands or steps back.

The weights were found by playing many fights against `Micro`, plain attackers and themselves.
"""

from math import sqrt

import orchestrator.tinyhold as th
from tinyhold_bots.playbook.fighters import Fighter
from tinyhold_bots.playbook.footwork import Footwork
from tinyhold_bots.playbook.micro import Micro

TILE = 256
TURN_TICKS = 4
# A gap is the distance, in tiles, by which an enemy is beyond an archer's range.
FIGHT_GAP = 2.6  # within which an archer is in the fight
DANGER_GAP = 0.7
CHOICE_GAP = 1.0  # beyond the nearest enemy, within which others count
BUSY_SHARE = 0.25  # with fewer of them reloading, there is a lull
LULL_TICKS = 32
# `Micro` keeps an archer that has one of these so near.
MELEE_REACH = 4.5 * TILE
TOWER_REACH = 9.5 * TILE


class Volley:
    def __init__(self, view: th.View, micro: Micro) -> None:
        self.view, self.micro, self.footwork = view, micro, Footwork(view)
        self.foes: list[Fighter] = []  # the enemy's archers
        self.mean_gap = 0.0  # of those who are in the fight
        self.shot_at = view.tick
        self.back = self.ahead = 0.0  # one archer's urges; standing still counts as 0

    def command(self, fighters: list[Fighter]) -> bool:
        """As `Micro.command`, to which it leaves those who face anything but archers."""
        view, archers, others = self.view, [], []
        for fighter in fighters:
            if self.faces_archers(fighter):
                archers.append(fighter)
            else:
                others.append(fighter)
        if not archers:
            self.shot_at = view.tick
            return self.micro.command(fighters)
        self.foes = [foe for foe in self.micro.fighters.enemies if is_archer(foe)]
        for foe in self.foes:
            foe.follow(view.tick, view.delay)
            foe.hp_left = foe.entity.hp
        self.mean_gap, shooters = 0.0, 0
        for fighter in archers:
            self.mean_gap += fighter.gap / len(archers)
            shooters += fighter.entity.cooldown > 0
        if shooters >= BUSY_SHARE * len(archers):
            self.shot_at = view.tick
        # Those who shoot soonest choose first.
        for tier in range(3):
            for fighter in archers:
                wait = fighter.ready_in + max(fighter.gap, 0.0) * TILE / fighter.profile.speed
                if tier == int(wait > TURN_TICKS) + int(wait > 3 * TURN_TICKS):
                    self.act(fighter)
        self.micro.stop_waiting()
        self.micro.command(others)
        return True

    def faces_archers(self, fighter: Fighter) -> bool:
        """If so, its `nearest`, `gap` and `ready_in` are set."""
        view, unit = self.view, fighter.entity
        # Online, an order comes too late for such small steps.
        is_away = view.tick < fighter.safe_until or fighter.refuge is not None
        if is_away or view.delay or fighter.is_in_line or not is_archer(fighter) or not unit.hp:
            return False
        nearest, least = None, 1e12
        for foe in self.micro.fighters.enemies:
            squared = foe.squared_distance(unit.x, unit.y)
            if is_archer(foe):
                if squared < least:
                    nearest, least = foe, squared
            elif foe.profile.is_tower:
                is_near = squared < TOWER_REACH * TOWER_REACH
                if is_near and fighter.avoids_towers and foe.entity.built:
                    return False
            elif foe.profile.is_soldier and squared < MELEE_REACH * MELEE_REACH:
                return False
        if nearest is None:
            return False
        fighter.follow(view.tick, view.delay)
        nearest.follow(view.tick, view.delay)
        fighter.nearest, fighter.gap = nearest, gap_of(fighter, nearest)
        fighter.ready_in = max(unit.cooldown, unit.aim_left)
        return fighter.gap < FIGHT_GAP and self.footwork.has_way(
            fighter, nearest, sqrt(least) + 1, fighter.gap * TILE
        )

    def act(self, fighter: Fighter) -> None:
        own, best, greatest = fighter.profile, fighter.nearest or fighter, -1e9
        away_x = away_y = danger = 0.0
        limit = own.range + 2 * own.radius + (max(fighter.gap, 0.0) + CHOICE_GAP) * TILE
        for foe in self.foes:
            if foe.squared_distance(fighter.x, fighter.y) > limit * limit:
                continue
            gap = gap_of(fighter, foe)
            push = max(fighter.gap + CHOICE_GAP - gap, 0.0)
            away_x += (fighter.x - foe.x) * push
            away_y += (fighter.y - foe.y) * push
            depth = max(fighter.gap, 0.0) + DANGER_GAP - gap
            danger += (1 - reloading(foe)) * min(max(depth, 0.0), DANGER_GAP)
            merit = merit_of(foe, fighter, gap) if foe.hp_left > 0 else -9 - gap
            if merit > greatest:
                best, greatest = foe, merit
        self.feel_urges(fighter, min(danger, 3.0), max(greatest, -1.0))
        fighter.is_engaged, gap = True, gap_of(fighter, best)
        shoots = ticks_to_shot(fighter, gap) <= TURN_TICKS
        if self.ahead > max(self.back, 0.0) if gap > 0 else shoots:
            best.hp_left -= own.damage[best.profile.index] * shoots
            self.footwork.attack(fighter, best.entity)
        elif self.back <= 0 or not self.footwork.step(fighter, away_x, away_y):
            self.footwork.hold(fighter)

    def feel_urges(self, fighter: Fighter, danger: float, merit: float) -> None:
        """`danger` counts the drawn bows that it would meet, and `merit` is its target's."""
        unit, own, foe = fighter.entity, fighter.profile, fighter.nearest or fighter
        gap, spare_ticks = min(max(fighter.gap, -1.0), 1.5), unit.cooldown - unit.aim_left
        wounds = 1 - 1.0 * unit.hp / own.max_hp
        self.back, self.ahead = -2.06, -0.31
        self.urge(self.mean_gap - fighter.gap, 4.9, -1.91)  # above all, it keeps level
        self.urge(wounds, 1.94, -2.26)
        self.urge(unit.hp <= foe.profile.damage[own.index] + 1, 1.97, -0.18)
        self.urge(gap, -2.51, 0.95)
        self.urge(gap < 0.1, 0.77, 0.43)
        self.urge(min(max(spare_ticks, 0), 12) / 12.0, 2.04, -1.23)
        self.urge(spare_ticks >= 3, 1.65, 0.65)
        self.urge(reloading(fighter), 0.24, -2.19)
        self.urge(danger, 0.63, -1.02)
        self.urge(merit, -0.28, 0.47)
        self.urge(reloading(foe), -1.49, -1.08)
        self.urge(leaving(foe, fighter), -0.6, 0.0)
        self.urge(unit.walking, 0.09, -0.65)
        if unit.aim_left <= 1:
            self.urge(1, -0.58, 3.98)
            self.urge(wounds, -0.18, 0.55)
            self.urge(danger, 2.24, 0.55)
            self.urge(gap, -0.68, 1.02)
            # After a lull, those who have the odds all step in at once.
            is_lull = self.view.tick > self.shot_at + LULL_TICKS
            self.urge(is_lull and not fighter.avoids_towers, -20, 20)

    def urge(self, amount: float, back: float, ahead: float) -> None:
        self.back += amount * back
        self.ahead += amount * ahead


def merit_of(foe: Fighter, fighter: Fighter, gap: float) -> float:
    """It prefers one who dies soon, has a shot ready, and can be shot without going far."""
    own = fighter.profile
    blows = int((foe.hp_left - 0.01) / own.damage[foe.profile.index] + 1)
    merit = 1.0 / blows - 0.095 * blows + 0.41 * (foe.hp_left < foe.entity.hp)
    merit -= 0.81 * reloading(foe) + 0.47 * leaving(foe, fighter) * (gap > -0.2)
    merit -= 0.6 * (ticks_to_shot(fighter, gap) - fighter.ready_in) / own.cooldown
    return merit - 1.55 * (max(gap, 0.0) - max(fighter.gap, 0.0)) - 0.25 * (gap > 0) - 0.85 * gap


def is_archer(fighter: Fighter) -> bool:
    return fighter.profile.is_ranged and fighter.profile.is_soldier


def gap_of(fighter: Fighter, foe: Fighter) -> float:
    own, dx, dy = fighter.profile, foe.x - fighter.x, foe.y - fighter.y
    apart = sqrt(dx * dx + dy * dy)
    return (apart - own.range - own.radius - foe.profile.radius) / TILE


def ticks_to_shot(fighter: Fighter, gap: float) -> float:
    walk = max(gap, 0.0) * TILE / fighter.profile.speed
    return max(fighter.entity.cooldown, fighter.entity.aim_left + walk)


def reloading(fighter: Fighter) -> float:
    """From 1 just after a shot, down to 0."""
    return 1.0 * fighter.entity.cooldown / fighter.profile.cooldown


def leaving(foe: Fighter, fighter: Fighter) -> float:
    """About 1 if it walks straight away, and -1 if it comes."""
    along = foe.step_x * (foe.x - fighter.x) + foe.step_y * (foe.y - fighter.y)
    return along / (foe.profile.speed * fighter.profile.range)
