from core_ext.tuxanci.rules cimport GHOST
from core_ext.tuxanci.state cimport NOBODY, Shot, World


cdef void fly_shots(World* w) noexcept nogil


cdef inline bint ignores_blocks(const World* w, const Shot* shot) noexcept nogil:
    return shot.author != NOBODY and w.tuxes[shot.author].now.bonus == GHOST
