"""Keeps a unit out of harm: kiting, pulling back the wounded, and keeping clear of towers."""

import orchestrator.tinyhold as th
from tinyhold_bots.playbook.fighters import Fighter
from tinyhold_bots.playbook.footwork import Footwork

TILE = 256
TURN_TICKS = 4
STEP_TICKS = 3  # the least spare time in which a step back is worth taking

# How far beyond its own range an enemy counts as a threat.
RANGED_MARGIN = 0.7 * TILE
MELEE_MARGIN = 4.6 * TILE
CHASE_MARGIN = 0.7 * TILE  # a pursuer is about to strike
TOWER_MARGIN = 0.5 * TILE

# A unit pulls back once so many blows of each of its attackers would kill it.
RANGED_BLOWS = 1.4
MELEE_BLOWS = 2.2


class Evasion:
    def __init__(self, view: th.View, footwork: Footwork, foes: list[Fighter]) -> None:
        """The caller keeps `foes` filled with the enemies near the fight."""
        self.view, self.footwork, self.foes = view, footwork, foes

    def spare_ticks(self, fighter: Fighter) -> int:
        """How long it can walk without delaying its next blow."""
        if self.view.delay:
            return fighter.ready_in - fighter.profile.aim
        return fighter.entity.cooldown - fighter.entity.aim_left

    def steps_back(self, fighter: Fighter) -> bool:
        """Step away from those who threaten it, if that is worth it."""
        unit, own = fighter.entity, fighter.profile
        away_x = away_y = incoming = 0.0
        is_threatened = is_chased = is_shot_at = False
        for foe in self.foes:
            theirs = foe.profile
            dx, dy = fighter.x - foe.x, fighter.y - foe.y
            squared, reach = dx * dx + dy * dy + 1, theirs.range + theirs.radius + own.radius
            if theirs.is_tower:
                if fighter.avoids_towers and self.covers(foe, fighter, fighter.x, fighter.y):
                    return self.footwork.step(fighter, dx, dy)
                continue
            limit = reach + (RANGED_MARGIN if theirs.is_ranged else MELEE_MARGIN)
            if squared > limit * limit or not theirs.is_armed:
                continue
            is_after_it = foe.entity.target_id == unit.id
            if theirs.is_pawn and not is_after_it:
                continue
            away_x, away_y = away_x + dx / squared, away_y + dy / squared
            incoming += theirs.damage[own.index] if is_after_it else 0.0
            is_threatened = True
            is_shot_at |= theirs.is_ranged
            limit = reach + CHASE_MARGIN
            if is_after_it and not theirs.is_ranged and squared < limit * limit:
                # An archer that runs from an equal, with nobody to shoot it, would run for ever.
                is_chased |= not own.is_ranged or foe.in_reach_of > 1 or theirs.speed < own.speed
        if not own.is_ranged:
            must_go = is_chased and not is_shot_at and unit.hp <= incoming * MELEE_BLOWS
        elif fighter.ready_in <= TURN_TICKS and fighter.targets:
            must_go = False
        else:
            is_doomed = unit.hp <= incoming * RANGED_BLOWS and fighter.ready_in > TURN_TICKS + 1
            has_time = self.spare_ticks(fighter) >= STEP_TICKS
            must_go = is_chased or is_doomed or (is_threatened and has_time)
        return must_go and self.footwork.step(fighter, away_x, away_y)

    def covers(self, tower: Fighter, fighter: Fighter, x: float, y: float) -> bool:
        """Whether the tower could shoot the fighter there, or very nearly."""
        half = tower.profile.radius
        dx, dy = max(abs(x - tower.x) - half, 0.0), max(abs(y - tower.y) - half, 0.0)
        limit = tower.profile.range + fighter.profile.radius + TOWER_MARGIN
        return dx * dx + dy * dy < limit * limit and tower.is_dangerous()

    def is_barred(self, fighter: Fighter, other: Fighter, share: float) -> bool:
        """Whether a tower covers the end or the middle of that share of the way to the other."""
        dx, dy = (other.x - fighter.x) * share, (other.y - fighter.y) * share
        for foe in self.foes:
            if foe.profile.is_tower and (
                self.covers(foe, fighter, fighter.x + dx, fighter.y + dy)
                or self.covers(foe, fighter, fighter.x + dx / 2, fighter.y + dy / 2)
            ):
                return True
        return False
