from core_ext.grid.bitgrid cimport BitGrid, Tile


# Writes the distance from `start` to every tile, row by row, with infinity where there is no path.
# `start` must be on the grid.
cdef int fill_distances(const BitGrid* grid, Tile start, double* distances) except -1
