cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.master_parts.cover cimport Cover
from tinyhold_bots.playbook.fighters cimport Fighter
from tinyhold_bots.playbook.force cimport Group


cdef int TILE, MOST_STEPS, SIDE
cdef int[4] NEIGHBOUR_X, NEIGHBOUR_Y
cdef double FAR, WALK_COST, BLOCKED_COST, NEAR_SLACK


@cython.final
cdef class Ground:
    cdef th.View view
    cdef Cover cover
    cdef list foes
    cdef bint is_seen[841]  # SIDE * SIDE

    @cython.locals(foe=Fighter, nearest=Fighter, least=double, squared=double)
    cdef Fighter nearest_foe(self, double x, double y)

    cdef double to_foes(self, double x, double y) except -1

    @cython.locals(first=Fighter, start_x=int, start_y=int, from_x=int, from_y=int, x=int, y=int)
    @cython.locals(i=int, k=int, steps=int, dx=int, dy=int, found=list, frontier=list)
    @cython.locals(limit=double, apart=double, walk=double, cost=double, previous=list, tile=tuple)
    cdef list stations(self, Group group, double distance, double reach)

    @cython.locals(x=double, y=double, apart=double, dx=double, dy=double, steps=int, i=int)
    cdef bint is_blocked(self, int tile_x, int tile_y, double reach) except -1
