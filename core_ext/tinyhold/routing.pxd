from libc.stdint cimport int32_t

from core_ext.grid.bitgrid cimport Tile
from core_ext.grid.regions cimport region_of
from core_ext.tinyhold.space cimport Area
from core_ext.tinyhold.state cimport Actor, Route, World


cdef enum:
    ANYWHERE = -1  # given instead of a region, it accepts any passable tile


cdef inline int32_t region_at(World* w, Tile tile) noexcept nogil:
    return region_of(w.regions, &w.passable, tile.x, tile.y)


cdef bint line_is_clear(const World* w, int32_t x, int32_t y, Tile end) noexcept nogil
cdef bint tile_beside(
    World* w, Area area, int32_t region, int32_t x, int32_t y, Tile* found
) noexcept nogil
cdef bint tile_near(
    World* w, const Actor* a, Tile goal, int32_t max_tiles, Tile* found
) noexcept nogil
cdef bint plan_route(
    World* w, const Actor* a, Tile destination, int32_t max_tiles, Route* route
) noexcept nogil
cdef bint join_route(const World* w, const Actor* a, Route* route) noexcept nogil
