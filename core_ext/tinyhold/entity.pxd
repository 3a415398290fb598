from libc.stdint cimport int32_t

from core_ext.tinyhold.engine cimport Engine
from core_ext.tinyhold.space cimport Area
from core_ext.tinyhold.state cimport Actor, World


# How a unit was last seen in a turn of the bot. Its aim is estimated from the change since.
cdef struct Sighting:
    int32_t tick, x, y, cooldown, aim_left
    bint walking


# What bots read most is copied into fields once a turn; the rest is read when asked for.
cdef class Entity:
    cdef Engine engine
    cdef int32_t code  # its type, as a number
    cdef int32_t order_code, gathering_code
    cdef int32_t id, hp, target_id
    cdef readonly int32_t uid, owner, x, y, max_hp, queued, cooldown, aim_left
    cdef readonly bint built, walking, hidden
    cdef Sighting seen
    cdef bint is_stale  # no bot held it at the last turn, so its fields were not copied
    # Python reads these through slots.pxd, for speed. It sees the first three as `id`, `hp` and
    # `target_id`.
    cdef object id_object, hp_object, target_id_object
    cdef str type, order, gathering

    cdef const Actor* actor(self) except? NULL
    cdef Area footprint(self) noexcept


cdef Entity wrap_actor(Engine engine, const Actor* a)
cdef Entity wrap_deposit(Engine engine, int32_t deposit)
cdef int refresh_entity(Entity e, const World* w, const Actor* a, bint is_turn) except -1
cdef int refresh_actors(list entities, const World* w, bint is_turn) except -1
