"""A grid with its search and regions, for Python. Every argument is checked."""

from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_FromStringAndSize
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport abs, calloc, free

from core_ext.grid.bitgrid cimport Tile, bind_grid, grid_words, set_open
from core_ext.grid.distances cimport fill_distances
from core_ext.grid.regions cimport free_regions, label_regions, new_regions, region_of
from core_ext.grid.search cimport MAX_SIDE, NO_LIMIT, find_path, free_search, new_search

LONGEST_SIDE = MAX_SIDE


cdef class Board:
    def __cinit__(self, int32_t width, int32_t height, bytes passable not None):
        if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
            raise ValueError(f"a side has 1 to {MAX_SIDE} tiles")
        if len(passable) != width * height:
            raise ValueError("there must be one byte for each tile")
        self.words = <uint64_t*>calloc(grid_words(width, height), sizeof(uint64_t))
        self.search = new_search(width, height)
        self.regions = new_regions(width, height)
        if self.words == NULL or self.search == NULL or self.regions == NULL:
            raise MemoryError
        bind_grid(&self.grid, width, height, self.words)
        cdef const uint8_t* tiles = passable
        cdef int32_t x, y
        for y in range(height):
            for x in range(width):
                if tiles[y * width + x]:
                    set_open(&self.grid, x, y, True)
        label_regions(self.regions, &self.grid)

    def __dealloc__(self):
        free(self.words)
        free_search(self.search)
        free_regions(self.regions)

    cdef int check_tile(self, int32_t x, int32_t y) except -1:
        if not (0 <= x < self.grid.width and 0 <= y < self.grid.height):
            raise IndexError("the tile is not on the grid")
        return 0

    cpdef int32_t region(self, int32_t x, int32_t y) except -1:
        self.check_tile(x, y)
        return region_of(self.regions, &self.grid, x, y)

    def path(self, int32_t x, int32_t y, int32_t to_x, int32_t to_y, int32_t max_tiles=NO_LIMIT):
        if self.region(x, y) != self.region(to_x, to_y):
            return None
        cdef int32_t count = find_path(
            self.search, &self.grid, Tile(x, y), Tile(to_x, to_y), max_tiles
        )
        return every_tile(self.search.corners, count) if count else None

    def distances(self, int32_t x, int32_t y):
        self.check_tile(x, y)
        cdef size_t size = sizeof(double) * self.grid.width * self.grid.height
        cdef bytearray result = PyByteArray_FromStringAndSize(NULL, size)
        cdef Tile start = Tile(x, y)
        fill_distances(&self.grid, &start, 1, <double*>PyByteArray_AS_STRING(result))
        return result


cdef inline int32_t steps_between(Tile one, Tile other) noexcept nogil:
    return max(abs(other.x - one.x), abs(other.y - one.y))


cdef bytearray every_tile(const Tile* corners, int32_t count):
    cdef int32_t total = 1, corner, steps, dx, dy, step
    for corner in range(count - 1):
        total += steps_between(corners[corner], corners[corner + 1])
    cdef bytearray result = PyByteArray_FromStringAndSize(NULL, total * 2 * sizeof(int64_t))
    cdef int64_t* pair = <int64_t*>PyByteArray_AS_STRING(result)
    cdef Tile tile
    for corner in range(count - 1):
        tile = corners[corner]
        steps = steps_between(tile, corners[corner + 1])
        dx = (corners[corner + 1].x - tile.x) // steps
        dy = (corners[corner + 1].y - tile.y) // steps
        for step in range(steps):
            pair[0], pair[1] = tile.x + step * dx, tile.y + step * dy
            pair += 2
    pair[0], pair[1] = corners[count - 1].x, corners[count - 1].y
    return result
