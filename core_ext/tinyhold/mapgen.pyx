"""Adds lakes and woods to a map's Plan (mapgen_plan.pyx).

Each tile gets a fertility: smooth noise, plus a bonus for lying far from lanes and clearings.
Trees take the most fertile tiles, so their number is known beforehand.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from core_ext.grid.bitgrid cimport BitGrid, bind_grid, grid_words, set_open
from core_ext.grid.regions cimport Regions, free_regions, new_regions, region_of
from core_ext.numeric cimport length
from core_ext.rng cimport next_random, scramble
from core_ext.tinyhold.mapgen_plan cimport GROVE, MAX_SIZE, MIN_SIZE, WILD, Plan

from core_ext.tinyhold import layout

SIZES = range(MIN_SIZE, MAX_SIZE + 1)

cdef uint8_t GROUND = layout.GROUND, TREE = layout.TREE, WATER = layout.WATER, ROUGH = layout.ROUGH


cdef enum:
    STRAIGHT = 3  # depths are in thirds of a tile
    DIAGONAL = 4
    DEEPEST = 10 * STRAIGHT
    FERTILITIES = 4096
    TILES_PER_LAKE = 2500
    ATTEMPTS = 10  # filling unreachable areas can add too many trees, and long lanes leave too few
    STONY = 560  # noise below this leaves rough ground


cdef class Terrain:
    cdef Plan plan
    cdef int32_t size
    cdef int32_t last  # rotating the map by 180 degrees takes tile i to its twin, `last - i`
    cdef uint8_t* tiles
    cdef uint8_t* depths  # how far each tile is from any lane or clearing
    cdef int32_t* noise  # from 0 to 2047; `plant` overwrites it with the fertility
    cdef uint64_t* words
    cdef Regions* regions

    def __cinit__(self, Plan plan not None):
        self.plan, self.size, self.last = plan, plan.size, plan.size * plan.size - 1
        self.tiles = <uint8_t*>calloc(self.last + 1, sizeof(uint8_t))
        self.depths = <uint8_t*>calloc(self.last + 1, sizeof(uint8_t))
        self.noise = <int32_t*>calloc(self.last + 1, sizeof(int32_t))
        self.words = <uint64_t*>calloc(grid_words(self.size, self.size), sizeof(uint64_t))
        self.regions = new_regions(self.size, self.size)
        if not (self.tiles and self.depths and self.noise and self.words and self.regions):
            raise MemoryError

    def __dealloc__(self):
        free(self.tiles)
        free(self.depths)
        free(self.noise)
        free(self.words)
        free_regions(self.regions)


cdef void sweep_depths(uint8_t* row, int32_t size, int32_t step) noexcept nogil:
    """One pass of a chamfer distance transform: forwards if `step` is 1, backwards if it is -1."""
    cdef int32_t x, y, depth
    cdef const uint8_t* before
    for y in range(size):
        if y:
            row += step * size
            before = row - step * size
            for x in range(size):
                row[x * step] = min(row[x * step], <uint8_t>(before[x * step] + STRAIGHT))
            for x in range(1, size):
                row[x * step] = min(row[x * step], <uint8_t>(before[(x - 1) * step] + DIAGONAL))
            for x in range(size - 1):
                row[x * step] = min(row[x * step], <uint8_t>(before[(x + 1) * step] + DIAGONAL))
        depth = DEEPEST
        for x in range(size):
            depth = min(depth + STRAIGHT, <int32_t>row[x * step])
            row[x * step] = depth


cdef void measure_depths(Terrain terrain) noexcept:
    cdef const uint8_t* claims = terrain.plan.claims
    cdef uint8_t* depths = terrain.depths
    cdef int32_t at
    for at in range(terrain.last + 1):
        depths[at] = DEEPEST if claims[at] == WILD or claims[at] == GROVE else 0
    sweep_depths(depths, terrain.size, 1)
    sweep_depths(depths + terrain.last, terrain.size, -1)


cdef void add_noise(Terrain terrain, int32_t cell, int32_t height) noexcept:
    """Add value noise: random values below `height` at the corners of cells, blended in between."""
    cdef int32_t[MAX_SIZE] above, below
    cdef uint64_t salt = next_random(&terrain.plan.random)
    cdef int32_t size = terrain.size, x, y, share
    cdef int32_t* row
    cdef int32_t left = 0, right = 0
    for y in range(-cell, size):
        if y % cell == 0:
            for x in range(size):
                if x % cell == 0:
                    left = scramble(salt + y * 2 * MAX_SIZE + x) % height
                    right = scramble(salt + y * 2 * MAX_SIZE + x + cell) % height
                above[x] = below[x] if y >= 0 else 0
                below[x] = left + (right - left) * (x % cell) // cell
        if y >= 0:
            row, share = terrain.noise + y * size, 256 * (y % cell) // cell
            for x in range(size):
                row[x] += (above[x] * (256 - share) + below[x] * share) >> 8


cdef void make_noise(Terrain terrain) noexcept:
    add_noise(terrain, 11, 720)
    add_noise(terrain, 4, 260)
    cdef uint64_t salt = next_random(&terrain.plan.random)
    cdef int32_t* noise = terrain.noise
    cdef int32_t last = terrain.last, at
    for at in range(last // 2 + 1):
        # Adding the twin's value makes the noise symmetric without a seam. The small random term
        # roughens the edges of woods.
        noise[at] = noise[last - at] = noise[at] + noise[last - at] + (scramble(salt + at) & 63)


cdef void dig_lake(Terrain terrain, int32_t centre, int32_t radius) noexcept:
    """The radius is in thirds of a tile. Noise bends the shore, which is rough ground."""
    cdef int32_t size = terrain.size, reach = radius // STRAIGHT + 4, x, y, at, inside
    cdef int32_t centre_x = centre % size, centre_y = centre // size
    for y in range(max(centre_y - reach, 0), min(centre_y + reach + 1, size)):
        for x in range(max(centre_x - reach, 0), min(centre_x + reach + 1, size)):
            at = y * size + x
            if terrain.plan.claims[at] != WILD or terrain.tiles[at] == WATER:
                continue
            inside = radius - length(STRAIGHT * (x - centre_x), STRAIGHT * (y - centre_y))
            inside += min((terrain.noise[centre] - terrain.noise[at]) // 48, 2 * STRAIGHT)
            if inside > -DIAGONAL:
                terrain.tiles[at] = WATER if inside > 0 and terrain.depths[at] > DIAGONAL else ROUGH
                terrain.tiles[terrain.last - at] = terrain.tiles[at]


cdef void dig_lakes(Terrain terrain, int32_t spare_tiles) noexcept:
    cdef int32_t pairs = min(terrain.last // (2 * TILES_PER_LAKE) + 1, spare_tiles // 250)
    cdef int32_t centre, radius, _
    for _ in range(40 * pairs):
        centre = terrain.plan.roll(0, terrain.last)
        radius = terrain.plan.roll(3 * STRAIGHT, 5 * STRAIGHT)
        # A lake lies near enough to a lane to be seen from it, but never crosses one.
        if pairs and radius <= terrain.depths[centre] <= radius + 2 * STRAIGHT:
            dig_lake(terrain, centre, radius)
            pairs -= 1


cdef void plant(Terrain terrain, int32_t trees) noexcept:
    # A forest opens only along its lanes; in open country, groves stand wherever the noise says.
    cdef int32_t last = terrain.last, depth_reward = 64 if 2 * trees > last else 6, at
    cdef int32_t* fertility = terrain.noise
    cdef uint8_t* tiles = terrain.tiles
    cdef const uint8_t* claims = terrain.plan.claims
    cdef int32_t[FERTILITIES] counts
    memset(counts, 0, sizeof(counts))
    for at in range(last // 2 + 1):
        if claims[at] == GROVE:
            fertility[at] = FERTILITIES - 1
        elif claims[at] != WILD or tiles[at] == WATER:
            fertility[at] = 0
        else:
            if terrain.noise[at] < STONY and terrain.depths[at] > 2 * STRAIGHT:
                tiles[at] = ROUGH
            fertility[at] += depth_reward * terrain.depths[at]
        counts[fertility[at]] += 2

    cdef int32_t enough = FERTILITIES - 1, planted = counts[enough]
    while enough > 1 and planted < trees:
        enough -= 1
        planted += counts[enough]
    for at in range(last // 2 + 1):
        tiles[at] = tiles[last - at] = TREE if fertility[at] >= enough else tiles[at]


cdef int32_t fill_pockets(Terrain terrain) except -1:
    """Put trees on the tiles that cannot be reached from the bases. Returns the total of trees."""
    cdef int32_t size = terrain.size, trees = 0, x, y
    cdef uint8_t* tiles = terrain.tiles
    cdef BitGrid grid
    bind_grid(&grid, size, size, terrain.words)
    for y in range(size):
        for x in range(size):
            if tiles[y * size + x] == GROUND or tiles[y * size + x] == ROUGH:
                set_open(&grid, x, y, True)
    x, y = terrain.plan.spawns[0]
    cdef int32_t home = region_of(terrain.regions, &grid, x, y), region
    for y in range(size):
        for x in range(size):
            region = region_of(terrain.regions, &grid, x, y)
            if region and region != home:
                tiles[y * size + x] = TREE
            trees += tiles[y * size + x] == TREE
    return trees


def generate(int32_t size, int32_t players, uint64_t seed, int32_t trees):
    if not 0 < trees < <int64_t>size * size:
        raise ValueError("the trees do not fit the map")
    cdef uint64_t random = scramble(seed) + size
    cdef Plan plan
    cdef Terrain terrain
    for _ in range(ATTEMPTS):
        plan = Plan(size, players, random)
        terrain = Terrain(plan)
        measure_depths(terrain)
        make_noise(terrain)
        dig_lakes(terrain, size * size - trees - plan.cleared)
        plant(terrain, trees)
        if abs(fill_pockets(terrain) - trees) <= trees // 25:
            break
        random = plan.random
    tiles = terrain.tiles[:size * size]
    return layout.Layout(size, size, tiles, tuple(plan.mines), tuple(plan.spawns))
