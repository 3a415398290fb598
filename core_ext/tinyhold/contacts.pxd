from core_ext.numeric cimport squared
from core_ext.tinyhold.rules cimport Rules
from core_ext.tinyhold.state cimport Actor, World


# Two units that overlap. If only one of them is restless it is `first`, and else the lower id is.
cdef struct Pair:
    Actor* first
    Actor* second

# It is given the pairs a few at a time, and must not move any unit.
ctypedef void (*PairHandler)(World* w, const Pair* pair, const Pair* end) noexcept nogil


cdef inline bint overlaps(const Rules* rules, const Actor* a, const Actor* b) noexcept nogil:
    return squared(a.x - b.x, a.y - b.y) < rules.overlap_below[a.type][b.type]
