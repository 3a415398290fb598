from libc.stdint cimport int32_t

from core_ext.tinyhold.engine cimport Engine
from core_ext.tinyhold.state cimport Actor


# What bots read most is copied into fields once a turn; the rest is read when asked for.
cdef class Entity:
    cdef Engine engine
    cdef int32_t code  # of its type
    cdef int32_t order_code, gathering_code
    cdef readonly int32_t id, uid, owner
    cdef readonly int32_t x, y, hp, max_hp
    cdef readonly int32_t target_id, queued
    cdef readonly bint built, walking
    cdef readonly str type, order, gathering

    cdef const Actor* actor(self) except? NULL
    cdef void refresh(self, const Actor* a)


cdef Entity wrap_actor(Engine engine, const Actor* a)
cdef Entity wrap_deposit(Engine engine, int32_t deposit)
