cimport orchestrator.tinyhold as th


cdef tuple FIGHTERS
cdef int TOWER_WORTH


cdef class Matchups:
    cdef th.View view
    cdef double kill_rate[3][3]

    cpdef dict counter_mix(self)
    cpdef double odds(self) except -1
