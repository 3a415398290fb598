cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.playbook.fighters cimport Fighter
from tinyhold_bots.playbook.footwork cimport Footwork
from tinyhold_bots.playbook.micro cimport Micro


cdef int TILE, TURN_TICKS
cdef double FIGHT_GAP, DANGER_GAP, CHOICE_GAP, MELEE_REACH, TOWER_REACH


@cython.final
cdef class Volley:
    cdef th.View view
    cdef Micro micro
    cdef Footwork footwork
    cdef list foes
    cdef double mean_gap, back, ahead
    cdef int shot_at

    @cython.locals(fighter=Fighter, foe=Fighter, tier=int, shooters=int, wait=double)
    cpdef bint command(self, list fighters) except -1

    @cython.locals(foe=Fighter, nearest=Fighter, least=double, is_near=bint)
    cdef bint faces_archers(self, Fighter fighter) except -1

    @cython.locals(foe=Fighter, best=Fighter, greatest=double, merit=double, shoots=bint)
    @cython.locals(away_x=double, away_y=double, danger=double, push=double, depth=double)
    @cython.locals(gap=double, limit=double)
    cdef void act(self, Fighter fighter)

    @cython.locals(foe=Fighter, gap=double, spare_ticks=int, wounds=double, is_lull=bint)
    cdef void feel_urges(self, Fighter fighter, double danger, double merit)

    cdef void urge(self, double amount, double back, double ahead) noexcept


@cython.locals(blows=int, merit=double)
cdef double merit_of(Fighter foe, Fighter fighter, double gap)

cdef bint is_archer(Fighter fighter) noexcept


@cython.locals(apart=double)
cdef double gap_of(Fighter fighter, Fighter foe) except? -1


@cython.locals(walk=double)
cdef double ticks_to_shot(Fighter fighter, double gap) noexcept

cdef double reloading(Fighter fighter) noexcept
cdef double leaving(Fighter foe, Fighter fighter) noexcept
