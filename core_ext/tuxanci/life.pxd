from libc.stdint cimport int32_t

from core_ext.tuxanci.state cimport Tux, World


cdef Tux* claim_slot(World* w, int32_t slot) noexcept nogil
cdef void join(World* w, int32_t slot) noexcept nogil
cdef void leave(World* w, int32_t slot) noexcept nogil
cdef bint hit(World* w, Tux* tux, int32_t author) noexcept nogil
cdef void die(World* w, Tux* tux) noexcept nogil
cdef void respawn(World* w, Tux* tux) noexcept nogil
