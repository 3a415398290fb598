from libc.stdint cimport int32_t

from core_ext.tuxanci.state cimport Tux, World


cdef void act(World* w, Tux* tux, int32_t action) noexcept nogil
cdef void run_tick(World* w) noexcept nogil
