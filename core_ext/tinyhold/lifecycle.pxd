from libc.stdint cimport int32_t

from core_ext.grid.bitgrid cimport Tile
from core_ext.tinyhold.state cimport Actor, World


cdef int32_t free_place(const World* w) noexcept nogil
cdef Actor* add_unit(
    World* w, int32_t place, int32_t unit_type, int32_t owner, int32_t x, int32_t y
) noexcept nogil
cdef Actor* add_site(
    World* w, int32_t place, int32_t building_type, int32_t owner, Tile origin
) noexcept nogil
cdef void finish_building(World* w, Actor* building) noexcept nogil
cdef void set_hidden(World* w, Actor* a, bint hidden) noexcept nogil
cdef void remove_actor(World* w, Actor* a) noexcept nogil
cdef void remove_deposit(World* w, int32_t deposit) noexcept nogil
