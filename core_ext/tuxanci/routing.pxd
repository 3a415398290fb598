from libc.stdint cimport int32_t, uint32_t, uint64_t

from core_ext.grid.bitgrid cimport BitGrid, Tile
from core_ext.grid.search cimport Search
from core_ext.tuxanci.rules cimport Box
from core_ext.tuxanci.state cimport Status, World


cdef class Router:
    cdef BitGrid grid  # a cell is open if a tux is safe with its centre anywhere in it
    cdef uint64_t* words
    cdef Search* search
    cdef int32_t mine_ids  # the sum of the ids of the mines in the grid, to notice when they change
    cdef Tile goal, waypoint  # the last search's goal and the point it chose to head for, in pixels
    cdef int32_t failed_until

    cdef int update_grid(self, const World* w) except -1
    cdef void close_around(self, Box box) noexcept
    cdef Tile open_cell_near(self, Tile centre) noexcept
    cdef int32_t search_way(self, const World* w, const Status* tux) except -1
    cdef int32_t way_to(self, const World* w, const Status* tux, Tile goal) except -1
