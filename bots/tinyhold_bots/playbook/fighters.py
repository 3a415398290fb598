"""What is remembered about each unit and tower, of either side, from turn to turn."""

import orchestrator.tinyhold as th
from tinyhold_bots.playbook.profiles import Profile, read_profiles

RECENT_TICKS = 16  # an older sighting says nothing about where a unit is heading


class Fighter:
    """Positions are in world units."""

    def __init__(self, entity: th.Entity, profile: Profile) -> None:
        self.entity, self.profile = entity, profile
        # Where it will be when an order that is given now takes effect, and its move in a tick.
        self.x, self.y = float(entity.x), float(entity.y)
        self.step_x = self.step_y = 0.0
        self.seen_x, self.seen_y, self.seen_at = entity.x, entity.y, 0

        # For an enemy, during one turn.
        self.hp_left = 0.0  # after the blows that have been assigned to it
        self.exposure = 0.0  # the damage that all who can strike it soon would do
        self.in_reach_of = 0  # how many of our units have it in range

        # For a unit of our own: what it has been asked to do.
        self.refuge: tuple[int, int] | None = None  # if set, it retreats there between blows
        self.avoids_towers = False
        self.is_in_line = False  # it keeps its place, and `Micro` leaves it alone
        self.charges_until = 0  # before this tick, it forms no line again
        self.is_levied = False  # a pawn that has been called to fight
        self.is_spare = False  # a pawn that attacks alone, to leave its room to a soldier
        self.site: th.Entity | None = None  # that a pawn walks round a tower to
        self.deposit_id = -1  # the tree or mine that a pawn was sent to

        # Its situation.
        self.safe_until = 0  # no enemy can be near before this tick
        self.ready_in = 0  # ticks until it can strike
        self.targets: list[Fighter] = []  # the enemies in its range
        self.nearest: Fighter | None = None
        self.gap = 0.0  # tiles by which that one is beyond its range

        # Its last order.
        self.ordered_at = 0
        self.is_engaged = False  # the order came from `Micro`
        self.target: th.Entity | None = None  # set if it was an attack
        self.goal_x = self.goal_y = -1  # a tile, if it was a walk
        self.is_holding = False

    def follow(self, tick: int, delay: int) -> None:
        entity, elapsed = self.entity, tick - self.seen_at
        if elapsed:
            is_known = entity.walking and elapsed <= RECENT_TICKS
            self.step_x = (entity.x - self.seen_x) / elapsed if is_known else 0.0
            self.step_y = (entity.y - self.seen_y) / elapsed if is_known else 0.0
            self.seen_x, self.seen_y, self.seen_at = entity.x, entity.y, tick
            self.x, self.y = entity.x + self.step_x * delay, entity.y + self.step_y * delay

    def is_dangerous(self) -> bool:
        return self.profile.is_armed and (not self.profile.is_tower or self.entity.built)

    def squared_distance(self, x: float, y: float) -> float:
        """From where it is now."""
        dx, dy = self.entity.x - x, self.entity.y - y
        return dx * dx + dy * dy


class Fighters:
    """A `Fighter` for each living unit and enemy tower. Call `update` before reading the lists."""

    def __init__(self, view: th.View) -> None:
        self.view, self.profiles = view, read_profiles(view)
        self.known: dict[th.Entity, Fighter] = {}
        self.own: list[Fighter] = []
        self.allies: list[Fighter] = []
        self.enemies: list[Fighter] = []
        self.has_allies = len(view.players) > 2
        self.updated_at = -1

    def of(self, entity: th.Entity) -> Fighter:
        fighter = self.known.get(entity)
        if fighter is None:
            fighter = self.known[entity] = Fighter(entity, self.profiles[entity.type])
        return fighter

    def update(self) -> None:
        view = self.view
        if self.updated_at == view.tick:
            return
        self.updated_at = view.tick
        # A list without its dead is complete unless the view counts more.
        if self.drop_the_dead(self.own) != view.count("unit"):
            self.own = [self.of(entity) for entity in view.own("unit")]
        if self.drop_the_dead(self.enemies) != view.count_enemies(("unit", "tower")):
            self.enemies = [self.of(entity) for entity in view.enemies(("unit", "tower"))]
            for fighter in self.own:
                fighter.safe_until = 0
        if self.has_allies:
            self.drop_the_dead(self.allies)
            self.allies = [self.of(entity) for entity in view.allies("unit")]

    def drop_the_dead(self, fighters: list[Fighter]) -> int:
        """Returns how many are left."""
        for i in range(len(fighters) - 1, -1, -1):
            fighter = fighters[i]
            if not fighter.entity.hp:
                del self.known[fighter.entity], fighters[i]
        return len(fighters)
