from libc.stdint cimport int32_t

from core_ext.grid.bitgrid cimport Tile
from core_ext.tinyhold.entity cimport Entity
from core_ext.tinyhold.map_queries cimport MapQueries


cdef enum:
    MAX_ENDS = 36  # the tiles around the largest footprint that the rules allow

# The tiles at which a walk to or from a place may end.
cdef struct Ends:
    int32_t count
    Tile tiles[MAX_ENDS]


cdef class PathQueries(MapQueries):
    cdef double* distances  # scratch for `flood`, with a number for each tile

    cdef int find_ends(self, place, Ends* ends) except -1
    cdef int flood(self, const Ends* starts) except -1
    cdef double keep_nearest(self, Ends* ends) noexcept
    cdef int32_t search(self, start, goal) except -1
    cpdef list path(self, start, goal)
    cpdef double walking_distance(self, start, goal) except -1
    cpdef Entity nearest_by_path(self, entities, place)
