from core_ext.tuxanci.state cimport Tux, World


cdef void fire(World* w, Tux* tux) noexcept nogil
cdef void switch_gun(Tux* tux) noexcept nogil
cdef void reload(World* w, Tux* tux) noexcept nogil
cdef void continue_bursts(World* w, Tux* tux) noexcept nogil
