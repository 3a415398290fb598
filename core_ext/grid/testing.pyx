"""For tests only: changes a Board as the engine changes its grid, to check the region updates."""

from libc.stdint cimport int32_t

from core_ext.grid.bitgrid cimport set_open
from core_ext.grid.board cimport Board
from core_ext.grid.regions cimport area_closed, area_opened


def set_area(
    Board board not None, int32_t x, int32_t y, int32_t width, int32_t height, bint is_open
):
    board.check_tile(x, y)
    if not (0 < width <= board.grid.width - x and 0 < height <= board.grid.height - y):
        raise IndexError("the area is not within the grid")
    cdef int32_t column, row
    for row in range(y, y + height):
        for column in range(x, x + width):
            set_open(&board.grid, column, row, is_open)
    if is_open:
        area_opened(board.regions, &board.grid, x, y, width, height)
    else:
        area_closed(board.regions, &board.grid, x, y, width, height)
