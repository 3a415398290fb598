# SplitMix64: one word of state, and the same stream on every machine.
from libc.stdint cimport int32_t, uint64_t


cdef inline uint64_t scramble(uint64_t value) noexcept nogil:
    value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9ULL
    value = (value ^ (value >> 27)) * 0x94D049BB133111EBULL
    return value ^ (value >> 31)


cdef inline uint64_t next_random(uint64_t* state) noexcept nogil:
    state[0] += 0x9E3779B97F4A7C15ULL
    return scramble(state[0])


cdef inline int32_t random_between(uint64_t* state, int32_t low, int32_t high) noexcept nogil:
    """A random integer from `low` to `high`, both included."""
    return low + <int32_t>(((next_random(state) >> 32) * <uint64_t>(high - low + 1)) >> 32)
