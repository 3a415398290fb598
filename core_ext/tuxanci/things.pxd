from libc.stdint cimport int32_t

from core_ext.tuxanci cimport state
from core_ext.tuxanci.rules cimport Box


cdef class Thing:
    cdef readonly int32_t id, x, y, width, height  # x and y are its centre

    cdef void put(self, int32_t thing_id, Box box) noexcept


cdef class Tux(Thing):
    cdef state.Status known
    cdef int32_t told_count
    cdef readonly bint alive, visible
    cdef readonly int32_t facing, score, gun, bonus, bonus_ticks
    cdef readonly int32_t rounds  # in the gun that it holds

    cdef void learn(self, const state.Status* status, bint with_place) noexcept
    cpdef int32_t ammo(self, int32_t gun) except -1


cdef class Item(Thing):
    cdef readonly int32_t kind, author


cdef class Shot(Thing):
    cdef readonly int32_t dx, dy, gun, author
    cdef readonly bint hits_author
