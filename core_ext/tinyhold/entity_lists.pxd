from libc.stdint cimport int32_t, uint32_t

from core_ext.tinyhold.engine cimport Engine
from core_ext.tinyhold.entity cimport Entity
from core_ext.tinyhold.state cimport Actor


cdef enum:
    EVEN_SLOTS = 0b0101
    ODD_SLOTS = 0b1010


cdef class EntityLists:
    cdef Engine engine
    cdef list actors  # an Entity, or None, for each place
    cdef dict deposits
    cdef readonly int32_t slot, team, width, height, delay
    cdef readonly int32_t tick, turn, gold, wood, pop, pop_cap

    cdef int refresh(self, bint is_turn) except -1
    cdef Entity wrap(self, const Actor* a)
    cdef list wrap_all(self, const Actor** actors, int32_t count)
    cdef list list_matching(self, uint32_t owners, uint32_t types)
    cdef int32_t count_matching(self, uint32_t owners, uint32_t types) noexcept
    cdef uint32_t enemy_slots(self) noexcept
    cpdef Entity entity(self, int32_t entity_id)
    cpdef list own(self, kind=*)
    cpdef list allies(self, kind=*)
    cpdef list enemies(self, kind=*)
    cpdef list idle_workers(self)
    cpdef list mines(self)
    cpdef int32_t count(self, kind=*) except -1
    cpdef int32_t count_enemies(self, kind=*) except -1
    cpdef int32_t in_training(self, kind=*) except -1


cdef uint32_t type_mask(kind) except? 0
