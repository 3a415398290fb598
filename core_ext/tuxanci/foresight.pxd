from libc.stdint cimport int32_t

from core_ext.tuxanci.state cimport World


cdef enum:
    HORIZON = 8  # ticks


cdef int32_t line_of_fire(const World* w, int32_t slot, int32_t x, int32_t y) noexcept nogil
cdef int32_t safe_ticks(
    const World* w, int32_t slot, int32_t direction, int32_t moves
) noexcept nogil
