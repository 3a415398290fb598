from libc.stdint cimport int32_t

from core_ext.grid.bitgrid cimport Tile
from core_ext.tinyhold.state cimport Actor, World


cdef enum Problem:
    NO_PROBLEM, BAD_TERRAIN, UNIT_IN_THE_WAY, BUILDING_TOO_NEAR, MINE_TOO_NEAR, OFF_THE_MAP


cdef Problem placement_problem(const World* w, int32_t building_type, Tile origin) noexcept nogil
cdef Actor* own_site_at(
    const World* w, int32_t owner, int32_t building_type, Tile origin
) noexcept nogil
cdef Actor* site_for(World* w, int32_t owner, int32_t building_type, Tile origin) noexcept nogil
cdef void order_build(World* w, Actor* a, const Actor* building) noexcept nogil
cdef void build(World* w, Actor* a) noexcept nogil
