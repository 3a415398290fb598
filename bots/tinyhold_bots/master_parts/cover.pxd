cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.playbook.fighters cimport Fighter, Fighters


cdef int TILE, GRID_TICKS, WAY_TILES, END_TILES
cdef double MARGIN


@cython.final
cdef class Cover:
    cdef th.View view
    cdef Fighters fighters
    cdef double reach, half_width, half_height
    cdef list towers
    cdef object grid
    cdef bytes open_tiles
    cdef int grid_at

    @cython.locals(foe=Fighter)
    cdef bint update(self) except -1

    @cython.locals(tower=th.Entity, deepest=double, dx=double, dy=double)
    cdef double depth(self, double x, double y) except? -1

    cdef bint has(self, tuple tile) except -1

    @cython.locals(x=double, y=double, dx=double, dy=double, steps=int, i=int, deepest=double)
    cdef bint crosses(self, th.Entity start, tuple tile) except -1

    cdef tuple safe_door(self, th.Entity start, th.Entity castle)
    cdef tuple back_door(self, th.Entity castle)

    cdef list way_round(self, tuple start, tuple goal)

    @cython.locals(tower=th.Entity, tiles=int, middle_x=int, middle_y=int, x=int, y=int)
    cdef void make_grid(self)

    @cython.locals(x=int, y=int, other_x=int, other_y=int, squared=int, least=int, best=tuple)
    cdef tuple open_tile_near(self, tuple tile)
