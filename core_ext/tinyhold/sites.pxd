from libc.stdint cimport int32_t

from core_ext.grid.bitgrid cimport Tile
from core_ext.tinyhold.space cimport Area
from core_ext.tinyhold.state cimport World


cdef enum:
    MAX_ORDERED_SITES = 16

# Footprints that a bot has ordered this turn, which the world does not hold yet.
cdef struct OrderedSites:
    int32_t count
    Area areas[MAX_ORDERED_SITES]


cdef bint passable_tile_near(World* w, Tile tile, Tile* found) noexcept nogil
cdef bint search_site(
    World* w,
    int32_t building_type,
    Tile near,
    int32_t max_tiles,
    int32_t facing,
    const OrderedSites* ordered,
    Tile* origin,
) noexcept nogil
