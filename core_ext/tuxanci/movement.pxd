from libc.stdint cimport int32_t

from core_ext.tuxanci.field cimport hits_solid
from core_ext.tuxanci.rules cimport GHOST, HALF_TUX, STEP, Box, along_x, along_y, shifted
from core_ext.tuxanci.state cimport Status, Tux, World, step_of


cdef void walk(World* w, Tux* tux, int32_t direction) noexcept nogil
cdef void touch_items(World* w, Tux* tux) noexcept nogil
cdef void use_teleport(World* w, Tux* tux) noexcept nogil
cdef int32_t other_teleport(World* w, int32_t block) noexcept nogil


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
