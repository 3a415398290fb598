# Where things are: geometry, and the index that finds an actor's neighbours.
#
# A page's `left_of[x]` holds its actors whose tile lies left of column x, and `above[y]` likewise.
# Finding the actors in any rectangle of tiles then takes four loads for each 64 actors, and a step
# onto the next tile flips one bit.
from libc.stdint cimport int32_t, uint64_t

from core_ext.grid.bitgrid cimport Tile
from core_ext.numeric cimport length
from core_ext.tinyhold.rules cimport GOLDMINE, TILE, TILE_SHIFT, TREE, Stats
from core_ext.tinyhold.state cimport (
    Actor,
    Page,
    World,
    bit_of,
    page_of,
    stats_of,
    take_lowest,
)


# Tiles from (left, top) up to, but not including, (right, bottom).
cdef struct Area:
    int32_t left, top, right, bottom

# An iterator over the actors that are in both of two sets and have their centre in an area.
cdef struct Nearby:
    Actor* actor
    uint64_t bits
    int32_t page, first_set, second_set
    Area area


cdef inline Tile tile_of(const Actor* a) noexcept nogil:
    return Tile(a.x >> TILE_SHIFT, a.y >> TILE_SHIFT)


cdef inline int32_t middle(int32_t tile) noexcept nogil:
    return tile * TILE + TILE // 2


cdef inline bint same_tile(Tile a, Tile b) noexcept nogil:
    return a.x == b.x and a.y == b.y


cdef inline int32_t tiles_apart(Tile a, Tile b) noexcept nogil:
    return max(a.x - b.x, b.x - a.x, a.y - b.y, b.y - a.y)


cdef inline bint on_map(const World* w, int32_t x, int32_t y) noexcept nogil:
    return 0 <= x < w.passable.width and 0 <= y < w.passable.height


cdef inline Area footprint_at(const Stats* stats, int32_t x, int32_t y) noexcept nogil:
    return Area(x, y, x + stats.width, y + stats.height)


cdef inline Area footprint_of(const World* w, const Actor* building) noexcept nogil:
    return footprint_at(stats_of(w, building), building.post.x, building.post.y)


cdef inline int32_t deposit_type(const World* w, int32_t deposit) noexcept nogil:
    return GOLDMINE if deposit < w.terrain.mine_count else TREE


cdef inline Area deposit_area(const World* w, int32_t deposit) noexcept nogil:
    return footprint_at(
        &w.rules.stats[deposit_type(w, deposit)],
        w.terrain.deposits[deposit].x,
        w.terrain.deposits[deposit].y,
    )


cdef inline Area grown(Area area, int32_t by) noexcept nogil:
    return Area(area.left - by, area.top - by, area.right + by, area.bottom + by)


cdef inline Area cropped(const World* w, Area area) noexcept nogil:
    return Area(
        max(area.left, 0),
        max(area.top, 0),
        min(area.right, w.passable.width),
        min(area.bottom, w.passable.height),
    )


cdef inline Area area_around(const World* w, int32_t x, int32_t y, int32_t reach) noexcept nogil:
    """The tiles of the map within `reach` of a point on it."""
    return Area(
        max(x - reach, 0) >> TILE_SHIFT,
        max(y - reach, 0) >> TILE_SHIFT,
        min(((x + reach) >> TILE_SHIFT) + 1, w.passable.width),
        min(((y + reach) >> TILE_SHIFT) + 1, w.passable.height),
    )


cdef inline bint overlap(Area a, Area b) noexcept nogil:
    return a.left < b.right and b.left < a.right and a.top < b.bottom and b.top < a.bottom


cdef inline bint contains(Area area, Tile tile) noexcept nogil:
    return area.left <= tile.x < area.right and area.top <= tile.y < area.bottom


cdef inline int32_t distance_to_area(int32_t x, int32_t y, Area area) noexcept nogil:
    return length(
        max(area.left * TILE - x, x - area.right * TILE, 0),
        max(area.top * TILE - y, y - area.bottom * TILE, 0),
    )


cdef inline int32_t gap_between(const World* w, const Actor* a, const Actor* b) noexcept nogil:
    """The distance between the two actors' edges, which is how ranges are measured."""
    cdef const Stats* first = stats_of(w, a)
    cdef const Stats* second = stats_of(w, b)
    cdef int32_t dx = max(a.x - b.x, b.x - a.x) - (first.width + second.width) * (TILE // 2)
    cdef int32_t dy = max(a.y - b.y, b.y - a.y) - (first.height + second.height) * (TILE // 2)
    return length(max(dx, 0), max(dy, 0)) - first.radius - second.radius


cdef inline void flip_between(
    uint64_t* bands, uint64_t bit, int32_t first, int32_t second
) noexcept nogil:
    cdef int32_t band
    for band in range(min(first, second) + 1, max(first, second) + 1):
        bands[band] ^= bit


cdef inline void reindex(World* w, const Actor* a, Tile old, Tile new) noexcept nogil:
    """Move the actor in the index. The tile (width, height) stands for "not in the index"."""
    flip_between(page_of(w, a).left_of, bit_of(a), old.x, new.x)
    flip_between(page_of(w, a).above, bit_of(a), old.y, new.y)


cdef inline void reindex_step(World* w, const Actor* a, Tile old, Tile new) noexcept nogil:
    """`reindex` for tiles that are the same or neighbours, which needs no branch."""
    page_of(w, a).left_of[max(old.x, new.x)] ^= bit_of(a) * (old.x != new.x)
    page_of(w, a).above[max(old.y, new.y)] ^= bit_of(a) * (old.y != new.y)


cdef inline uint64_t inside(const Page* page, Area area) noexcept nogil:
    return (page.left_of[area.right] ^ page.left_of[area.left]) & (
        page.above[area.bottom] ^ page.above[area.top]
    )


cdef inline Nearby actors_in(Area area, int32_t first_set, int32_t second_set) noexcept nogil:
    """The area must lie on the map."""
    cdef Nearby nearby
    nearby.actor, nearby.bits, nearby.page = NULL, 0, -1
    nearby.first_set, nearby.second_set, nearby.area = first_set, second_set, area
    return nearby


cdef inline bint next_nearby(const World* w, Nearby* nearby) noexcept nogil:
    cdef const Page* page
    while not nearby.bits:
        nearby.page += 1
        if nearby.page >= w.page_count:
            return False
        page = &w.pages[nearby.page]
        nearby.bits = page.sets[nearby.first_set] & page.sets[nearby.second_set]
        if nearby.bits:
            nearby.bits &= inside(page, nearby.area)
    nearby.actor = take_lowest(w, nearby.page, &nearby.bits)
    return True


cdef inline void narrow(const World* w, Nearby* nearby, Area area) noexcept nogil:
    """Restrict the rest of the iteration to a smaller area."""
    nearby.area = area
    nearby.bits &= inside(&w.pages[nearby.page], area)
