# Shortest paths on eight neighbours that never cut a corner.
from libc.stdint cimport int32_t, int64_t, uint32_t

from core_ext.grid.bitgrid cimport BitGrid, Tile
from core_ext.grid.frontier cimport Frontier


cdef enum:
    # The costs of a straight and a diagonal step. Their ratio is so close to the square root of 2
    # that paths rank as by their true lengths, unless one has about STEP_COST more diagonal steps.
    STEP_COST = 13860
    DIAGONAL_COST = 19601
    NO_LIMIT = 0
    MAX_SIDE = 4096  # keeps coordinates, tile numbers and ranks within their types


cdef struct Search:  # working memory for grids of one size; earlier searches affect no result
    Tile* corners  # the last path found
    int64_t cost  # the length of that path, where one tile costs STEP_COST
    Frontier frontier
    size_t tiles
    # Node numbers keep rising from one search to the next, so old ones never have to be cleared.
    uint32_t* serials  # for each tile, the number of its latest node
    uint32_t last_serial


cdef Search* new_search(int32_t width, int32_t height) noexcept nogil  # NULL if out of memory
cdef void free_search(Search* search) noexcept nogil

# Writes the path's corners to `search.corners`, including start and goal, and returns their number.
# A straight or diagonal line joins each corner to the next. Returns 0 if either end is closed or
# off the grid, or if there is no path of at most `max_tiles`.
#
# Rotating the grid and both ends by 180 degrees gives the rotated path, so ties between equally
# short paths favour neither side of a map.
cdef int32_t find_path(
    Search* search, const BitGrid* grid, Tile start, Tile goal, int32_t max_tiles
) noexcept nogil
