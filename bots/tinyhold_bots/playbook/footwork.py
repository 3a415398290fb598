"""Orders for one unit in a fight. An order that it is already carrying out is not repeated."""

import orchestrator.tinyhold as th
from tinyhold_bots.playbook.fighters import Fighter

TILE = 256
# The sixteen tiles at two steps' distance, clockwise, each with the inverse of its length.
STEP_X = [2, 2, 2, 1, 0, -1, -2, -2, -2, -2, -2, -1, 0, 1, 2, 2]
STEP_Y = [0, 1, 2, 2, 2, 2, 2, 1, 0, -1, -2, -2, -2, -2, -2, -1]
STEP_SCALE = [0.5, 0.447, 0.354, 0.447] * 4
MOST_TURN = 5  # sixteenths of a circle that a step may differ from the direction asked for


class Footwork:
    def __init__(self, view: th.View) -> None:
        self.view = view

    def is_pending(self, fighter: Fighter) -> bool:
        """Online, whether its last order has yet to show."""
        return self.view.tick <= fighter.ordered_at + self.view.delay

    def attack(self, fighter: Fighter, target: th.Entity) -> None:
        unit = fighter.entity
        if fighter.target is not target or not (
            unit.target_id == target.id or self.is_pending(fighter)
        ):
            self.view.attack(unit, target)
            self.note(fighter, target, -1, -1)

    def stand(self, fighter: Fighter) -> None:
        if fighter.entity.walking or self.is_pending(fighter):
            self.hold(fighter)

    def hold(self, fighter: Fighter) -> None:
        if not fighter.is_holding:
            self.view.hold(fighter.entity)
            self.note(fighter, None, -1, -1)
            fighter.is_holding = True

    def walk(self, fighter: Fighter, x: int, y: int) -> None:
        is_under_way = fighter.entity.walking or self.is_pending(fighter)
        if x != fighter.goal_x or y != fighter.goal_y or not is_under_way:
            self.view.move(fighter.entity, (x, y))
            self.note(fighter, None, x, y)

    def step(self, fighter: Fighter, towards_x: float, towards_y: float) -> bool:
        """Walk two tiles, as nearly in that direction as the ground allows. False if it cannot."""
        best, greatest = 0, -1e30
        for i in range(16):
            along = (STEP_X[i] * towards_x + STEP_Y[i] * towards_y) * STEP_SCALE[i]
            if along > greatest:
                best, greatest = i, along
        side = 1 if STEP_X[best] * towards_y > STEP_Y[best] * towards_x else -1
        x, y = int(fighter.x), int(fighter.y)
        for attempt in range(2 * MOST_TURN + 1):
            i = (best + (attempt + 1) // 2 * (side if attempt % 2 else -side)) % 16
            dx, dy = STEP_X[i] * TILE, STEP_Y[i] * TILE
            if self.is_open(x + dx // 2, y + dy // 2) and self.is_open(x + dx, y + dy):
                self.walk(fighter, (x + dx) // TILE, (y + dy) // TILE)
                return True
        return False

    def has_way(self, fighter: Fighter, other: Fighter, apart: float, length: float) -> bool:
        """Whether it can walk `length` straight towards the other, who is `apart` away."""
        dx, dy = (other.x - fighter.x) * TILE / apart, (other.y - fighter.y) * TILE / apart
        steps = int(length / TILE)
        for i in range(1, steps + 1):
            x, y = int(fighter.x + dx * i), int(fighter.y + dy * i)
            if not self.is_open(x, y):
                return False
        return True

    def is_open(self, x: int, y: int) -> bool:
        """The place is in world units."""
        return self.view.passable((x // TILE, y // TILE))

    def note(self, fighter: Fighter, target: th.Entity | None, x: int, y: int) -> None:
        fighter.target, fighter.goal_x, fighter.goal_y = target, x, y
        fighter.ordered_at, fighter.is_holding = self.view.tick, False
