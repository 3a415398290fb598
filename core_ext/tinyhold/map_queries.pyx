"""The part of a View that finds places and nearby entities; docs/bots.md describes it."""
from cpython.long cimport PyLong_AsDouble
from libc.math cimport floor, sqrt
from libc.stdint cimport int64_t

from core_ext.grid.bitgrid cimport is_open
from core_ext.numeric cimport clamp, squared
from core_ext.tinyhold.engine cimport type_code
from core_ext.tinyhold.entity_lists cimport EVEN_SLOTS, type_mask
from core_ext.tinyhold.rules cimport ACTOR_TYPES, TILE, TILE_SHIFT, UNIT_TYPES
from core_ext.tinyhold.simulation cimport closest_tree
from core_ext.tinyhold.sites cimport passable_tile_near, search_site
from core_ext.tinyhold.space cimport (
    Area,
    Nearby,
    actors_in,
    area_around,
    middle,
    next_nearby,
    on_map,
)
from core_ext.tinyhold.state cimport (
    MAX_ACTORS,
    MAX_SIDE,
    ON_FIELD,
    TEAM_0,
    Actor,
    Members,
    World,
    members_of,
    next_member,
)


cdef enum:
    FAR_TILES = 1 << 16  # coordinates are cut off here, far beyond any map
    FIRST_TREE_SEARCH = 12


cdef int32_t world_units(double tiles) except? -1:
    if tiles != tiles:
        raise ValueError("a coordinate or a radius is NaN")
    return <int32_t>floor(max(-FAR_TILES, min(tiles, FAR_TILES)) * TILE)


cdef inline int32_t middle_of(coordinate) except? -1:
    # For an int, this saves making a Python float on the way.
    cdef double tiles = PyLong_AsDouble(coordinate) if type(coordinate) is int else coordinate
    return world_units(tiles) + TILE // 2


cdef Point point_of(place) except *:
    if type(place) is Entity:
        return Point((<Entity>place).x, (<Entity>place).y)
    if type(place) is tuple and len(<tuple>place) == 2:  # spares the cost of a `try`
        return Point(middle_of((<tuple>place)[0]), middle_of((<tuple>place)[1]))
    try:
        tx, ty = place
    except (TypeError, ValueError):
        raise TypeError(f"a place is an entity or a tile (tx, ty), not {place!r}") from None
    return Point(middle_of(tx), middle_of(ty))


cdef inline Area area_near(const World* w, Point point, int32_t reach) noexcept:
    # Clamping the point to the map loses nothing, since it only moves closer to all that is there.
    return area_around(
        w,
        clamp(point.x, 0, w.passable.width * TILE - 1),
        clamp(point.y, 0, w.passable.height * TILE - 1),
        max(reach, 0),
    )


