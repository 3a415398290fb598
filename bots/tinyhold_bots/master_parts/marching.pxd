cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.master_parts.cover cimport Cover
from tinyhold_bots.master_parts.formation cimport Formation
from tinyhold_bots.playbook.fighters cimport Fighter, Fighters
from tinyhold_bots.playbook.footwork cimport Footwork
from tinyhold_bots.playbook.force cimport Group


cdef int TILE, STAGE_TILES, ROUND_STAGE_TILES, STAGE_TICKS, ASSAULT_TILES, DETOUR_TILES, CHASE_TICKS
cdef int FAR_TILES
cdef double EXPOSED_MARGIN


@cython.final
cdef class Marching:
    cdef th.View view
    cdef Fighters fighters
    cdef Footwork footwork
    cdef Formation formation
    cdef Cover cover

    @cython.locals(target=th.Entity, wall=th.Entity, fighter=Fighter)
    cpdef march(self, Group group, goal)

    @cython.locals(first=Fighter)
    cdef bint is_wary(self, Group group) except -1

    cdef bint goes_round(self, Group group, tuple tile, th.Entity target) except -1
    cdef bint can_reach(self, Group group, th.Entity target) except -1
    cdef bint is_exposed(self, th.Entity target, Group group) except -1
    cdef bint is_at(self, Group group, th.Entity building) except -1
    cdef bint is_under_way(self, Group group, tuple tile) except -1

    @cython.locals(fighter=Fighter)
    cdef void assault(self, Group group, th.Entity building)

    cdef void hold(self, Group group, tuple tile)
    cdef void send(self, Group group, tuple tile, int slack)

    @cython.locals(fighter=Fighter, x=int, y=int, is_settled=bint)
    cdef void walk(self, Group group, tuple tile, int slack)

    @cython.locals(fighter=Fighter, quarry=th.Entity, entity=th.Entity, unit=th.Entity)
    cpdef hunt(self, list soldiers)

    cdef void chase(self, Fighter fighter, th.Entity quarry)
