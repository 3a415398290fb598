from libc.stdint cimport int32_t

from core_ext.tinyhold.space cimport Area
from core_ext.tinyhold.state cimport Actor, Order, World


cdef enum:
    MAX_ATTEMPTS = 3
    RETRY_TICKS = 4

cdef enum Approach:
    THERE, ON_THE_WAY, GAVE_UP


cdef void begin_order(World* w, Actor* a, Order order, int32_t target) noexcept nogil
cdef void become_idle(World* w, Actor* a) noexcept nogil
cdef bint out_of_attempts(Actor* a) noexcept nogil
cdef Approach approach(World* w, Actor* a, Area area) noexcept nogil
cdef bint chase(
    World* w, Actor* a, const Actor* target, int32_t reach, int32_t max_tiles
) noexcept nogil
cdef void follow_leader(World* w, Actor* a) noexcept nogil
