from libc.stdint cimport int32_t

from core_ext.tinyhold.state cimport SHUNNED, Actor, World, allied, stats_of


cdef Actor* pick_target(const World* w, const Actor* a, int32_t sight) noexcept nogil


cdef inline bint worth_targeting(const World* w, const Actor* a, const Actor* other) noexcept nogil:
    return not other.hidden and (not allied(a, other) or other.hp < stats_of(w, other).max_hp)


cdef inline void shun(Actor* a, const Actor* other) noexcept nogil:
    cdef int32_t i
    for i in range(SHUNNED - 1, 0, -1):
        a.shunned[i] = a.shunned[i - 1]
    a.shunned[0] = other.uid
