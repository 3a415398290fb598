"""What the fighting bots share: aiming, dodging, fetching items and taking up a position."""

from orchestrator.tuxanci import (
    BOMBBALL,
    DIRECTIONS,
    HORIZON,
    LASER,
    MINE,
    MINES,
    PISTOL,
    SPEED,
    STAY,
    Item,
    Tux,
    View,
)

RETHINK_TICKS = 8
PATIENCE_TICKS = 200  # after which an item counts as out of reach
FAR = 1_000_000
GUN_RANKS = (1, 3, 5, 4, 6, 0, 2)
SHOT_PACES = (40, 48, 64, 48, 80, 1, 80)  # pixels a tick, by gun
# By kind, in percent of the longest detour.
WORTH = (0, 70, 100, 90, 130, 0, 70, 0, 0, 0, 70, 70, 200, 80, 50, 120)


class Pilot:
    def __init__(
        self, view: View, fire_range: int, keep_away: int, detour: int, lead_percent: int
    ) -> None:
        self.view, self.me, self.random = view, view.me, view.random
        self.fire_range, self.keep_away = fire_range, keep_away
        self.detour, self.lead_percent = detour, lead_percent
        self.enemy: Tux | None = None
        self.item: Item | None = None
        self.given_up: set[int] = set()
        self.enemy_x = self.enemy_y = self.enemy_dx = self.enemy_dy = 0
        self.post_x = self.search_x = view.width // 2
        self.post_y = self.search_y = view.height // 2
        self.rethink_at = self.item_since = self.wander_until = self.wander_direction = 0

    def play(self) -> None:
        if not self.me.alive:
            return
        self.watch_enemy()
        aim = self.take_aim()
        turn = STAY if aim == self.me.facing else aim
        direction = self.dodge(self.travel() if aim == STAY else turn)
        self.view.move(direction)
        if aim != STAY and aim == (direction or self.me.facing):
            self.view.fire()
        elif self.has_better_gun():
            self.view.switch()
        elif self.me.gun == MINES and not self.view.cooldown:
            self.view.fire()  # rid of the mines, it gets a pistol

    def watch_enemy(self) -> None:
        enemy = self.enemy = self.view.nearest_enemy()
        if enemy is not None:
            dx, dy = enemy.x - self.enemy_x, enemy.y - self.enemy_y
            self.enemy_x, self.enemy_y = enemy.x, enemy.y
            if abs(dx) + abs(dy) > 14:  # no step is that long
                dx = dy = 0
            self.enemy_dx, self.enemy_dy = dx, dy

    def take_aim(self) -> int:
        """The direction to fire in now, at where the enemy will be."""
        enemy = self.enemy
        if enemy is None or not enemy.visible or self.view.cooldown or not self.me.rounds:
            return STAY
        distance = abs(enemy.x - self.me.x) + abs(enemy.y - self.me.y)
        if distance > self.fire_range or (self.me.gun == BOMBBALL and distance < 100):
            return STAY
        pace = SHOT_PACES[self.me.gun]
        ticks = distance * self.lead_percent // (100 * pace) + (self.me.gun == LASER)
        return self.view.line_of_fire(
            enemy.x + self.enemy_dx * ticks, enemy.y + self.enemy_dy * ticks
        )

    def has_better_gun(self) -> bool:
        rank = GUN_RANKS[self.me.gun]
        for gun in range(PISTOL, BOMBBALL + 1):
            if self.me.ammo(gun):
                other = GUN_RANKS[gun]
                if other > rank:
                    return True
        return False

    def choose_item(self) -> None:
        best, least = None, FAR
        for item in self.view.items():
            worth = WORTH[item.kind]
            if item.kind < MINE and not self.me.rounds:
                worth *= 4
            elif item.kind >= SPEED and self.me.bonus_ticks > 150:
                worth = 0
            cost = abs(item.x - self.me.x) + abs(item.y - self.me.y)
            if cost * 100 < worth * self.detour or (worth and self.enemy is None and cost < 400):
                cost = cost * 100 // worth // (2 if self.item and self.item.id == item.id else 1)
                if cost < least and item.id not in self.given_up:
                    best, least = item, cost
        if best is None or self.item is None or best.id != self.item.id:
            self.item_since = self.view.tick
        elif self.view.tick - self.item_since > PATIENCE_TICKS:
            self.given_up.add(best.id)
        self.item = best

    def choose_post(self) -> None:
        """A place in the enemy's row or column; without an enemy in sight, one to search."""
        enemy = self.enemy
        if enemy is None or not enemy.visible:
            if abs(self.search_x - self.me.x) + abs(self.search_y - self.me.y) < 150 or (
                self.random.random() < 0.03
            ):
                self.search_x = int(self.random.random() * self.view.width)
                self.search_y = int(self.random.random() * self.view.height)
            self.post_x, self.post_y = self.search_x, self.search_y
            return
        dx, dy = self.me.x - enemy.x, self.me.y - enemy.y
        # It closes in as time passes, so that no wall between the two makes a stalemate.
        away = self.keep_away * min(400 - self.view.tick % 400, 200) // 200
        self.post_x, self.post_y = enemy.x, enemy.y
        if not self.me.rounds:
            self.post_x, self.post_y = self.me.x + 2 * dx, self.me.y + 2 * dy
        elif abs(dx) > abs(dy):
            self.post_x += away if dx > 0 else -away
        else:
            self.post_y += away if dy > 0 else -away

    def travel(self) -> int:
        if self.view.tick >= self.rethink_at:
            self.rethink_at = self.view.tick + RETHINK_TICKS
            self.choose_item()
            self.choose_post()
        if self.view.tick < self.wander_until:
            return self.wander_direction
        if self.item is None:
            return self.go(self.post_x, self.post_y)
        return self.go(self.item.x, self.item.y)

    def go(self, x: int, y: int) -> int:
        direction = self.view.way_to(x, y)
        if direction == STAY and abs(x - self.me.x) + abs(y - self.me.y) <= 14:
            return STAY
        if direction == STAY or not self.view.can_step(direction):
            direction = self.wander_direction = DIRECTIONS[int(self.random.random() * 4)]
            self.wander_until = self.view.tick + 4
        return direction

    def dodge(self, wanted: int) -> int:
        """The wanted move if it is safe, or else the one that lives longest."""
        best = wanted
        longest = self.view.safe_ticks(wanted, 2)
        if longest == HORIZON:
            return wanted
        if self.view.safe_ticks(STAY) == HORIZON:
            return STAY
        for direction in DIRECTIONS:
            safe = self.view.safe_ticks(direction)
            if safe > longest or (safe == HORIZON and direction == self.me.facing):
                best, longest = direction, safe
        return best
