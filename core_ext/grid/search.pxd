# Shortest paths on eight neighbours that never cut a corner.
from libc.stdint cimport int32_t, int64_t, uint32_t

from core_ext.grid.bitgrid cimport BitGrid, Tile
from core_ext.grid.frontier cimport Frontier


cdef enum:
    # Their ratio is so near the root of 2 that it ranks two paths as the root does, unless one
    # has some STEP_COST diagonal steps more than the other.
    STEP_COST = 13860
    DIAGONAL_COST = 19601
    NO_LIMIT = 0
    MAX_SIDE = 4096  # keeps coordinates, tile numbers and ranks within their types


cdef struct Search:  # scratch for grids of one size; no result depends on what it held before
    Tile* corners  # the last path found
    int64_t cost  # and its length, STEP_COST to a tile
    Frontier frontier
    size_t tiles
    # Nodes are numbered on from search to search, so a tile's old number needs no clearing.
    uint32_t* serials  # for each tile, the number of its latest node
    uint32_t last_serial


cdef Search* new_search(int32_t width, int32_t height) noexcept nogil  # NULL without memory
cdef void free_search(Search* search) noexcept nogil

# Returns the number of `search.corners`, from start to goal and both included, each joined to
# the next by a straight or diagonal line. Returns 0 if an end is closed or off the grid, or if
# there is no way of at most `max_tiles`. Turning grid and ends by 180 degrees turns the path
# with them, so ties favour neither side of a map.
cdef int32_t find_path(
    Search* search, const BitGrid* grid, Tile start, Tile goal, int32_t max_tiles
) noexcept nogil