cdef class MapQueries(EntityLists):
    cdef Tile tile_at(self, Point point) noexcept:
        """A point on a tile's edge, like a farm's centre, is rounded by `facing`, for symmetry."""
        cdef int32_t back = self.engine.world.players[self.slot].facing < 0
        return Tile((point.x - back) >> TILE_SHIFT, (point.y - back) >> TILE_SHIFT)

    cdef Tile tile_on_map(self, place) except *:
        cdef Tile tile = self.tile_at(point_of(place))
        return Tile(clamp(tile.x, 0, self.width - 1), clamp(tile.y, 0, self.height - 1))

    cpdef double distance(self, first, second) except -1:
        cdef Point a = point_of(first), b = point_of(second)
        return sqrt(<double>squared(a.x - b.x, a.y - b.y)) / TILE

    cpdef tuple centre(self, entities):
        cdef int64_t x = 0, y = 0, count = 0
        cdef Point point
        cdef Tile tile
        for entity in entities:
            point = point_of(entity)
            x, y, count = x + point.x, y + point.y, count + 1
        if not count:
            return None
        tile = self.tile_at(Point(x // count, y // count))
        return tile.x, tile.y

    cpdef Entity nearest(self, entities, place):
        cdef Point origin = point_of(place)
        cdef int64_t least = 0, distance
        cdef Entity entity, found = None
        for entity in entities:
            if entity is None:
                continue
            distance = squared(entity.x - origin.x, entity.y - origin.y)
            if found is None or distance < least:
                found, least = entity, distance
        return found

    cdef list list_near(self, place, double radius, uint32_t owners, uint32_t types):
        cdef Point point = point_of(place)
        cdef int32_t reach = world_units(radius)
        cdef const World* w = self.engine.ready()
        cdef Nearby nearby = actors_in(
            area_near(w, point, reach),
            ON_FIELD,
            TEAM_0 if owners & EVEN_SLOTS else TEAM_0 + 1,
        )
        cdef const Actor* a
        cdef const Actor* found[MAX_ACTORS]
        cdef int32_t count = 0
        cdef bint is_near
        while reach >= 0 and next_nearby(w, &nearby):
            a = found[count] = nearby.actor
            is_near = squared(a.x - point.x, a.y - point.y) <= squared(reach, 0)
            count += owners >> a.owner & types >> a.type & is_near
        return self.wrap_all(found, count)

    cpdef list own_near(self, place, double radius, kind="any"):
        return self.list_near(place, radius, 1 << self.slot, type_mask(kind))

    cpdef list enemies_near(self, place, double radius, kind="any"):
        return self.list_near(place, radius, self.enemy_slots(), type_mask(kind))

    cpdef Entity nearest_enemy(self, place, kind="any"):
        cdef Point point = point_of(place)
        cdef uint32_t types = type_mask(kind)
        cdef const World* w = self.engine.ready()
        cdef Members enemies = members_of(TEAM_0 + 1 - self.team)
        cdef const Actor* found = NULL
        cdef int64_t least = 0, distance
        while next_member(w, &enemies):
            if types >> enemies.actor.type & 1 and not enemies.actor.hidden:
                distance = squared(enemies.actor.x - point.x, enemies.actor.y - point.y)
                if not found or distance < least:
                    found, least = enemies.actor, distance
        return self.wrap(found) if found else None

    cpdef Entity nearest_mine(self, place):
        return self.nearest(self.mines(), place)

    cpdef Entity nearest_tree(self, place):
        cdef Tile start = self.tile_on_map(place)
        cdef World* w = self.engine.ready()
        cdef int32_t facing = w.players[self.slot].facing
        if not passable_tile_near(w, start, &start):
            return None
        return self.entity(closest_tree(w, start, facing, FIRST_TREE_SEARCH)) or self.entity(
            closest_tree(w, start, facing, 2 * MAX_SIDE)
        )

    cpdef tuple find_site(self, what, near, int32_t radius=16):
        cdef int32_t code = type_code(what, UNIT_TYPES, ACTOR_TYPES)
        cdef Tile site = self.tile_on_map(near)
        cdef World* w = self.engine.ready()
        cdef int32_t facing = w.players[self.slot].facing
        if search_site(w, code, site, min(radius, MAX_SIDE), facing, &self.ordered_sites, &site):
            return site.x, site.y
        return None

    def trees(self):
        return self.list_trees(Point(0, 0), FAR_TILES * TILE)

    cpdef list trees_near(self, place, double radius):
        return self.list_trees(point_of(place), world_units(radius))

    cdef list list_trees(self, Point point, int32_t reach):
        cdef const World* w = self.engine.ready()
        cdef int32_t x, y
        cdef Area area = area_near(w, point, reach)
        return [
            self.entity(w.terrain.tree_at[y * self.width + x])
            for y in range(area.top, area.bottom)
            for x in range(area.left, area.right)
            if is_open(&w.trees, x, y)
            and reach >= 0
            and squared(middle(x) - point.x, middle(y) - point.y) <= squared(reach, 0)
        ]

    cpdef bint passable(self, place) except -1:
        cdef Point point = point_of(place)
        cdef int32_t x = point.x >> TILE_SHIFT, y = point.y >> TILE_SHIFT
        return on_map(self.engine.ready(), x, y) and is_open(&self.engine.world.passable, x, y)

    def passable_grid(self):
        import numpy  # here, so that a bot which does not ask for it starts sooner

        grid = numpy.frombuffer(bytearray(self.engine.grids()[0]), bool)
        return grid.reshape(self.height, self.width)

    def build_problem(self, what, at):
        return self.engine.build_problem(what, *at)
