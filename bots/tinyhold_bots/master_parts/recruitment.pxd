cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.playbook.fighters cimport Fighters
from tinyhold_bots.playbook.force cimport Force
from tinyhold_bots.playbook.profiles cimport Profile


cdef int RUSH_PAWNS, RUSH_TILES, SAFE_SOLDIERS


@cython.final
cdef class Recruitment:
    cdef th.View view
    cdef dict recruits
    cdef tuple other_plans
    cdef double span
    cdef readonly str hall, main_hall, rush_hall
    cdef readonly Profile soldier
    cdef readonly bint is_rushed

    @cython.locals(pawn=th.Entity, marching=int)
    cdef void review(self)

    cdef bint is_coming(self, th.Entity pawn) except -1
    cdef list halls(self)


@cython.locals(ours=Force, theirs=Force, pawn=Profile)
cdef double odds_against_pawns(Profile unit, Fighters fighters)
