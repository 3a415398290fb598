"""Where a tux's shot would go, and what would hit the tux. Both use only what its player knows."""
from libc.stdlib cimport abs

from core_ext.tuxanci.field cimport NO_BLOCK, first_block
from core_ext.tuxanci.rules cimport (
    DOWN,
    DUAL,
    DUAL_SPREAD,
    GHOST,
    HALF_TUX,
    LEFT,
    MINES,
    RIGHT,
    STAY,
    SUBSTEPS,
    UP,
    Box,
    along_x,
    along_y,
    overlap,
    shifted,
    shot_box,
    swept,
    tux_box,
)
from core_ext.tuxanci.simulation cimport ignores_blocks, take_step
from core_ext.tuxanci.state cimport Shot, Status, step_of


cdef int32_t line_of_fire(const World* w, int32_t slot, int32_t x, int32_t y) noexcept nogil:
    cdef const Status* me = &w.tuxes[slot].now
    cdef int32_t dx = x - me.box.x - HALF_TUX, dy = y - me.box.y - HALF_TUX
    cdef bint across = abs(dx) > abs(dy)
    cdef int32_t direction = (RIGHT if dx > 0 else LEFT) if across else (DOWN if dy > 0 else UP)
    if me.gun == MINES:
        return STAY
    cdef Box target = tux_box(x - HALF_TUX, y - HALF_TUX), way
    cdef Box muzzle = shot_box(me.gun, direction, me.box.x + HALF_TUX, me.box.y + HALF_TUX)
    cdef int32_t aside = 0, thickness = muzzle.height if across else muzzle.width
    if me.gun == DUAL:  # the barrel on the target's side
        aside = DUAL_SPREAD if (dy if across else dx) > 2 else -DUAL_SPREAD
    muzzle.width = muzzle.height = thickness
    if across:
        way = swept(shifted(muzzle, 0, aside), dx - HALF_TUX if dx > 0 else dx, 0)
    else:
        way = swept(shifted(muzzle, aside, 0), 0, dy - HALF_TUX if dy > 0 else dy)
    if overlap(way, target) and (me.bonus == GHOST or first_block(w.ground, way) == NO_BLOCK):
        return direction
    return STAY


cdef struct Walk:
    int32_t direction, moves
    bint is_planned
    Box places[HORIZON]  # where the tux will be in each of the coming ticks


cdef inline const Box* places_on(const World* w, const Status* me, Walk* walk) noexcept nogil:
    cdef Box box = me.box
    cdef int32_t tick
    cdef bint walking = walk.direction != STAY
    if not walk.is_planned:
        walk.is_planned = True
        for tick in range(HORIZON):
            if walking and tick < walk.moves and (tick or me.facing == walk.direction):
                walking = take_step(w, me, walk.direction, &box)
            walk.places[tick] = box
    return walk.places


cdef int32_t safe_ticks(
    const World* w, int32_t slot, int32_t direction, int32_t moves
) noexcept nogil:
    cdef const Status* me = &w.tuxes[slot].now
    cdef int32_t safe = HORIZON, index, tick, stride = min(moves, <int32_t>HORIZON) * step_of(me)
    cdef Box reach = swept(me.box, along_x(direction) * stride, along_y(direction) * stride)
    cdef const Shot* shot
    cdef Walk walk
    walk.direction, walk.moves, walk.is_planned = direction, moves, False
    for index in range(0 if me.bonus == GHOST else w.hazards.count):
        if overlap(w.hazards.items[index].box, reach):
            for tick in range(safe):
                if overlap(w.hazards.items[index].box, places_on(w, me, &walk)[tick]):
                    safe = tick
                    break
    for index in range(w.shot_count):
        shot = &w.shots[index]
        if (shot.author == slot and not shot.hits_author) or shot.unseen >> slot & 1:
            continue
        if overlap(swept(shot.box, shot.dx * SUBSTEPS * safe, shot.dy * SUBSTEPS * safe), reach):
            safe = ticks_until_hit(w, shot, places_on(w, me, &walk), safe)
    return safe


cdef int32_t ticks_until_hit(
    const World* w, const Shot* shot, const Box* places, int32_t limit
) noexcept nogil:
    cdef int32_t tick, substep, flown
    cdef Box box
    for tick in range(limit):
        box = shifted(shot.box, shot.dx * SUBSTEPS * tick, shot.dy * SUBSTEPS * tick)
        if not overlap(swept(box, shot.dx * SUBSTEPS, shot.dy * SUBSTEPS), places[tick]):
            continue
        for substep in range(SUBSTEPS):
            if overlap(shifted(box, shot.dx * substep, shot.dy * substep), places[tick]):
                # A slanting flight's bounding box is too wide to test for walls, so assume a hit.
                flown = max(SUBSTEPS * tick + substep - 1, 0)
                if (shot.dx and shot.dy) or ignores_blocks(w, shot):
                    return tick
                box = swept(shot.box, shot.dx * flown, shot.dy * flown)
                return tick if first_block(w.ground, box) == NO_BLOCK else limit
    return limit
