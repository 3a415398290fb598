# What the rest of the core may use of the files in systems/.
from libc.stdint cimport int32_t, uint32_t

from core_ext.tuxanci.field cimport hits_solid
from core_ext.tuxanci.rules cimport (
    EXPLOSION,
    GHOST,
    HALF_TUX,
    MINE,
    STEP,
    Box,
    along_x,
    along_y,
    shifted,
)
from core_ext.tuxanci.state cimport NOBODY, Item, ItemList, Shot, Status, Tux, World, step_of


# items.pxi
cdef void add_pickup(World* w) noexcept nogil
cdef void remove_item(ItemList* item_list, int32_t index) noexcept nogil


cdef inline ItemList* item_list_for(World* w, int32_t kind) noexcept nogil:
    return &w.hazards if MINE <= kind <= EXPLOSION else &w.pickups


# life.pxi
cdef Tux* claim_slot(World* w, int32_t slot) noexcept nogil
cdef void join(World* w, int32_t slot) noexcept nogil
cdef void leave(World* w, int32_t slot) noexcept nogil
cdef void die(World* w, Tux* tux) noexcept nogil


# movement.pxi
cdef inline bint take_step(
    const World* w, const Status* tux, int32_t direction, Box* box
) noexcept nogil:
    """Move the box by one of this tux's steps, if the edges and the blocks allow it."""
    cdef int32_t dx = along_x(direction), dy = along_y(direction)
    cdef int32_t ahead = HALF_TUX + (box.x if dx else box.y) + STEP * (dx + dy)
    if ahead <= 0 or ahead >= (w.ground.width if dx else w.ground.height):
        return False
    cdef Box moved = shifted(box[0], dx * step_of(tux), dy * step_of(tux))
    if tux.bonus != GHOST and hits_solid(w.ground, moved):
        return False
    box[0] = moved
    return True


# news.pxi
cdef tuple tux_fields(const Tux* tux)
cdef tuple item_fields(const World* w, const Item* item)
cdef uint32_t near_others(const World* w, const Tux* tux) noexcept nogil


# shots.pxi
cdef inline bint ignores_blocks(const World* w, const Shot* shot) noexcept nogil:
    return shot.author != NOBODY and w.tuxes[shot.author].now.bonus == GHOST


# tick.pxi
cdef void act(World* w, Tux* tux, int32_t action) noexcept nogil
cdef void run_tick(World* w) noexcept nogil
