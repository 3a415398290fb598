from libc.stdint cimport int32_t

from core_ext.grid.bitgrid cimport BitGrid, Tile


# Writes the distance from the nearest start to every tile, row by row, with infinity where there
# is no path. The starts must be on the grid, and differ from each other.
cdef int fill_distances(
    const BitGrid* grid, const Tile* starts, int32_t count, double* distances
) except -1
