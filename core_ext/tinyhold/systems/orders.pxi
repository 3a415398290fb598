"""What all orders share: starting and ending one, and getting to its target."""
from libc.stdint cimport int32_t
from libc.string cimport memset

from core_ext.grid.bitgrid cimport Tile
from core_ext.grid.search cimport NO_LIMIT
from core_ext.tinyhold.rules cimport TILE
from core_ext.tinyhold.space cimport (
    Area,
    distance_to_area,
    footprint_of,
    gap_between,
    same_tile,
    tile_of,
    tiles_apart,
)
from core_ext.tinyhold.state cimport (
    IDLE,
    NOBODY,
    TO_WORK,
    Actor,
    Order,
    World,
    actor_with_id,
    is_unit,
    wake_at,
)


cdef enum Approach:
    THERE, ON_THE_WAY, GAVE_UP

cdef enum:
    MAX_ATTEMPTS = 3
    RETRY_TICKS = 4
    WORK_SLACK = 150  # a worker stops this far from the middle of the tile beside its work
    WORK_REACH = 340  # so, on a corner tile, it may be this far from the edge of its work
    FOLLOW_GAP = TILE
    FOLLOW_TICKS = 8
    DRIFT_SHARE = 4  # a chase is planned again when the target has moved by a quarter of the way


cdef void begin_order(World* w, Actor* a, Order order, int32_t target) noexcept nogil:
    if a.commanded and a.order == order and a.target == target != NOBODY:
        # Repeating an order must not cost the unit a step.
        a.attempts = 0
        return
    stop_walk(w, a)
    if a.hidden:
        set_hidden(w, a, False)
    a.order = order
    a.phase = TO_WORK
    a.target = target
    a.commanded = target != NOBODY
    a.walk_failed = a.has_goal = a.has_post = a.sweep = a.marching = a.provoked = False
    a.attempts = a.calm_until = a.look_at = a.chase_ends = 0
    memset(a.shunned, 0, sizeof(a.shunned))
    wake_at(w, a, w.tick + 1)


cdef void become_idle(World* w, Actor* a) noexcept nogil:
    begin_order(w, a, IDLE, NOBODY)


cdef bint out_of_attempts(Actor* a) noexcept nogil:
    a.attempts += a.walk_failed
    a.walk_failed = False
    return a.attempts >= MAX_ATTEMPTS


cdef bint walk_beside(World* w, Actor* a, Area area, int32_t max_tiles) noexcept nogil:
    cdef Tile tile
    return tile_beside(w, area, region_at(w, tile_of(a)), a.x, a.y, &tile) and start_walk(
        w, a, tile, max_tiles
    )


cdef Approach approach(World* w, Actor* a, Area area) noexcept nogil:
    """Bring a worker to a footprint; after three failed walks it becomes idle (section 6.2)."""
    if distance_to_area(a.x, a.y, area) <= WORK_REACH:
        stop_walk(w, a)
        a.attempts = a.walk_failed = 0
        return THERE
    if a.walking:
        return ON_THE_WAY
    if out_of_attempts(a):
        become_idle(w, a)
        return GAVE_UP
    if walk_beside(w, a, area, NO_LIMIT):
        a.slack = WORK_SLACK
    else:
        a.walk_failed = True
        wake_at(w, a, w.tick + RETRY_TICKS)
    return ON_THE_WAY


cdef bint chase(
    World* w, Actor* a, const Actor* target, int32_t reach, int32_t max_tiles
) noexcept nogil:
    """Keep walking towards an actor. Returns False if no path leads within reach of it."""
    cdef Tile here = tile_of(a), there = tile_of(target), tile
    cdef int32_t drift
    if a.walking and not a.marching:
        drift = tiles_apart(a.destination, there) if is_unit(target) else 0
        if drift * DRIFT_SHARE <= tiles_apart(here, there):
            return True
    if not is_unit(target) and walk_beside(w, a, footprint_of(w, target), max_tiles):
        return True
    # Even if the target cannot be reached, an archer may find a tile to shoot from, as on a shore.
    if not tile_near(w, a, there, reach // TILE, &tile):
        return False
    return (same_tile(tile, there) or not same_tile(tile, here)) and start_walk(
        w, a, tile, max_tiles
    )


cdef void follow_leader(World* w, Actor* a) noexcept nogil:
    cdef const Actor* leader = actor_with_id(w, a.target)
    if not leader:
        become_idle(w, a)
        return
    if gap_between(w, a, leader) <= FOLLOW_GAP or not chase(w, a, leader, 0, NO_LIMIT):
        stop_walk(w, a)
    wake_at(w, a, w.tick + FOLLOW_TICKS)
