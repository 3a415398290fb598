"""Distance fields: Dijkstra's algorithm without a heap, pruned as jump point search is.

Tiles are grouped into waves by the integer part of their distance. No step is shorter than 1, so
the tiles of one wave cannot improve each other and may be visited in any order. Every step is
shorter than 2, so only the current wave and the next two have to be kept.
"""

from libc.math cimport INFINITY, M_SQRT2
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.stdlib cimport free, malloc

from core_ext.grid.bitgrid cimport BitGrid, Tile, is_open, load_word
from core_ext.numeric cimport lowest_bit


cdef enum:
    DIRECTIONS = 8  # clockwise, so the odd ones are diagonal
    AT_START = 8  # stands for the last step at the start tile, which has none
    SURROUNDINGS = 512  # the number of patterns of open and closed tiles in a 3x3 square
    WAVES = 3

cdef int32_t[DIRECTIONS] STEP_X = [1, 1, 0, -1, -1, -1, 0, 1]
cdef int32_t[DIRECTIONS] STEP_Y = [0, 1, 1, 1, 0, -1, -1, -1]
cdef double[2] STEP_LENGTH = [1, M_SQRT2]

# For each last step and each pattern of surroundings, a bit for each direction worth trying next.
cdef uint8_t[DIRECTIONS + 1][SURROUNDINGS] ONWARD


cdef bint lies_open(int32_t around, int32_t direction) noexcept:
    return (around >> (4 + STEP_X[direction & 7] + 3 * STEP_Y[direction & 7])) & 1


cdef bint is_worth_taking(int32_t last, int32_t around, int32_t step) noexcept:
    if not lies_open(around, step):
        return False
    if step & 1 and not (lies_open(around, step - 1) and lies_open(around, step + 1)):
        return False
    cdef int32_t turn = ((step - last + 4) & 7) - 4  # in eighths of a circle, from -4 to 3
    if last == AT_START or turn == 0:
        return True
    if last & 1:
        return abs(turn) == 1
    # After a straight step, a shortest path turns only around the end of a wall beside it.
    return abs(turn) <= 2 and not lies_open(around, last + (3 if turn > 0 else -3))


cdef void fill_onward() noexcept:
    cdef int32_t last, around, step
    for last in range(DIRECTIONS + 1):
        for around in range(SURROUNDINGS):
            for step in range(DIRECTIONS):
                ONWARD[last][around] |= is_worth_taking(last, around, step) << step


fill_onward()


cdef inline int32_t surroundings(const BitGrid* grid, int32_t x, int32_t y) noexcept nogil:
    cdef const uint8_t* word = grid.rows + y * grid.row_bytes + ((x - 1) >> 3)
    cdef int32_t shift = (x - 1) & 7
    return (
        (load_word(word - grid.row_bytes) >> shift) & 7
        | ((load_word(word) >> shift) & 7) << 3
        | ((load_word(word + grid.row_bytes) >> shift) & 7) << 6
    )


cdef void spread(
    BitGrid grid, int32_t size, double* distances, uint8_t* last_steps, uint32_t* lists
) noexcept nogil:
    # A wave lists its tiles as y << 16 | x, each at most once. The first has `size` of them.
    cdef int32_t tiles = grid.width * grid.height, whole = 0, x, y, at, to, step
    cdef uint32_t* wave = lists
    cdef uint32_t* next_wave = lists + tiles
    cdef uint32_t* last_wave = lists + 2 * tiles
    cdef int32_t next_size = 0, last_size = 0, index, onward
    cdef uint32_t tile
    cdef double here, distance, before
    while size or next_size:
        for index in range(size):
            x, y = wave[index] & 0xFFFF, wave[index] >> 16
            at = y * grid.width + x
            here = distances[at]
            onward = ONWARD[last_steps[at]][surroundings(&grid, x, y)]
            while onward:
                step = lowest_bit(onward)
                onward &= onward - 1
                to = at + STEP_Y[step] * grid.width + STEP_X[step]
                distance, before = here + STEP_LENGTH[step & 1], distances[to]
                if distance >= before:
                    continue
                distances[to], last_steps[to] = distance, step
                tile = (y + STEP_Y[step]) << 16 | (x + STEP_X[step])
                if distance >= whole + 2:
                    last_wave[last_size] = tile
                    last_size += before == INFINITY
                else:
                    next_wave[next_size] = tile
                    next_size += before >= whole + 2
        wave, next_wave, last_wave = next_wave, last_wave, wave
        size, next_size, last_size = next_size, last_size, 0
        whole += 1


cdef int fill_distances(
    const BitGrid* grid, const Tile* starts, int32_t count, double* distances
) except -1:
    cdef size_t tiles = <size_t>grid.width * grid.height, at
    for at in range(tiles):
        distances[at] = INFINITY
    cdef uint32_t* lists = <uint32_t*>malloc(tiles * (WAVES * sizeof(uint32_t) + sizeof(uint8_t)))
    if lists == NULL:
        raise MemoryError
    cdef uint8_t* last_steps = <uint8_t*>(lists + WAVES * tiles)
    cdef int32_t size = 0, i
    for i in range(count):
        if is_open(grid, starts[i].x, starts[i].y):
            at = <size_t>starts[i].y * grid.width + starts[i].x
            lists[size] = starts[i].y << 16 | starts[i].x
            distances[at], last_steps[at] = 0, AT_START
            size += 1
    spread(grid[0], size, distances, last_steps, lists)
    free(lists)
    return 0
