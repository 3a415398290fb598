from libc.stdint cimport int32_t, uint32_t

from core_ext.tuxanci.state cimport Item, Shot, Tux, World


cdef tuple tux_fields(const Tux* tux)
cdef tuple item_fields(const World* w, const Item* item)
cdef uint32_t near_others(const World* w, const Tux* tux) noexcept nogil

cdef void tell_tux(World* w, Tux* tux) noexcept nogil
cdef void tell_action(World* w, const Tux* tux, int32_t action) noexcept nogil
cdef void tell_tux_moved(World* w, const Tux* tux) noexcept nogil
cdef void tell_death(World* w, const Tux* tux) noexcept nogil
cdef void tell_shot(World* w, const Shot* shot, uint32_t audience) noexcept nogil
cdef void tell_shot_moved(World* w, const Shot* shot) noexcept nogil
cdef void tell_item(World* w, const Item* item) noexcept nogil
cdef void tell_gone(World* w, int32_t gone_id) noexcept nogil
