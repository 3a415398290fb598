"""The part of a View that finds paths; docs/bots.md describes it."""
from libc.math cimport INFINITY
from libc.stdlib cimport free, malloc

from core_ext.grid.bitgrid cimport is_open
from core_ext.grid.distances cimport fill_distances
from core_ext.grid.search cimport NO_LIMIT, STEP_COST, find_path
from core_ext.numeric cimport clamp
from core_ext.tinyhold.rules cimport UNIT_TYPES
from core_ext.tinyhold.simulation cimport region_at
from core_ext.tinyhold.sites cimport passable_tile_near
from core_ext.tinyhold.space cimport Area, contains, cropped, grown, same_tile
from core_ext.tinyhold.state cimport World


cdef class PathQueries(MapQueries):
    def __dealloc__(self):
        free(self.distances)

    cdef int find_ends(self, place, Ends* ends) except -1:
        """All free tiles around a building, mine or tree, and one tile for any other place."""
        cdef World* w = self.engine.ready()
        cdef Area ring
        cdef Tile tile
        cdef int32_t x, y
        if type(place) is not Entity or (<Entity>place).code < UNIT_TYPES:
            ends.count = passable_tile_near(w, self.tile_on_map(place), ends.tiles)
            return 0
        cdef Area footprint = (<Entity>place).footprint()
        ring, ends.count = cropped(w, grown(footprint, 1)), 0
        for y in range(ring.top, ring.bottom):
            for x in range(ring.left, ring.right):
                tile = Tile(x, y)
                # The two sides of a symmetric map list them in opposite orders, so ties match.
                if w.players[self.slot].facing < 0:
                    tile = Tile(ring.left + ring.right - 1 - x, ring.top + ring.bottom - 1 - y)
                if not contains(footprint, tile) and is_open(&w.passable, tile.x, tile.y):
                    ends.tiles[ends.count] = tile
                    ends.count += 1
        return 0

    cdef int flood(self, const Ends* starts) except -1:
        if not self.distances:
            self.distances = <double*>malloc(self.width * self.height * sizeof(double))
            if not self.distances:
                raise MemoryError
        return fill_distances(
            &self.engine.world.passable, starts.tiles, starts.count, self.distances
        )

    cdef double keep_nearest(self, Ends* ends) noexcept:
        """Keep only the end that is nearest by the last `flood`, and return its distance."""
        cdef double least = INFINITY, distance
        cdef int32_t i
        for i in range(ends.count):
            distance = self.distances[ends.tiles[i].y * self.width + ends.tiles[i].x]
            # Sums of the same steps in another order may differ in their last bits.
            if distance < least - 1e-6:
                least, ends.tiles[0] = distance, ends.tiles[i]
        ends.count = least < INFINITY
        return least

    cdef int32_t search(self, start, goal) except -1:
        """As `find_path`, between the nearest ends of the two places."""
        cdef World* w = self.engine.ready()
        cdef Ends starts, goals
        self.find_ends(start, &starts)
        self.find_ends(goal, &goals)
        if goals.count > 1:
            self.flood(&starts)
            self.keep_nearest(&goals)
        if starts.count > 1:
            self.flood(&goals)
            self.keep_nearest(&starts)
        if not starts.count or not goals.count:
            return 0
        if region_at(w, starts.tiles[0]) != region_at(w, goals.tiles[0]):
            return 0
        return find_path(w.search, &w.passable, starts.tiles[0], goals.tiles[0], NO_LIMIT)

    cpdef list path(self, start, goal):
        cdef int32_t count = self.search(start, goal), i
        if not count:
            return None
        cdef const Tile* corners = self.engine.world.search.corners
        cdef Tile tile = corners[0]
        tiles = [(tile.x, tile.y)]
        for i in range(count):
            while not same_tile(tile, corners[i]):
                tile.x += clamp(corners[i].x - tile.x, -1, 1)
                tile.y += clamp(corners[i].y - tile.y, -1, 1)
                tiles.append((tile.x, tile.y))
        return tiles

    cpdef double walking_distance(self, start, goal) except -1:
        if not self.search(start, goal):
            return INFINITY
        return self.engine.world.search.cost / <double>STEP_COST

    cpdef Entity nearest_by_path(self, entities, place):
        cdef list candidates = list(entities)  # a generator might itself ask for a path
        cdef Ends ends
        cdef Entity entity, found = None
        cdef double least = INFINITY, distance
        self.find_ends(place, &ends)
        self.flood(&ends)
        for entity in candidates:
            if entity is not None:
                self.find_ends(entity, &ends)
                distance = self.keep_nearest(&ends)
                if distance < least - 1e-6:
                    found, least = entity, distance
        return found
