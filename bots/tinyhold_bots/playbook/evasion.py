"""Keeps a unit out of harm: kiting, pulling back the wounded, and going round towers."""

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
TOWER_MARGIN = 0.9 * TILE
TOWER_NOTICE = 1.6 * TILE  # a march turns aside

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
                limit = reach + TOWER_MARGIN
                if fighter.avoids_towers and squared < limit * limit and foe.is_dangerous():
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

    def tower_ahead(self, fighter: Fighter) -> Fighter | None:
        """The nearest tower, if the fighter is about to come into its range."""
        nearest, least = None, TOWER_NOTICE
        for foe in self.foes:
            if foe.profile.is_tower and foe.is_dangerous():
                margin = self.view.gap(foe.entity, fighter.entity) * TILE - foe.profile.range
                if margin < least:
                    nearest, least = foe, margin
        return nearest

    def skirt(self, fighter: Fighter, tower: Fighter, has_target: bool) -> bool:
        """Go round the tower if the fighter's march leads past it, and otherwise stand.

        Returns False once the march leads away from the tower.
        """
        out_x, out_y = fighter.x - tower.x, fighter.y - tower.y
        to_x, to_y = fighter.bound_x - tower.x, fighter.bound_y - tower.y
        cover = tower.profile.range + 2 * TILE
        if has_target or fighter.bound_x < 0 or to_x * to_x + to_y * to_y < cover * cover:
            self.footwork.stand(fighter)
            return True
        if (to_x - out_x) * out_x + (to_y - out_y) * out_y > 0:
            return False
        side = 1 if out_x * to_y > out_y * to_x else -1
        return self.footwork.step(fighter, out_x / 4 - side * out_y, out_y / 4 + side * out_x)
