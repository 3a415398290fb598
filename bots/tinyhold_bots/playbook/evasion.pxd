cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.playbook.fighters cimport Fighter
from tinyhold_bots.playbook.footwork cimport Footwork


cdef int TILE, TURN_TICKS, STEP_TICKS
cdef double RANGED_MARGIN, MELEE_MARGIN, CHASE_MARGIN, TOWER_MARGIN, TOWER_NOTICE
cdef double RANGED_BLOWS, MELEE_BLOWS


@cython.final
cdef class Evasion:
    cdef th.View view
    cdef Footwork footwork
    cdef list foes

    cdef int spare_ticks(self, Fighter fighter) noexcept

    @cython.locals(foe=Fighter, is_chased=bint, is_threatened=bint, is_shot_at=bint, must_go=bint)
    @cython.locals(away_x=double, away_y=double, incoming=double, dx=double, dy=double)
    @cython.locals(squared=double, reach=double, limit=double, is_after_it=bint)
    cdef bint steps_back(self, Fighter fighter) except -1

    @cython.locals(foe=Fighter, least=double, margin=double)
    cdef Fighter tower_ahead(self, Fighter fighter)

    @cython.locals(out_x=double, out_y=double, to_x=double, to_y=double, cover=double, side=int)
    cdef bint skirt(self, Fighter fighter, Fighter tower, bint has_target) except -1
