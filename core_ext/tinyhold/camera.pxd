from libc.stdint cimport int32_t, uint16_t

from core_ext.reel cimport Reel
from core_ext.tinyhold.engine cimport Engine
from core_ext.tinyhold.state cimport Actor, World


# What one place in World.actors held at the last frame.
cdef struct Seen:
    int32_t uid, thing, ready_at, target
    int32_t x, y, size  # kept after the actor has died, to draw the blow that killed it


cdef class Camera:
    cdef Engine engine
    cdef Seen* seen
    cdef uint16_t* amounts
    cdef int32_t* gauges
    cdef size_t gauge_count, gauge_capacity
    cdef readonly Reel reel

    cdef int film(self, const World* w) except -1 nogil
    cdef int film_deposits(self, const World* w) except -1 nogil
    cdef int film_deposit(self, const World* w, int32_t deposit) except -1 nogil
    cdef int film_birth_and_death(self, const World* w, const Actor* a, Seen* seen) except -1 nogil
    cdef int film_actor(self, const World* w, const Actor* a, const Seen* seen) except -1 nogil
    cdef const Seen* victim_of(self, const World* w, const Actor* a, int32_t reach) noexcept nogil
    cdef int film_blow(self, const World* w, const Actor* a) except -1 nogil
    cdef int note(self, int32_t value) except -1 nogil
    cdef int read_gauges(self, const World* w) except -1 nogil
