cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.master_parts.cover cimport Cover
from tinyhold_bots.playbook.fighters cimport Fighter


cdef int TILE, RETRY_TICKS, MINE_SERVED_TILES, GUARD_TILES, TOWER_TILES, HOME_TILES, SEARCH_TILES
cdef int POOR_MINE_GOLD, INSURED_TILES, DOOR_TILES
cdef double AWAY_FROM_ENEMY, BUSY_PENALTY


@cython.final
cdef class Builders:
    cdef th.View view
    cdef Cover cover
    cdef int full_crew, build_at, expand_at
    cdef tuple yard

    cdef bint build(self, str what, list pawns, int crew) except -1

    @cython.locals(x=int, y=int, dx=int, dy=int, ring=int)
    cdef tuple find_site(self, str what)

    cdef bint is_guarded(self, place) except -1

    @cython.locals(each=th.Entity)
    cdef list usable(self, list buildings)

    @cython.locals(pawn=Fighter, x=double, y=double, is_busy=bint)
    cdef bint send_crew(self, str what, tuple site, list pawns, int size) except -1

    @cython.locals(site=th.Entity, crew=int)
    cdef void inspect(self, list pawns, str urgent)

    cdef void turn_door(self, th.Entity building)

    @cython.locals(pawn=Fighter)
    cdef int crew_at(self, th.Entity building, list pawns) except -1

    @cython.locals(pawn=Fighter)
    cdef void repair(self, th.Entity castle, list pawns)

    @cython.locals(x=int, y=int, dx=int, dy=int, merit=double, greatest=double)
    cdef tuple choose_yard(self)

    cdef double room(self, tuple tile, th.Entity avoided, double enough)

    @cython.locals(mine=th.Entity, at_hand=int, elsewhere=int)
    cdef bint needs_castle(self) except -1

    @cython.locals(mine=th.Entity)
    cdef bint expand(self, list pawns) except -1

    cdef void insure(self, list pawns, th.Entity army)
