"""Plans what a map must have: bases, open lanes between them, and mines.

Everything is drawn twice. The second copy, its *twin*, is rotated by 180 degrees.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from core_ext.grid.bitgrid cimport Tile
from core_ext.numeric cimport clamp, length
from core_ext.rng cimport random_between


cdef enum:
    SITE_SPACING = 25
    SITE_SHAKE = 4
    HOME_MINE_DISTANCE = 7
    EXPANSION_MINE_DISTANCE = 6  # the nearest that a castle may stand
    MINE_SPACING = 12  # a mine's least distance from other mines and castles; less on small maps
    # The squared radii of the discs that are claimed.
    LANE_DISC = 2  # 3x3
    YARD_DISC = 8
    GROVE_DISC = 20
    EXPANSION_DISC = 18
    # Optional features stop when this percentage of the map is cleared.
    LANES_BUDGET = 22
    MINES_BUDGET = 27
    LANE_TILES = 140  # about how many tiles a lane between two sites clears, with its twin

cdef int32_t[4] SIDE_X = [1, 0, -1, 0]
cdef int32_t[4] SIDE_Y = [0, 1, 0, -1]


cdef class Plan:
    def __cinit__(self, int32_t size, int32_t players, uint64_t seed):
        if not MIN_SIZE <= size <= MAX_SIZE or players not in (2, 4):
            raise ValueError(f"a map has {MIN_SIZE} to {MAX_SIZE} tiles a side, and 2 or 4 players")
        self.size, self.random = size, seed
        self.claim_bytes = bytearray(size * size)
        self.claims = self.claim_bytes
        self.mines, self.spawns = [], []

        self.step_x = 1 if self.roll(0, 1) else size
        self.step_y = size // self.step_x
        if self.roll(0, 1):
            self.origin, self.step_x = (size - 1) * self.step_x, -self.step_x
        if self.roll(0, 1):
            self.origin, self.step_y = self.origin + (size - 1) * self.step_y, -self.step_y

        scatter_sites(self)
        lay_route(self, place_bases(self, players))
        if self.cleared < size * size * LANES_BUDGET // 100:
            cross_the_middle(self)
        lay_side_lanes(self, size * size * LANES_BUDGET // 100)
        open_expansions(self, players, size * size * MINES_BUDGET // 100)

    cdef int32_t roll(self, int32_t low, int32_t high) noexcept:
        return random_between(&self.random, low, high)

    cdef int32_t index(self, int32_t x, int32_t y) noexcept:
        return self.origin + x * self.step_x + y * self.step_y

    cdef void claim(self, Tile centre, int32_t radius_squared, uint8_t purpose) noexcept:
        cdef int32_t radius = 1, last = self.size * self.size - 1, x, y, at
        while (radius + 1) * (radius + 1) <= radius_squared:
            radius += 1
        for y in range(max(-radius, -centre.y), min(radius + 1, self.size - centre.y)):
            for x in range(max(-radius, -centre.x), min(radius + 1, self.size - centre.x)):
                at = self.index(centre.x + x, centre.y + y)
                if x * x + y * y <= radius_squared and self.claims[at] < purpose:
                    self.cleared += 2 * (is_cleared(purpose) - is_cleared(self.claims[at]))
                    self.claims[at] = self.claims[last - at] = purpose

    cdef void lay_lane(self, Tile start, Tile end) noexcept:
        """A cubic curve, whose two control points are pushed aside at random."""
        cdef int64_t dx = end.x - start.x, dy = end.y - start.y
        cdef int64_t steps = 2 * apart(start, end) + 1, step, rest, aside, along
        # The bend is a percentage of the length. Its limit keeps a route from meeting its twin.
        cdef int32_t bend = min(40, 25 * min(self.size, 64) // steps)
        cdef int64_t first = self.roll(-bend, bend), second = self.roll(-bend, bend)
        cdef int64_t whole = 100 * steps * steps * steps
        cdef Tile tile
        for step in range(steps + 1):
            rest = steps - step
            along = 100 * steps * steps * step
            aside = 3 * step * rest * (rest * first + step * second)
            tile.x = clamp(start.x + (along * dx - aside * dy) // whole, 2, self.size - 3)
            tile.y = clamp(start.y + (along * dy + aside * dx) // whole, 2, self.size - 3)
            self.claim(tile, LANE_DISC, LANE)


cdef inline bint is_cleared(uint8_t purpose) noexcept:
    return purpose != WILD and purpose != GROVE


cdef inline int32_t apart(Tile one, Tile other) noexcept:
    return length(one.x - other.x, one.y - other.y)


cdef inline int32_t twin_site(Plan plan, int32_t site) noexcept:
    return plan.lattice * plan.lattice - 1 - site


cdef void place_site(Plan plan, int32_t site, Tile tile) noexcept:
    plan.sites[site] = tile
    plan.sites[twin_site(plan, site)] = Tile(plan.size - 1 - tile.x, plan.size - 1 - tile.y)


cdef void link_site(Plan plan, int32_t site, Tile start) noexcept:
    plan.lay_lane(start, plan.sites[site])
    plan.is_linked[site] = plan.is_linked[twin_site(plan, site)] = True


cdef list both_ends(Plan plan, Tile tile):
    """Where a tile of the plan lands on the map, and where its twin does."""
    cdef int32_t at = plan.index(tile.x, tile.y), far = plan.size - 1
    return [(at % plan.size, at // plan.size), (far - at % plan.size, far - at // plan.size)]


cdef void scatter_sites(Plan plan) noexcept:
    plan.lattice = max(2, (plan.size + 11) // SITE_SPACING)
    cdef int32_t shake = min(<int32_t>SITE_SHAKE, (plan.size - MIN_SIZE) // 8)
    cdef int32_t inset = 4 + 2 * shake, span = plan.size - 1 - 2 * inset, site, x, y
    for site in range((plan.lattice * plan.lattice + 1) // 2):
        x = inset + span * (site % plan.lattice) // (plan.lattice - 1) + plan.roll(-shake, shake)
        y = inset + span * (site // plan.lattice) // (plan.lattice - 1) + plan.roll(-shake, shake)
        place_site(plan, site, Tile(x, max(y, HOME_MINE_DISTANCE + 2)))


cdef void add_mine(Plan plan, Tile castle, Tile mine):
    plan.claim(castle, YARD_DISC, YARD)
    plan.claim(Tile((castle.x + mine.x) // 2, (castle.y + mine.y) // 2), YARD_DISC, YARD)
    plan.claim(mine, YARD_DISC, YARD)
    plan.mines += both_ends(plan, mine)


cdef void place_base(Plan plan, Tile castle):
    # The mine and the grove lie at the back, where no lane comes.
    plan.claim(Tile(castle.x, castle.y + 2), min(plan.size + 30, 110), CLEARING)
    plan.claim(Tile(castle.x - 8, castle.y - 7), GROVE_DISC, GROVE)
    add_mine(plan, castle, Tile(castle.x, castle.y - HOME_MINE_DISTANCE))
    plan.spawns += both_ends(plan, castle)


cdef Tile place_bases(Plan plan, int32_t players):
    """Returns the castle at which the route across starts."""
    cdef int32_t inset = HOME_MINE_DISTANCE + 2, slack = min(plan.size // 16 - 2, 6)
    cdef Tile castle
    castle.x = inset + plan.roll(slack // 2, slack)
    castle.y = inset + plan.roll(slack // 2, slack)
    place_site(plan, 0, castle)
    place_base(plan, castle)
    plan.claim(Tile(castle.x - 12, castle.y - 3), GROVE_DISC, GROVE)
    if players == 4:
        castle.x += min(plan.size // 2 - 5, 12 + plan.size // 16, 19)
        plan.lay_lane(plan.sites[0], castle)
        place_base(plan, castle)
        if plan.lattice > 2:
            place_site(plan, 1, castle)
    return castle


cdef void lay_route(Plan plan, Tile start) noexcept:
    """Cross the map above its diagonal, so that the twin is a separate route below it."""
    cdef int32_t last = plan.lattice - 1, column = 1, row = 0, move
    link_site(plan, 1, start)
    while row < last:
        start = plan.sites[row * plan.lattice + column]
        move = plan.roll(0, 2)  # right, right and down, or down
        if column == last or move == 2 and row + 1 < column:
            row += 1
        else:
            column += 1
            row += move > 0
        link_site(plan, row * plan.lattice + column, start)


cdef void cross_the_middle(Plan plan) noexcept:
    """Join the two routes where they pass nearest to the centre."""
    cdef Tile centre = Tile(plan.size // 2, plan.size // 2), nearest = plan.sites[0], tile
    cdef int32_t site
    for site in range(plan.lattice * plan.lattice):
        tile = plan.sites[site]
        if plan.is_linked[site] and apart(tile, centre) < apart(nearest, centre):
            nearest = tile
    plan.lay_lane(nearest, centre)
    plan.claim(centre, EXPANSION_DISC, CLEARING)
    if plan.lattice % 2:
        link_site(plan, plan.lattice * plan.lattice // 2, centre)


cdef int32_t steps_to_lane(Plan plan, int32_t site, int32_t side) noexcept:
    """How many sites away the next linked one is, going straight; 0 if there is none."""
    cdef int32_t column = site % plan.lattice, row = site // plan.lattice, steps = 0
    while 0 <= column < plan.lattice and 0 <= row < plan.lattice:
        if plan.is_linked[row * plan.lattice + column]:
            return steps
        column += SIDE_X[side]
        row += SIDE_Y[side]
        steps += 1
    return 0


cdef void lay_trail(Plan plan, int32_t site, int32_t side, int32_t steps) noexcept:
    cdef int32_t stride = SIDE_X[side] + SIDE_Y[side] * plan.lattice, step
    for step in range(steps):
        link_site(plan, site + step * stride, plan.sites[site + (step + 1) * stride])


cdef void lay_side_lanes(Plan plan, int32_t budget) noexcept:
    """Link more sites, each to two sites that already have lanes, so that none is a dead end."""
    cdef int32_t count = plan.lattice * plan.lattice, site, side, other_side, steps, other_steps, _
    for _ in range(4 * count):
        site, side = plan.roll(0, count - 1), plan.roll(0, 3)
        other_side = (side + plan.roll(1, 3)) % 4
        steps, other_steps = steps_to_lane(plan, site, side), steps_to_lane(plan, site, other_side)
        if steps and other_steps and plan.cleared + (steps + other_steps) * LANE_TILES < budget:
            lay_trail(plan, site, side, steps)
            lay_trail(plan, site, other_side, other_steps)


cdef bint fits_mine(Plan plan, Tile mine):
    cdef int32_t spacing = min(plan.size // 8 + 5, <int32_t>MINE_SPACING), x, y, other_x, other_y
    if not (2 <= mine.x < plan.size - 2 and 2 <= mine.y < plan.size - 2):
        return False
    for y in range(mine.y - 1, mine.y + 2):
        for x in range(mine.x - 1, mine.x + 2):
            if plan.claims[plan.index(x, y)] > CLEARING:
                return False
    (x, y), twin = both_ends(plan, mine)
    for other_x, other_y in [twin, *plan.mines, *plan.spawns]:
        if max(abs(other_x - x), abs(other_y - y)) < spacing:
            return False
    return True


cdef void open_expansion(Plan plan, Tile castle):
    """Try the tiles of a square around the site for a mine that blocks no lane."""
    cdef int32_t first = plan.roll(0, 27), turn, side, aside
    cdef Tile mine
    for turn in range(first, first + 28):
        side, aside = turn % 4, turn % 7 - 3
        mine.x = castle.x + EXPANSION_MINE_DISTANCE * SIDE_X[side] + aside * SIDE_Y[side]
        mine.y = castle.y + EXPANSION_MINE_DISTANCE * SIDE_Y[side] + aside * SIDE_X[side]
        if fits_mine(plan, mine):
            plan.claim(castle, EXPANSION_DISC, CLEARING)
            add_mine(plan, castle, mine)
            return


cdef void open_expansions(Plan plan, int32_t players, int32_t budget):
    cdef int32_t half = plan.lattice * plan.lattice // 2, site
    cdef int32_t fewest = players + 2 * max(plan.lattice - players // 2, 1)
    cdef int32_t most = players + 2 * ((half + 1) * 3 // 5)
    cdef int32_t first = 2 if players == 4 and plan.lattice > 2 else 1  # past the bases
    candidates = [site for site in range(first, half) if plan.is_linked[site]]
    site = plan.lattice if plan.lattice > 2 else 1  # every base has an expansion next door
    while len(plan.mines) < (most if plan.cleared < budget else fewest):
        open_expansion(plan, plan.sites[site])
        candidates.remove(site)
        if not candidates:
            return
        site = candidates[plan.roll(0, len(candidates) - 1)]
