from libc.stdint cimport int32_t, uint8_t, uint64_t

from core_ext.tuxanci.field cimport Field
from core_ext.tuxanci.rules cimport FIRE, SWITCH
from core_ext.tuxanci.state cimport NOBODY, Tux, World


cdef enum:
    MOVES = 5  # STAY and the directions, which are 2, 4, 6 and 8
    ORDERS = 15


cdef inline uint8_t packed_orders(const Tux* tux) noexcept:
    return tux.move // 2 + MOVES * ((tux.trigger == FIRE) + 2 * (tux.trigger == SWITCH))


cdef inline void unpack_orders(Tux* tux, uint8_t orders) noexcept:
    tux.move = orders % MOVES * 2
    tux.trigger = NOBODY if orders < MOVES else FIRE if orders < 2 * MOVES else SWITCH


cdef class Engine:
    cdef World* world
    cdef list news
    cdef bytearray journal  # a byte for each tick of a duel: both slots' orders
    cdef int32_t free_slot  # the slot that ignores a loaded record and takes new orders, or NOBODY
    cdef bint is_duel
    cdef readonly Field field
    cdef readonly uint64_t seed

    cdef Tux* tux_at(self, int32_t slot) except NULL
    cdef int run_one(self) except -1
    cpdef int advance(self, long long tick) except -1
