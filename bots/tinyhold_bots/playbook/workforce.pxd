cimport cython

cimport orchestrator.tinyhold as th


cdef int REBALANCE_TICKS, SURPLUS_PER_PERCENT, MOST_ON_WOOD


cdef class Workforce:
    cdef th.View view
    cdef int rebalance_at, leaning

    @cython.locals(pawn=th.Entity)
    cpdef gather(self, int wood_percent)

    @cython.locals(castle=th.Entity)
    cpdef employ(self, th.Entity pawn, bint on_wood)
    cpdef th.Entity handiest_mine(self, list castles, th.Entity pawn)

    @cython.locals(building=th.Entity, pawn=th.Entity)
    cpdef repair(self)
