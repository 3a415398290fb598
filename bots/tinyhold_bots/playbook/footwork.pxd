cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.playbook.fighters cimport Fighter


cdef int TILE, MOST_TURN
cdef int[16] STEP_X, STEP_Y
cdef double[16] STEP_SCALE


@cython.final
cdef class Footwork:
    cdef th.View view

    cdef bint is_pending(self, Fighter fighter) noexcept
    cdef void attack(self, Fighter fighter, th.Entity target)
    cdef void stand(self, Fighter fighter)
    cdef void hold(self, Fighter fighter)
    cdef void walk(self, Fighter fighter, int x, int y)

    @cython.locals(i=int, best=int, attempt=int, side=int, x=int, y=int, dx=int, dy=int)
    @cython.locals(along=double, greatest=double)
    cdef bint step(self, Fighter fighter, double towards_x, double towards_y) except -1

    @cython.locals(i=int, steps=int, x=int, y=int, dx=double, dy=double)
    cdef bint has_way(self, Fighter fighter, Fighter other, double apart, double length) except -1

    cdef bint is_open(self, int x, int y) except -1
    cdef void note(self, Fighter fighter, th.Entity target, int x, int y) noexcept
