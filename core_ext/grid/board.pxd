from libc.stdint cimport int32_t, uint64_t

from core_ext.grid.bitgrid cimport BitGrid
from core_ext.grid.regions cimport Regions
from core_ext.grid.search cimport Search


cdef class Board:
    cdef BitGrid grid
    cdef uint64_t* words
    cdef Search* search
    cdef Regions* regions

    cdef int check_tile(self, int32_t x, int32_t y) except -1
    cpdef int32_t region(self, int32_t x, int32_t y) except -1
