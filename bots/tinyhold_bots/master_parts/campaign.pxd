cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.master_parts.formation cimport Formation
from tinyhold_bots.master_parts.judge cimport Judge
from tinyhold_bots.master_parts.marching cimport Marching
from tinyhold_bots.master_parts.prey cimport Prey
from tinyhold_bots.master_parts.scouting cimport Scouting
from tinyhold_bots.playbook.fighters cimport Fighter
from tinyhold_bots.playbook.force cimport Group, groups_of


@cython.final
cdef class Campaign:
    cdef th.View view
    cdef readonly Scouting scouting
    cdef Formation formation
    cdef Marching marching
    cdef Prey prey
    cdef Judge judge
    cdef int max_pop, grown_at, most_soldiers, patience
    cdef readonly bint is_attacking, is_assaulting, is_pressed, is_calm
    cdef readonly th.Entity racer
    cdef readonly double impatience
    cdef double attack_odds, retreat_odds

    @cython.locals(fighter=Fighter, group=Group, main=Group)
    cpdef plan(self, list soldiers)

    cdef void choose_ambition(self, Group main, double odds)
    cdef void review_patience(self)

    @cython.locals(fighter=Fighter)
    cdef bint set_stance(self, Group group) except -1

    @cython.locals(first=Fighter)
    cdef bint dares_attack(self, Group group, th.Entity foe) except -1

    @cython.locals(first=Fighter)
    cdef bint must_retreat(self, Group group, th.Entity foe, bint is_fighting) except -1

    cdef bint is_in_heart(self, th.Entity foe) except -1
    cdef void direct(self, Group group, Group main)
    cdef bint must_defend(self, Group group, th.Entity threat, Group main) except -1
    cdef bint must_meet(self, Group rival, Group main) except -1
