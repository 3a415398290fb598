"""Moves units from corner to corner of their routes, until they arrive, stall or have no path."""
from libc.stdint cimport int32_t, uint64_t

from core_ext.grid.bitgrid cimport Tile, is_open
from core_ext.grid.search cimport NO_LIMIT
from core_ext.numeric cimport length
from core_ext.tinyhold.rules cimport TILE, TILE_SHIFT
from core_ext.tinyhold.space cimport (
    Area,
    contains,
    middle,
    overlap,
    reindex_step,
    same_tile,
    tile_of,
)
from core_ext.tinyhold.state cimport (
    JOSTLED,
    NEVER,
    PAGE_SIZE,
    WALKING,
    Actor,
    Members,
    Route,
    World,
    join_set,
    leave_set,
    members_of,
    next_member,
    stats_of,
    take_lowest,
    wake_at,
)


cdef enum:
    BUMPS_BEFORE_DETOUR = 4
    CORNER_REACH = 2 * TILE  # a unit may turn this far before a corner, so crowds do not jam on it
    LOOK_AHEAD_MASK = 3  # within that distance, it checks every fourth tick whether it can turn
    DETOUR_TILES = 12
    CROWDED_TICKS = 24  # a unit that cannot get onto its tile for this long stops beside it

# One walker's step in this tick, worked out before it is taken.
cdef struct Stride:
    Actor* walker
    int32_t speed, distance  # the distance is that to its heading
    int32_t dx, dy


cdef inline int32_t off_the_edge(int32_t position, int32_t step) noexcept nogil:
    """Lengthen a step that would end on a tile's edge, where mirrored units would round apart."""
    return step if (position + step) & (TILE - 1) else step + (1 if step > 0 else -1)


cdef inline bint shift(World* w, Actor* a, int32_t dx, int32_t dy) noexcept nogil:
    """Move by less than a tile, sliding along walls. Returns False if a wall was in the way."""
    dx, dy = off_the_edge(a.x, dx), off_the_edge(a.y, dy)
    cdef Tile old = tile_of(a)
    cdef Tile new = Tile((a.x + dx) >> TILE_SHIFT, (a.y + dy) >> TILE_SHIFT)
    if same_tile(old, new):
        a.x += dx
        a.y += dy
        return True
    cdef bint across = is_open(&w.passable, new.x, old.y)
    cdef bint along = is_open(&w.passable, new.x if across else old.x, new.y)
    a.x += dx if across else 0
    a.y += dy if along else 0
    reindex_step(w, a, old, tile_of(a))
    return across and along


cdef inline Tile heading_of(const Actor* a) noexcept nogil:
    return Tile(a.heading_x >> TILE_SHIFT, a.heading_y >> TILE_SHIFT)


cdef inline Tile next_corner(const Actor* a) noexcept nogil:
    if not a.route.length:
        return a.destination
    return Tile(a.route.corners[a.route.length - 1][0], a.route.corners[a.route.length - 1][1])


cdef inline void head_for_next_corner(Actor* a) noexcept nogil:
    cdef Tile corner = next_corner(a), after
    cdef int32_t i
    a.route.length -= a.route.length > 0
    a.heading_x, a.heading_y = middle(corner.x), middle(corner.y)
    a.bumps = a.beyond = 0
    for i in range(a.route.length - 1, -2, -1):
        after = Tile(a.route.corners[i][0], a.route.corners[i][1]) if i >= 0 else a.destination
        a.beyond += length((after.x - corner.x) * TILE, (after.y - corner.y) * TILE)
        corner = after


cdef inline int32_t way_left(const Actor* a) noexcept nogil:
    return length(a.heading_x - a.x, a.heading_y - a.y) + a.beyond


