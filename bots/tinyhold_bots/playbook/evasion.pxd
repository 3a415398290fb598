cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.playbook.fighters cimport Fighter
from tinyhold_bots.playbook.footwork cimport Footwork


cdef int TILE, TURN_TICKS, STEP_TICKS
cdef double RANGED_MARGIN, MELEE_MARGIN, CHASE_MARGIN, TOWER_MARGIN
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

    @cython.locals(dx=double, dy=double, half=double, limit=double)
    cdef bint covers(self, Fighter tower, Fighter fighter, double x, double y) noexcept

    @cython.locals(foe=Fighter, dx=double, dy=double)
    cdef bint is_barred(self, Fighter fighter, Fighter other, double share) except -1
