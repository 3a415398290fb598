from libc.stdint cimport int32_t

from core_ext.tinyhold.state cimport Actor, World


cdef bint can_enqueue(const World* w, const Actor* building, int32_t unit_type) noexcept nogil
cdef void enqueue(World* w, Actor* building, int32_t unit_type) noexcept nogil
cdef void cancel(World* w, Actor* building, int32_t index) noexcept nogil
cdef void produce(World* w, Actor* building) noexcept nogil
