from libc.stdint cimport int32_t

from core_ext.grid.bitgrid cimport Tile
from core_ext.tinyhold.state cimport Actor, World


cdef enum:
    MAX_GROUP = 200


cdef bint is_pocket(const World* w, Tile tile) noexcept nogil
cdef void send_group(World* w, Actor** units, int32_t count, Tile goal) noexcept nogil
