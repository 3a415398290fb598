cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.playbook.fighters cimport Fighter, Fighters
from tinyhold_bots.playbook.footwork cimport Footwork
from tinyhold_bots.playbook.force cimport Group


cdef int TILE, STAGE_TILES, STAGE_TICKS, ASSAULT_TILES, DETOUR_TILES, CHASE_TICKS


@cython.final
cdef class Marching:
    cdef th.View view
    cdef Fighters fighters
    cdef Footwork footwork

    @cython.locals(target=th.Entity, wall=th.Entity, fighter=Fighter)
    cpdef march(self, Group group, goal)

    cdef bint is_at(self, Group group, th.Entity building) except -1
    cdef bint is_under_way(self, Group group, tuple tile) except -1

    @cython.locals(fighter=Fighter)
    cdef void assault(self, Group group, th.Entity building)

    @cython.locals(fighter=Fighter, x=int, y=int, is_settled=bint)
    cpdef send(self, Group group, tuple tile, int slack)

    @cython.locals(fighter=Fighter, quarry=th.Entity, entity=th.Entity, unit=th.Entity)
    cpdef hunt(self, list soldiers)

    cdef void chase(self, Fighter fighter, th.Entity quarry)
