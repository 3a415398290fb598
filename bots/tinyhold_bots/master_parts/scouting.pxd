cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.playbook.fighters cimport Fighter, Fighters
from tinyhold_bots.playbook.force cimport Group, groups_of


cdef int TILE, ROUTE_TICKS, FIELD_TILES, TOWER_ROOM_TILES, SHELTER_TILES, POST_TILES
cdef double THREAT_TILES, LATE_TILES, POST_SHARE


@cython.final
cdef class Scouting:
    cdef th.View view
    cdef Fighters fighters
    cdef readonly tuple enemy_home, post, outpost, meeting
    cdef readonly double span
    cdef list soldiers
    cdef Group rival
    cdef readonly int rival_tiles
    cdef int route_at
    cdef readonly th.Entity threat

    @cython.locals(fighter=Fighter, tower=th.Entity)
    cpdef update(self, th.Entity attacker)

    @cython.locals(castle=th.Entity, entity=th.Entity, threat=th.Entity)
    @cython.locals(limit=double, least=double, tiles=double)
    cdef th.Entity find_threat(self)

    @cython.locals(foe=Fighter, nearest=th.Entity, least=double)
    cdef th.Entity foe_near(self, Group group, double tiles)

    cdef bint is_rival_within(self, double tiles) except -1

    @cython.locals(quarters=int, step=int)
    cdef void follow_rival(self, th.Entity attacker)

    cdef void take_post(self, list way)
    cdef tuple home_near(self, place)
    cdef double to_enemy_castle(self, th.Entity entity)

    @cython.locals(x=int, y=int)
    cdef tuple shelter_from(self, th.Entity threat)
