cimport cython

cimport orchestrator.tinyhold as th


cdef int SAME_PLACE_TILES


cdef class Squad:
    cdef th.View view
    cdef public list units
    cdef public tuple goal
    cdef bint fighting

    @cython.locals(unit=th.Entity)
    cpdef drop_the_dead(self)
    cpdef absorb(self, Squad other)

    @cython.locals(unit=th.Entity)
    cpdef head_for(self, place, bint fighting=*)
