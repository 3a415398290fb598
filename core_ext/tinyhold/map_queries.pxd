from libc.stdint cimport int32_t, uint32_t

from core_ext.grid.bitgrid cimport Tile
from core_ext.tinyhold.entity cimport Entity
from core_ext.tinyhold.entity_lists cimport EntityLists
from core_ext.tinyhold.sites cimport OrderedSites


cdef struct Point:  # in world units
    int32_t x, y


cdef class MapQueries(EntityLists):
    cdef OrderedSites ordered_sites

    cdef Tile tile_at(self, Point point) noexcept
    cdef Tile tile_on_map(self, place) except *
    cdef list list_near(self, place, double radius, uint32_t owners, uint32_t types)
    cpdef double distance(self, first, second) except -1
    cpdef tuple centre(self, entities)
    cpdef Entity nearest(self, entities, place)
    cpdef list own_near(self, place, double radius, kind=*)
    cpdef list enemies_near(self, place, double radius, kind=*)
    cpdef Entity nearest_enemy(self, place, kind=*)
    cpdef Entity nearest_mine(self, place)
    cpdef Entity nearest_tree(self, place)
    cpdef tuple find_site(self, what, near, int32_t radius=*)
    cpdef list trees_near(self, place, double radius)
    cdef list list_trees(self, Point point, int32_t reach)
    cpdef bint passable(self, place) except -1


cdef Point point_of(place) except *
