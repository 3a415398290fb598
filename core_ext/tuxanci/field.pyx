"""Checks a Layout and indexes its blocks."""
cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free

from core_ext.tuxanci.rules cimport STEP, TUX_SIZE, is_direction, tux_box

cdef enum:
    MIN_SIDE = 100
    MAX_SIDE = 10_000
    MAX_BLOCKS = 2000


cdef Box checked_box(rectangle) except *:
    x, y, width, height = rectangle
    if not (abs(x) <= MAX_SIDE and abs(y) <= MAX_SIDE):
        raise ValueError(f"an object at {x}, {y} is too far outside the arena")
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        raise ValueError(f"an object's sides are from 1 to {MAX_SIDE}, not {width} by {height}")
    return Box(x, y, width, height)


@cython.final
cdef class Field:
    def __cinit__(self, layout):
        cdef Ground* ground = &self.ground
        width, height = layout.width, layout.height
        if not (MIN_SIDE <= width <= MAX_SIDE and MIN_SIDE <= height <= MAX_SIDE):
            raise ValueError(f"its sides are {MIN_SIDE} to {MAX_SIDE}, not {width} by {height}")
        walls, pipes, teleports = tuple(layout.walls), tuple(layout.pipes), tuple(layout.teleports)
        boxes = [*walls, *[pipe.box for pipe in pipes], *teleports]
        if len(boxes) > MAX_BLOCKS:
            raise ValueError(f"it has more than {MAX_BLOCKS} walls, pipes and teleports")
        self.layout, ground.width, ground.height = layout, width, height
        ground.first_pipe, ground.first_teleport = len(walls), len(walls) + len(pipes)
        ground.last_column = ground.width >> BAND_SHIFT
        ground.last_row = ground.height >> BAND_SHIFT
        ground.blocks = <Block*>PyMem_Calloc(len(boxes) + 1, sizeof(Block))
        ground.bands = <Band*>PyMem_Calloc(
            (len(boxes) // 64 + 1) * (ground.last_column + ground.last_row + 2), sizeof(Band)
        )
        if not ground.blocks or not ground.bands:
            raise MemoryError
        ground.block_count = len(boxes)
        for index, box in enumerate(boxes):
            ground.blocks[index].box = checked_box(box)
            self.index_block(index)
        cdef Block* block = ground.blocks + ground.first_pipe
        for pipe in pipes:
            block.mouth, block.exit = pipe.mouth, pipe.exit
            if not is_direction(block.mouth) or not -1 <= block.exit < len(pipes):
                raise ValueError("a pipe needs a direction of 2, 4, 6 or 8, and a pipe to lead to")
            block += 1
        if not self.find_room():
            raise ValueError("it has no room for a tux")

    def __dealloc__(self):
        PyMem_Free(self.ground.blocks)
        PyMem_Free(self.ground.bands)

    cdef void index_block(self, int32_t index) noexcept:
        cdef const Ground* ground = &self.ground
        cdef Box box = ground.blocks[index].box
        cdef Band* columns = ground.bands + index // 64 * (ground.last_column + ground.last_row + 2)
        cdef uint64_t bit = 1ULL << (index % 64)
        mark(columns, ground.last_column, box.x, box.width, bit)
        mark(columns + ground.last_column + 1, ground.last_row, box.y, box.height, bit)

    cdef bint find_room(self) noexcept:
        cdef Ground* ground = &self.ground
        cdef int32_t x, y = 0, block
        while y <= ground.height - TUX_SIZE:
            x = 0
            while x <= ground.width - TUX_SIZE:
                ground.fallback_spawn = tux_box(x, y)
                block = first_block(ground, ground.fallback_spawn)
                if block == NO_BLOCK:
                    return True
                x = ground.blocks[block].box.x + ground.blocks[block].box.width
            y += STEP
        return False


cdef void mark(Band* bands, int32_t last, int32_t start, int32_t size, uint64_t bit) noexcept:
    cdef int32_t band
    for band in range(clamp(start >> BAND_SHIFT, 0, last), last + 1):
        bands[band].begun |= bit
    for band in range(clamp((start + size) >> BAND_SHIFT, 0, last) + 1):
        bands[band].unfinished |= bit
