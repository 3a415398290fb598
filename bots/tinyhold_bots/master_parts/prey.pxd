cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.master_parts.marching cimport Marching
from tinyhold_bots.playbook.force cimport Group


cdef int PREY_TRIES, SAME_PLACE_TILES
cdef double PREY_TILES


@cython.final
cdef class Prey:
    cdef th.View view
    cdef Marching marching

    cdef th.Entity choose(self, Group group)
    cdef th.Entity unguarded(self, Group group)
    cdef th.Entity exposed_to(self, Group group)

    @cython.locals(building=th.Entity)
    cdef list finished(self, tuple kinds)
