# Labels that say which open tiles of a grid are connected. They are a cache, computed on first use.
from libc.stdint cimport int32_t

from core_ext.grid.bitgrid cimport BitGrid


cdef struct Run:  # consecutive open tiles in one row
    int32_t first
    int32_t end  # the first closed tile after them
    int32_t y
    int32_t joined  # its parent in a union-find forest: an earlier run of its region, or itself


cdef struct Regions:
    int32_t* labels  # row by row, with a ring of zeros around the grid
    Run* runs  # scratch for `label_regions`
    int32_t stride
    int32_t last_label
    bint is_fresh  # the labels match the grid


cdef Regions* new_regions(int32_t width, int32_t height) noexcept nogil  # NULL if out of memory
cdef void free_regions(Regions* regions) noexcept nogil
cdef void copy_regions(Regions* copy, const Regions* original, int32_t height) noexcept nogil
cdef void label_regions(Regions* regions, const BitGrid* grid) noexcept nogil

# Call one of these after each change to a rectangle within the grid.
cdef void area_opened(
    Regions* regions, const BitGrid* grid, int32_t x, int32_t y, int32_t width, int32_t height
) noexcept nogil
cdef void area_closed(
    Regions* regions, const BitGrid* grid, int32_t x, int32_t y, int32_t width, int32_t height
) noexcept nogil


cdef inline void forget_regions(Regions* regions) noexcept nogil:
    regions.is_fresh = False


cdef inline int32_t* label_at(const Regions* regions, int32_t x, int32_t y) noexcept nogil:
    return regions.labels + (y + 1) * regions.stride + x + 1


cdef inline int32_t region_of(
    Regions* regions, const BitGrid* grid, int32_t x, int32_t y
) noexcept nogil:
    """The tile's label, which is 0 for a closed tile and for one just outside the grid.

    Use labels only to test for equality. Their values depend on the cache's history, and are
    valid only until the grid next changes.
    """
    if not regions.is_fresh:
        label_regions(regions, grid)
    return label_at(regions, x, y)[0]
