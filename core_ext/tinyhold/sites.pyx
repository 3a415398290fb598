"""Finds a place to build, for a bot's `find_site`."""
from libc.stdint cimport uint64_t

from core_ext.grid.bitgrid cimport is_open, row_bits
from core_ext.tinyhold.landscape cimport centred_on
from core_ext.tinyhold.rules cimport TILE
from core_ext.tinyhold.simulation cimport (
    ANYWHERE,
    NO_PROBLEM,
    placement_problem,
    region_at,
    tile_beside,
)
from core_ext.tinyhold.space cimport grown, on_map, overlap
from core_ext.tinyhold.state cimport MAX_SIDE, NEVER


cdef bint passable_tile_near(World* w, Tile tile, Tile* found) noexcept nogil:
    """Find the tile itself if passable, or one in the closest ring, towards the map's middle."""
    cdef Area area = Area(tile.x, tile.y, tile.x + 1, tile.y + 1)
    cdef int32_t x = w.passable.width * (TILE // 2), y = w.passable.height * (TILE // 2), rings
    found[0] = tile
    if is_open(&w.passable, tile.x, tile.y):
        return True
    for rings in range(MAX_SIDE):
        if tile_beside(w, grown(area, rings), ANYWHERE, x, y, found):
            return True
    return False


cdef inline bint all_passable(const World* w, Area area) noexcept nogil:
    cdef uint64_t row = (<uint64_t>1 << (area.right - area.left)) - 1
    cdef int32_t y
    if not on_map(w, area.left, area.top) or area.bottom > w.passable.height:
        return False
    for y in range(area.top, area.bottom):
        if row_bits(&w.passable, area.left, y) & row != row:
            return False
    return True


cdef bint is_good_site(
    World* w, int32_t building_type, Area area, int32_t region, const OrderedSites* ordered
) noexcept nogil:
    cdef int32_t i
    # A building with free tiles all around it can never cut off a path.
    if not all_passable(w, grown(area, 1)) or region_at(w, Tile(area.left, area.top)) != region:
        return False
    for i in range(ordered.count):
        if overlap(grown(area, max(w.rules.building_clearance, 1)), ordered.areas[i]):
            return False
    return placement_problem(w, building_type, Tile(area.left, area.top)) == NO_PROBLEM


cdef bint search_site(
    World* w,
    int32_t building_type,
    Tile near,
    int32_t max_tiles,
    int32_t facing,
    const OrderedSites* ordered,
    Tile* origin,
) noexcept nogil:
    """Search outwards in square rings, and take the nearest site of the first ring that has any."""
    cdef int32_t ring, dx, dy, least = NEVER
    cdef Tile footing
    cdef Area area
    if not passable_tile_near(w, near, &footing):
        return False
    cdef int32_t region = region_at(w, footing)
    for ring in range(max_tiles + 1):
        for dy in range(-ring, ring + 1):
            dx = -ring
            while dx <= ring:
                area = centred_on(
                    &w.rules.stats[building_type],
                    Tile(near.x + dx * facing, near.y + dy * facing),
                    facing,
                )
                if dx * dx + dy * dy < least and is_good_site(
                    w, building_type, area, region, ordered
                ):
                    least, origin[0] = dx * dx + dy * dy, Tile(area.left, area.top)
                dx += 2 * ring if -ring < dy < ring else 1
        if least != NEVER:
            return True
    return False
