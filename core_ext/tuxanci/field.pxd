# What never changes in a game: the arena's size and its *blocks* (walls, pipes and teleports).
from libc.stdint cimport int32_t, uint64_t

from core_ext.numeric cimport clamp, lowest_bit
from core_ext.tuxanci.rules cimport Box, overlap


cdef enum:
    NO_BLOCK = -1
    BAND_SHIFT = 4

cdef struct Block:
    Box box
    int32_t mouth, exit  # for a pipe: the direction it opens in, and the pipe it leads to, or -1

# One 16-pixel band of the x or y axis, with a bit for each of 64 blocks.
cdef struct Band:
    uint64_t begun  # the blocks that begin in this band or before it
    uint64_t unfinished  # the blocks that end in this band or after it

# Walls come first, then pipes, then teleports, so the first block that a box touches is a solid
# one if any is.
cdef struct Ground:
    int32_t width, height
    int32_t first_pipe, first_teleport, block_count
    int32_t last_column, last_row
    Block* blocks
    Band* bands  # for each 64 blocks, the columns and then the rows
    Box fallback_spawn  # a place where a tux fits, used if random tries find none


cdef class Field:
    cdef Ground ground
    cdef readonly object layout

    cdef void index_block(self, int32_t index) noexcept
    cdef bint find_room(self) noexcept


cdef inline int32_t first_block(const Ground* ground, Box box) noexcept nogil:
    """The index of the first block that the box touches, or NO_BLOCK.

    The bands at the box's four edges rule out most blocks, however large the box is.
    """
    cdef int32_t rows = ground.last_column + 1, first = 0, index
    cdef int32_t left = clamp(box.x >> BAND_SHIFT, 0, ground.last_column)
    cdef int32_t right = clamp((box.x + box.width) >> BAND_SHIFT, 0, ground.last_column)
    cdef int32_t top = rows + clamp(box.y >> BAND_SHIFT, 0, ground.last_row)
    cdef int32_t bottom = rows + clamp((box.y + box.height) >> BAND_SHIFT, 0, ground.last_row)
    cdef const Band* bands = ground.bands
    cdef uint64_t near
    while first < ground.block_count:
        near = bands[right].begun & bands[left].unfinished
        near &= bands[bottom].begun & bands[top].unfinished
        while near:
            index = first + lowest_bit(near)
            if overlap(ground.blocks[index].box, box):
                return index
            near &= near - 1
        bands += rows + ground.last_row + 1
        first += 64
    return NO_BLOCK


cdef inline bint hits_solid(const Ground* ground, Box box) noexcept nogil:
    return NO_BLOCK < first_block(ground, box) < ground.first_teleport


cdef inline bint is_inside(const Ground* ground, Box box) noexcept nogil:
    return 0 <= box.x <= ground.width - box.width and 0 <= box.y <= ground.height - box.height
