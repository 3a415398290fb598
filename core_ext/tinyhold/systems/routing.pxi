"""Where a unit should walk, and by which corners."""
from libc.stdint cimport int32_t, int64_t

from core_ext.grid.bitgrid cimport Tile, is_open
from core_ext.grid.search cimport find_path
from core_ext.numeric cimport clamp, squared
from core_ext.tinyhold.rules cimport TILE, TILE_SHIFT
from core_ext.tinyhold.space cimport Area, contains, grown, middle, on_map, tile_of
from core_ext.tinyhold.state cimport NEVER, ROUTE_CORNERS, Actor, Route, World


cdef bint line_is_clear(const World* w, int32_t x, int32_t y, Tile end) noexcept nogil:
    """Whether every tile under the line from a point to the middle of `end` is passable."""
    cdef int32_t tile_x = x >> TILE_SHIFT, tile_y = y >> TILE_SHIFT
    cdef int32_t dx = middle(end.x) - x, dy = middle(end.y) - y
    cdef int32_t step_x = 1 if dx > 0 else -1, step_y = 1 if dy > 0 else -1
    cdef int32_t steps = (end.x - tile_x) * step_x + (end.y - tile_y) * step_y
    cdef int32_t to_column = (middle(tile_x) - x) * step_x + TILE // 2
    cdef int32_t to_row = (middle(tile_y) - y) * step_y + TILE // 2
    cdef int32_t run = dx * step_x, rise = dy * step_y
    # Negative while the line meets the next column before the next row.
    cdef int32_t lead = to_column * rise - to_row * run
    cdef bint sideways
    if tile_x == end.x:
        lead, run = 1, 0
    elif tile_y == end.y:
        lead, rise = -1, 0
    while steps > 0:
        if lead == 0 and not is_open(&w.passable, tile_x + step_x, tile_y):
            return False
        sideways = lead < 0
        tile_x += step_x if sideways else 0
        tile_y += 0 if sideways else step_y
        lead += TILE * rise if sideways else -TILE * run
        if not is_open(&w.passable, tile_x, tile_y):
            return False
        steps -= 1
    return True


cdef inline bint in_region(World* w, Tile tile, int32_t region) noexcept nogil:
    if not on_map(w, tile.x, tile.y) or not is_open(&w.passable, tile.x, tile.y):
        return False
    return region == ANYWHERE or region_at(w, tile) == region


cdef inline bint lies_clockwise(Area area, Tile tile, int32_t x, int32_t y) noexcept nogil:
    """Whether the tile lies clockwise of the point, seen from the area's centre.

    This breaks ties in the same way on both sides of a symmetric map.
    """
    cdef int64_t centre_x = (area.left + area.right) * (TILE // 2)
    cdef int64_t centre_y = (area.top + area.bottom) * (TILE // 2)
    return (middle(tile.y) - centre_y) * (x - centre_x) > (middle(tile.x) - centre_x) * (
        y - centre_y
    )


cdef bint tile_beside(
    World* w, Area area, int32_t region, int32_t x, int32_t y, Tile* found
) noexcept nogil:
    """Among the region's tiles that border the area, find the one nearest to the point (x, y)."""
    cdef Area ring = grown(area, 1)
    cdef Tile tile = Tile(
        clamp(x >> TILE_SHIFT, ring.left, ring.right - 1),
        clamp(y >> TILE_SHIFT, ring.top, ring.bottom - 1),
    )
    if not contains(area, tile) and in_region(w, tile, region):
        found[0] = tile
        return True

    cdef int64_t best = NEVER * <int64_t>TILE, distance
    cdef int32_t row, stride
    cdef bint any_found = False
    for row in range(ring.top, ring.bottom):
        stride = ring.right - 1 - ring.left if area.top <= row < area.bottom else 1
        tile = Tile(ring.left, row)
        while tile.x < ring.right:
            distance = squared(middle(tile.x) - x, middle(tile.y) - y)
            if distance <= best and in_region(w, tile, region):
                if distance < best or lies_clockwise(area, tile, x, y):
                    best, found[0], any_found = distance, tile, True
            tile.x += stride
    return any_found


cdef bint tile_near(
    World* w, const Actor* a, Tile goal, int32_t max_tiles, Tile* found
) noexcept nogil:
    """Find a tile that the unit can reach: the goal, or else one in the closest ring around it."""
    cdef int32_t region = region_at(w, tile_of(a)), rings
    cdef Area area = Area(goal.x, goal.y, goal.x + 1, goal.y + 1)
    found[0] = goal
    if in_region(w, goal, region):
        return True
    for rings in range(max_tiles):
        if tile_beside(w, grown(area, rings), region, a.x, a.y, found):
            return True
    return False


cdef bint plan_route(
    World* w, const Actor* a, Tile destination, int32_t max_tiles, Route* route
) noexcept nogil:
    """Find the corners of a path, leaving out those that a straight walk can skip."""
    route.length = 0
    if line_is_clear(w, a.x, a.y, destination):
        return True
    if region_at(w, destination) != region_at(w, tile_of(a)):
        return False
    cdef int32_t count = find_path(w.search, &w.passable, tile_of(a), destination, max_tiles)
    cdef const Tile* corners = w.search.corners
    cdef Tile[ROUTE_CORNERS] kept
    cdef int32_t x = a.x, y = a.y, i
    for i in range(count - 1):
        if not line_is_clear(w, x, y, corners[i + 1]):
            kept[route.length] = corners[i]
            route.length += 1
            if route.length == ROUTE_CORNERS:
                break
            x, y = middle(corners[i].x), middle(corners[i].y)
    for i in range(route.length):
        route.corners[route.length - 1 - i][0] = kept[i].x
        route.corners[route.length - 1 - i][1] = kept[i].y
    return count > 0


cdef bint join_route(const World* w, const Actor* a, Route* route) noexcept nogil:
    """Reuse another unit's route, if this one can walk straight to one of its first two corners."""
    cdef int32_t i
    for i in range(max(route.length - 2, 0), route.length):
        if line_is_clear(w, a.x, a.y, Tile(route.corners[i][0], route.corners[i][1])):
            route.length = i + 1
            return True
    return False
