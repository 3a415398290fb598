from libc.stdint cimport int32_t

from core_ext.tuxanci.engine cimport Engine
from core_ext.tuxanci.state cimport Tux, World
from core_ext.tuxanci.view cimport View


cdef struct Orders:
    int32_t move, trigger, rejected


cdef class Lender:
    cdef View view
    cdef readonly object memory  # None, except in lockstep


cdef class Borrower:
    cdef Engine engine
    cdef int32_t slot
    cdef View view  # None until the first turn

    cdef int take_turn(self, bot) except -1


cdef size_t transfer_world(World* w, char* data, bint reading) noexcept
cdef void give_orders(Tux* tux, Orders given) noexcept


cdef inline Orders orders_of(const Tux* tux) noexcept:
    return Orders(tux.move, tux.trigger, tux.rejected)
