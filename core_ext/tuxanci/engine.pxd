from libc.stdint cimport int32_t, uint64_t

from core_ext.tuxanci.field cimport Field
from core_ext.tuxanci.state cimport Tux, World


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
