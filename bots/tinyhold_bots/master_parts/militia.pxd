cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.master_parts.cover cimport Cover
from tinyhold_bots.playbook.fighters cimport Fighter, Fighters
from tinyhold_bots.playbook.footwork cimport Footwork
from tinyhold_bots.playbook.force cimport Force
from tinyhold_bots.playbook.profiles cimport Profile


cdef int TILE, SPARE_PAWNS, EVERYWHERE, CRIPPLED_ODDS
cdef double BASE_TILES, SOLDIER_TILES, PAWN_TILES, VICTIM_TILES, BESIDE_TILES, COVER_TILES
cdef double SUPPORT_TILES, CALL_TILES, FRIGHT_TILES
cdef double SOLDIER_ODDS, PAWN_ODDS, SITE_ODDS, BUILDER_ODDS, FLIGHT_ODDS


@cython.final
cdef class Militia:
    cdef th.View view
    cdef Fighters fighters
    cdef Cover cover
    cdef Footwork footwork
    cdef Force ours, theirs
    cdef readonly list levy, workers, intruders

    @cython.locals(entity=th.Entity, first=th.Entity, pawn=Fighter, worker=Profile)
    cpdef muster(self, list pawns)

    cdef bint is_enemy_crippled(self, int pawns) except -1
    cdef void send_posse(self, list pawns)

    @cython.locals(pawn=Fighter, rank=double)
    cdef list rank_for_levy(self, list pawns, double tiles)

    @cython.locals(entity=th.Entity, pawn=Fighter, worker=Profile, enough=double)
    cdef void call_up(self, list candidates)

    @cython.locals(entity=th.Entity, castle=th.Entity)
    cdef void find_intruders(self)

    @cython.locals(tower=th.Entity)
    cdef bint intrudes(self, th.Entity entity, th.Entity castle) except -1

    @cython.locals(pawn=Fighter, site=th.Entity)
    cdef void clear_sites(self, list pawns)

    @cython.locals(enemy=th.Entity, dx=double, dy=double, away_x=double, away_y=double)
    cdef bint runs(self, Fighter pawn) except -1

    @cython.locals(pawn=Fighter, entity=th.Entity)
    cpdef advance(self)