cdef void follow_route(World* w, Actor* a, Tile destination, const Route* route) noexcept nogil:
    if not a.walking:
        a.aim += w.tick - a.stood_at
        a.walking = True
        join_set(w, a, WALKING)
    a.walk_failed = False
    a.stalled, a.nearest = 0, NEVER
    a.slack = min(stats_of(w, a).radius, TILE // 2 - 1)
    a.destination = destination
    a.route = route[0]
    head_for_next_corner(a)


cdef bint start_walk(World* w, Actor* a, Tile destination, int32_t max_tiles) noexcept nogil:
    """Returns False if there is no path, and then the unit carries on as before."""
    cdef Route route
    if not plan_route(w, a, destination, max_tiles, &route):
        return False
    follow_route(w, a, destination, &route)
    return True


cdef void stop_walk(World* w, Actor* a) noexcept nogil:
    if a.walking:
        a.walking = False
        a.stood_at = w.tick
        leave_set(w, a, WALKING)
        join_set(w, a, JOSTLED)


cdef void end_walk(World* w, Actor* a, bint failed) noexcept nogil:
    stop_walk(w, a)
    a.walk_failed = failed
    # The tick in which a walk ends counts as standing (section 14).
    a.stood_at -= 1
    wake_at(w, a, w.tick)


cdef bint find_new_route(World* w, Actor* a) noexcept nogil:
    cdef int32_t before = way_left(a)
    if not plan_route(w, a, a.destination, NO_LIMIT, &a.route):
        return False
    head_for_next_corner(a)
    # Reset its progress only if the new path is clearly longer, or a blocked unit never stalls.
    if way_left(a) > before + TILE // 2:
        a.nearest = NEVER
    return True


cdef void replan(World* w, Actor* a) noexcept nogil:
    if not find_new_route(w, a):
        end_walk(w, a, True)


cdef void detour(World* w, Actor* a) noexcept nogil:
    """Lead a unit that was pushed behind a wall back to its route. Try a short search first."""
    cdef Tile heading = heading_of(a)
    cdef Route back
    cdef int32_t i, room = sizeof(back.corners) // sizeof(back.corners[0]) - a.route.length
    a.bumps = 0
    if not plan_route(w, a, heading, DETOUR_TILES, &back) or back.length >= room:
        if not line_is_clear(w, a.x, a.y, heading):
            replan(w, a)
    elif back.length:
        if not same_tile(heading, a.destination):
            a.route.corners[a.route.length][0] = heading.x
            a.route.corners[a.route.length][1] = heading.y
            a.route.length += 1
        for i in range(back.length):
            a.route.corners[a.route.length][0] = back.corners[i][0]
            a.route.corners[a.route.length][1] = back.corners[i][1]
            a.route.length += 1
        head_for_next_corner(a)


cdef bint route_is_blocked(const World* w, const Actor* a, Area area) noexcept nogil:
    cdef Actor walker = a[0]
    cdef Tile start, end
    while True:
        start, end = tile_of(&walker), heading_of(&walker)
        if overlap(area, Area(
            min(start.x, end.x), min(start.y, end.y),
            max(start.x, end.x) + 1, max(start.y, end.y) + 1,
        )) and not line_is_clear(w, walker.x, walker.y, end):
            return True
        if same_tile(end, a.destination):
            return False
        walker.x, walker.y = walker.heading_x, walker.heading_y
        head_for_next_corner(&walker)


cdef void reroute_around(World* w, Area area) noexcept nogil:
    """Called between ticks, when a new building has closed the area."""
    cdef Members walkers = members_of(WALKING)
    cdef Actor* a
    while next_member(w, &walkers):
        a = walkers.actor
        if not contains(area, a.destination) and not route_is_blocked(w, a, area):
            continue
        if not find_new_route(w, a):
            stop_walk(w, a)
            a.walk_failed = True
            wake_at(w, a, w.tick + 1)


cdef void near_heading(World* w, Actor* a, int32_t distance, bint jostled) noexcept nogil:
    """Arrive, or turn the corner, if the unit is close enough after its step."""
    if same_tile(heading_of(a), a.destination):
        if distance <= 0 or (distance <= a.slack and (jostled or a.slack >= TILE // 2)):
            end_walk(w, a, False)
        elif a.marching and a.stalled >= CROWDED_TICKS and distance <= TILE:
            end_walk(w, a, False)
    elif distance <= 0 or not w.tick & LOOK_AHEAD_MASK:
        if line_is_clear(w, a.x, a.y, next_corner(a)):
            head_for_next_corner(a)
        elif distance <= (TILE // 2 if a.route.length == 0 else 0):
            replan(w, a)


cdef inline int32_t attention_range(const World* w, const Actor* a, int32_t speed) noexcept nogil:
    """A step that begins farther than this from the heading gives `near_heading` nothing to do."""
    cdef bint looks_ahead = not w.tick & LOOK_AHEAD_MASK
    return CORNER_REACH if looks_ahead | (a.stalled >= CROWDED_TICKS) else speed + a.slack


cdef inline int32_t share(int32_t part, int32_t speed, int32_t distance) noexcept nogil:
    """One axis of a step. It is rounded the same in both directions, so mirrored units match."""
    return (part * speed + (distance if part > 0 else -distance) // 2) // distance


cdef inline void step(World* w, const Stride* stride) noexcept nogil:
    cdef Actor* a = stride.walker
    cdef int32_t distance = stride.distance, left = distance + a.beyond, nearest = a.nearest
    a.stalled = 0 if left < nearest else a.stalled + 1
    a.nearest = min(left, nearest)
    if a.stalled >= STALL_TICKS:
        end_walk(w, a, True)
    elif not shift(w, a, stride.dx, stride.dy):
        a.bumps += 1
        if a.bumps >= BUMPS_BEFORE_DETOUR:
            detour(w, a)
    elif distance <= attention_range(w, a, stride.speed):
        near_heading(w, a, distance - stride.speed, left > nearest - stride.speed // 2)


cdef inline void plan_stride(const World* w, Actor* a, Stride* stride) noexcept nogil:
    cdef int32_t dx = a.heading_x - a.x, dy = a.heading_y - a.y, speed = stats_of(w, a).speed
    cdef int32_t distance = length(dx, dy), whole = max(distance, speed)
    stride[0] = Stride(a, speed, distance, share(dx, speed, whole), share(dy, speed, whole))


cdef void move_walkers(World* w) noexcept nogil:
    """Roots and divisions are slow, but the processor overlaps them in a loop of their own."""
    cdef Stride[PAGE_SIZE] strides
    cdef Actor* a
    cdef uint64_t walkers
    cdef int32_t page, count, i
    for page in range(w.page_count):
        walkers, count = w.pages[page].sets[WALKING], 0
        while walkers:
            a = take_lowest(w, page, &walkers)
            if a.rooted_until < w.tick:
                plan_stride(w, a, &strides[count])
                count += 1
        for i in range(count):
            step(w, &strides[i])
