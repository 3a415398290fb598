from core_ext.tinyhold.state cimport Actor, World


cdef void stand_guard(World* w, Actor* a) noexcept nogil
cdef void pursue_order(World* w, Actor* a) noexcept nogil
cdef void fight_freely(World* w, Actor* a) noexcept nogil
