cimport cython

cimport orchestrator.tinyhold as th


cdef int RETRY_TICKS, INSPECT_TICKS, MINE_SERVED_TILES


cdef class Town:
    cdef th.View view
    cdef readonly int max_pop
    cdef int extra_workers, least_gold, at_hand
    cdef int housing, done_with, search_at, inspect_at, expand_at, builder_turn
    cdef dict trains
    cdef tuple plan
    cdef list steps, castles
    cdef th.Entity free_mine
    cdef public object front

    cpdef bint construct(self, what, near, int builders=*) except -1

    @cython.locals(pawn=th.Entity)
    cpdef list crew(self, place, int size)

    @cython.locals(building=th.Entity)
    cpdef bint keep_up(self, int headroom) except -1

    @cython.locals(site=th.Entity, pawn=th.Entity)
    cpdef resume_sites(self)

    @cython.locals(wanted=int)
    cpdef bint build_up(self, tuple plan, int builders=*) except -1

    @cython.locals(mine=th.Entity)
    cpdef bint expand(self, int reserve) except -1
    cdef bint is_still_saving(self, int reserve) except -1

    @cython.locals(castle=th.Entity)
    cpdef train_workers(self, int wanted)

    @cython.locals(building=th.Entity, units=tuple)
    cpdef train_army(self, dict mix)

    @cython.locals(share=int)
    cpdef str most_wanted(self, tuple units, dict mix)
