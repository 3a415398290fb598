from libc.stdint cimport int32_t

from core_ext.tuxanci.rules cimport EXPLOSION, MINE, Box
from core_ext.tuxanci.state cimport ItemList, World


cdef int32_t new_id(World* w) noexcept nogil
cdef bint is_free(const World* w, Box box) noexcept nogil
cdef bint find_spot(World* w, Box* box) noexcept nogil
cdef bint add_item(World* w, int32_t kind, int32_t x, int32_t y, int32_t author) noexcept nogil
cdef void add_pickup(World* w) noexcept nogil
cdef void remove_item(ItemList* item_list, int32_t index) noexcept nogil
cdef void explode(World* w, Box source, int32_t author) noexcept nogil
cdef void set_off(World* w, int32_t mine) noexcept nogil
cdef void age_explosions(World* w) noexcept nogil


cdef inline ItemList* item_list_for(World* w, int32_t kind) noexcept nogil:
    return &w.hazards if MINE <= kind <= EXPLOSION else &w.pickups
