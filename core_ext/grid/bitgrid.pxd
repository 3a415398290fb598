# A grid of open and closed tiles, one bit each, so that one 64-bit load reads 57 tiles of a line.
#
# The grid is stored twice, by rows and by columns, so that it is quick to scan either way. Padding
# saves bounds checks: each line ends in at least one closed bit, which also serves as tile -1 of
# the next line, and each copy has a closed line and a spare word before and after it.
from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memcpy


cdef struct Tile:
    int32_t x
    int32_t y


cdef struct BitGrid:
    int32_t width
    int32_t height
    Py_ssize_t row_bytes
    Py_ssize_t column_bytes
    uint8_t* rows  # points at the byte of tile (0, 0), in memory that the caller owns
    uint8_t* columns  # the same for the copy that has x and y swapped


cdef enum:
    ROW_BITS = 56  # how many tiles `row_bits` returns


cdef inline size_t _copy_words(int32_t length, int32_t lines) noexcept nogil:
    return (<size_t>(length // 8 + 1) * (lines + 2) + 7) // 8 + 2


cdef inline size_t grid_words(int32_t width, int32_t height) noexcept nogil:
    return _copy_words(width, height) + _copy_words(height, width)


cdef inline void bind_grid(
    BitGrid* grid, int32_t width, int32_t height, uint64_t* words
) noexcept nogil:
    """Point the grid at `grid_words` words of memory. If they are zero, every tile is closed."""
    grid.width = width
    grid.height = height
    grid.row_bytes = width // 8 + 1
    grid.column_bytes = height // 8 + 1
    grid.rows = <uint8_t*>(words + 1) + grid.row_bytes
    grid.columns = <uint8_t*>(words + _copy_words(width, height) + 1) + grid.column_bytes


cdef inline bint is_open(const BitGrid* grid, int32_t x, int32_t y) noexcept nogil:
    """The tile may also lie one step outside the grid, where everything is closed."""
    return (grid.rows[y * grid.row_bytes + (x >> 3)] >> (x & 7)) & 1


cdef inline void _set_bit(uint8_t* line, int32_t index, bint is_set) noexcept nogil:
    cdef uint8_t bit = 1 << (index & 7)
    line[index >> 3] = line[index >> 3] | bit if is_set else line[index >> 3] & ~bit


cdef inline void set_open(BitGrid* grid, int32_t x, int32_t y, bint is_now_open) noexcept nogil:
    _set_bit(grid.rows + y * grid.row_bytes, x, is_now_open)
    _set_bit(grid.columns + x * grid.column_bytes, y, is_now_open)


cdef inline uint64_t load_word(const uint8_t* first_byte) noexcept nogil:
    # One unaligned load. The order of its bits assumes a little-endian machine.
    cdef uint64_t word = 0
    memcpy(&word, first_byte, sizeof(word))
    return word


cdef inline uint64_t row_bits(const BitGrid* grid, int32_t x, int32_t y) noexcept nogil:
    """Bit i is set if tile (x + i, y) is open. Bits past the edge or from ROW_BITS up are zero."""
    cdef uint64_t bits = load_word(grid.rows + y * grid.row_bytes + (x >> 3)) >> (x & 7)
    return bits & ((1ULL << min(grid.width - x, <int32_t>ROW_BITS)) - 1)
