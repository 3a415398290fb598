# What one seat leaves on its replay: logged values, shapes and marks. All of them become entries of
# `logs`, so they reach the store and the page in the same way.
#
# A *drawing* is all the shapes of one turn. It is stored only if it differs from the one before,
# as entries named DRAWING that share a tick. Each holds a JSON list of [kind, colour, x, y, ...],
# in the game's own units of length. An empty list wipes the drawing before it.
from libc.stdint cimport int32_t


cdef struct Spot:
    int32_t x, y


cdef class Pen:
    cdef list logs  # of (slot, tick, name, value)
    cdef int32_t slot, tick
    cdef list shapes  # of this turn
    cdef Py_ssize_t stored  # how many of `shapes` are in `logs`
    cdef list shown  # the latest drawing in `logs`
    cdef int32_t value_count, shape_count, mark_count  # in the game so far
    cdef bint has_dropped  # a shape that was over the limit for a turn

    cdef Spot spot(self, place) except *
    cdef int32_t length(self, double length) except? -1
    cdef bint has_room(self) except -1
    cdef int note(self, str name, value) except -1
    cdef int log_at(self, int32_t tick, dict values) except -1
    cpdef int start_turn(self, int32_t tick) except -1
    cpdef list flush(self)
