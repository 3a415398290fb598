from core_ext.tinyhold.entity cimport Entity
from core_ext.tinyhold.path_queries cimport PathQueries


cdef class FightQueries(PathQueries):
    cpdef double gap(self, Entity first, Entity second) except? -1000
    cpdef bint in_range(self, Entity attacker, Entity target) except -1
    cpdef double damage(self, attacker, victim) except -1
    cpdef list attackers(self, Entity target)
