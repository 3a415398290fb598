from libc.stdint cimport int32_t, uint64_t

from core_ext.grid.bitgrid cimport Tile
from core_ext.tinyhold.rules cimport Rules, Stats
from core_ext.tinyhold.space cimport Area, footprint_at
from core_ext.tinyhold.state cimport Terrain, World


cdef class Landscape:
    cdef Terrain terrain
    cdef uint64_t* ground_words
    cdef object memory  # keeps the shared memory alive, once `buildable_ground` has moved there
    cdef bytes tiles
    cdef readonly object layout

    cdef int read(self, layout, const Rules* rules) except -1
    cdef int fill_world(self, World* w) except -1


cdef int32_t facing_at(const Terrain* terrain, Tile tile) noexcept nogil
cdef int place_bases(World* w) except -1


cdef inline Area centred_on(const Stats* stats, Tile centre, int32_t facing) noexcept nogil:
    """A footprint of even size has no middle tile, so it extends further towards `facing`."""
    return footprint_at(
        stats,
        centre.x - (stats.width - (facing > 0)) // 2,
        centre.y - (stats.height - (facing > 0)) // 2,
    )
