from libc.stdint cimport int32_t

from core_ext.grid.bitgrid cimport Tile
from core_ext.tinyhold.state cimport World


cdef int32_t find_deposit(World* w, int32_t code, Tile origin, int32_t* placed_mines) noexcept
cdef void restock(World* w, int32_t deposit, int32_t amount) noexcept
cdef int load_buildable(World* w, bytes passable, bytes buildable) except -1
cdef int load_passable(World* w, bytes passable) except -1
