cimport cython

cimport orchestrator.tinyhold as th


cdef class Tactics:
    cdef th.View view
    cdef dict reach, damage

    @cython.locals(
        soldier=th.Entity, enemy=th.Entity, best=th.Entity, damage=dict, left=int, blows=double
    )
    cpdef focus_fire(self, list soldiers)
