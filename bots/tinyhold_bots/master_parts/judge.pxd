cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.playbook.fighters cimport Fighters
from tinyhold_bots.playbook.force cimport Force, Group


@cython.final
cdef class Judge:
    cdef th.View view
    cdef Fighters fighters
    cdef Force ours, theirs
    cdef list trials
    cdef bint tries_fights
    cdef int spent_until

    cdef double count(self, double x, double y, double tiles) except -1
    cdef double count_armies(self, list enemy_soldiers) except -1
    cdef double odds(self, Group group, th.Entity foe, bint attacks, double needed) except -1
