# Integer helpers that the whole core shares.
from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t, uint64_t


cdef extern from *:
    int lowest_bit "__builtin_ctzll" (uint64_t word) noexcept nogil
    int leading_zeros "__builtin_clzll" (uint64_t word) noexcept nogil
    int count_bits "__builtin_popcountll" (uint64_t word) noexcept nogil


cdef inline int32_t clamp(int32_t value, int32_t low, int32_t high) noexcept nogil:
    return low if value < low else high if value > high else value


cdef inline int64_t squared(int64_t dx, int64_t dy) noexcept nogil:
    return dx * dx + dy * dy


cdef inline int32_t length(int64_t dx, int64_t dy) noexcept nogil:
    # IEEE 754 defines how a square root is rounded, so every machine gets the same integer.
    return <int32_t>sqrt(<double>squared(dx, dy))
