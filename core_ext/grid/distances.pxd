from core_ext.grid.bitgrid cimport BitGrid, Tile


# Writes each tile's distance from a tile on the grid, row by row; infinity if there is no way.
cdef int fill_distances(const BitGrid* grid, Tile start, double* distances) except -1
