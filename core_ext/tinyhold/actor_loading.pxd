from libc.stdint cimport int32_t

from core_ext.grid.bitgrid cimport Tile
from core_ext.tinyhold.state cimport Actor, World


cdef int32_t clamped(double number, int32_t low, int32_t high) noexcept nogil
cdef Tile clamped_tile(const World* w, snap) except *
cdef int load_unit(World* w, Actor* a, snap, int32_t target) except -1
cdef int load_building(World* w, Actor* a, snap) except -1
