from libc.stdint cimport int32_t

from core_ext.tinyhold.state cimport Actor, World


cdef enum:
    MAX_ACTOR_BYTES = 640
    MAX_DEPOSIT_BYTES = 224


cdef char* put_actor(char* out, const World* w, const Actor* a) noexcept nogil
# The same without the numbers that a step carries: not JSON, but good for telling what has changed.
cdef char* put_lasting(char* out, const World* w, const Actor* a) noexcept nogil
cdef char* put_deposit(char* out, const World* w, int32_t deposit) noexcept nogil
