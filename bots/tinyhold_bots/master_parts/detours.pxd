cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.master_parts.cover cimport Cover
from tinyhold_bots.playbook.fighters cimport Fighter
from tinyhold_bots.playbook.footwork cimport Footwork


cdef int TILE, STAGE_TILES, FAR_TILES, YARD_TILES


@cython.final
cdef class Detours:
    cdef th.View view
    cdef Cover cover
    cdef Footwork footwork

    @cython.locals(pawn=Fighter)
    cdef list lead(self, list pawns)

    @cython.locals(site=th.Entity, tower=th.Entity, depth=double)
    cdef bint leads(self, Fighter pawn) except -1

    cdef bint leads_to_site(self, Fighter pawn, th.Entity site) except -1
    cdef bint leads_home(self, Fighter pawn) except -1
