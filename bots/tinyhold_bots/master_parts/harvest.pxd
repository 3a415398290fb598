cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.master_parts.cover cimport Cover
from tinyhold_bots.playbook.fighters cimport Fighter, Fighters


cdef int TILE, SURVEY_TICKS, REBALANCE_TICKS, TREES_KEPT, HOME_TILES, LONGEST_TRIP_TILES
cdef double SURPLUS, MINE_EDGES_TILES, TREE_EDGES_TILES


@cython.final
cdef class Harvest:
    cdef th.View view
    cdef Cover cover
    cdef int mine_cycle, gold_load, tree_cycle, wood_load, survey_at
    cdef double ticks_per_tile, gold_rate, wood_rate
    cdef th.Entity mine
    cdef list trees
    cdef dict doors

    @cython.locals(pawn=Fighter, cutting=int, mining=int, on_wood=double, share=double)
    cpdef work(self, list pawns, double gold_needed, double wood_needed)

    cdef void carry(self, Fighter pawn, tuple door)
    cdef bint starts_trip(self, Fighter pawn) except -1
    cdef int redirect(self, Fighter pawn, list pawns, double surplus) except? -2

    @cython.locals(tree=th.Entity, other=Fighter, left=int)
    cdef bint cut(self, Fighter pawn, list pawns) except -1

    cdef bint send(self, Fighter pawn, th.Entity deposit) except -1

    @cython.locals(castle=th.Entity, mine=th.Entity, tiles=double, shortest=double)
    cdef void survey(self)

    cdef bint is_free(self, th.Entity mine, double tiles) except -1
    cdef bint plan_trip(self, th.Entity deposit, th.Entity castle) except -1
    cdef double trip_ticks(self, int cycle, double tiles) noexcept

    @cython.locals(tree=th.Entity, first=th.Entity, x=int, y=int, dx=int, dy=int)
    cdef list trees_for(self, th.Entity castle)

    @cython.locals(x=int, y=int)
    cdef bint is_at_edge(self, th.Entity tree) except -1
