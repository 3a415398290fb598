cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.playbook.evasion cimport Evasion
from tinyhold_bots.playbook.fighters cimport Fighter, Fighters
from tinyhold_bots.playbook.footwork cimport Footwork


cdef int TILE, TURN_TICKS, WAIT_TICKS, SOON_TICKS, AIM_SPARE_TICKS, ABOUT_TO_STRIKE_TICKS
cdef int[5] CHOICE_TIERS
cdef double NOTICE, LINE, RUNNER_PENALTY, RUNNING_SHARE, FAR
cdef double PRICE_WEIGHT, MELEE_WEIGHT, KILL_BONUS, FOCUS_BONUS, ABOUT_TO_STRIKE_BONUS, SAME_BONUS


@cython.final
cdef class Micro:
    cdef th.View view
    cdef readonly Fighters fighters
    cdef Footwork footwork
    cdef Evasion evasion
    cdef double notice
    cdef int top_speed, waiting_since
    cdef list foes
    cdef bint has_towers, has_builders

    @cython.locals(unit=th.Entity, fighter=Fighter)
    cpdef list fight(self, units, retreat_to=*)

    @cython.locals(fighter=Fighter, may_close=bint, tier=int)
    cpdef bint command(self, list fighters) except -1

    cdef void stop_waiting(self) noexcept

    @cython.locals(enemy=Fighter, least=double, x=double, y=double, distance=double, ticks=int)
    cdef bint is_near_enemy(self, Fighter fighter) except -1

    @cython.locals(fighter=Fighter, foe=Fighter)
    @cython.locals(left=double, right=double, top=double, bottom=double)
    cdef void find_foes(self, list near)

    @cython.locals(foe=Fighter, target=Fighter, least=double, dx=double, dy=double)
    @cython.locals(squared=double, reach=double, is_leaving=bint)
    cdef void survey(self, Fighter fighter)

    @cython.locals(foe=Fighter, best=Fighter, merit=double, greatest=double)
    cdef void strike(self, Fighter fighter)

    @cython.locals(blows=int, damage=double, merit=double)
    cdef double merit_of(self, Fighter foe, Fighter fighter)

    @cython.locals(dx=double, dy=double, apart=double, beyond=double, away=double)
    cdef bint manoeuvre(self, Fighter fighter, bint may_close) except -1

    cdef bint waits(self, Fighter fighter, Fighter foe, double beyond, bint may_close) except -1
