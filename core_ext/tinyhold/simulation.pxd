# What the rest of the core may use of the files in systems/.
from libc.stdint cimport int32_t, int64_t

from core_ext.grid.bitgrid cimport Tile
from core_ext.grid.regions cimport region_of
from core_ext.tinyhold.commands cimport Command, Refusal
from core_ext.tinyhold.journal cimport Journal
from core_ext.tinyhold.rules cimport GOLD, WOOD, Stats
from core_ext.tinyhold.space cimport Area
from core_ext.tinyhold.state cimport Actor, Route, World, allied, stats_of


# commands.pxi
cdef Refusal check_command(const World* w, int32_t slot, const Command* command) noexcept nogil


# construction.pxi
cdef enum Problem:
    NO_PROBLEM, BAD_TERRAIN, UNIT_IN_THE_WAY, BUILDING_TOO_NEAR, MINE_TOO_NEAR, OFF_THE_MAP

cdef Problem placement_problem(const World* w, int32_t building_type, Tile origin) noexcept nogil
cdef Actor* own_site_at(
    const World* w, int32_t owner, int32_t building_type, Tile origin
) noexcept nogil


# economy.pxi
cdef enum:
    MAX_GOODS = 1_000_000_000

cdef int32_t closest_tree(World* w, Tile start, int32_t facing, int32_t max_tiles) noexcept nogil
cdef void aim_at_deposit(const World* w, Actor* a, int32_t deposit) noexcept nogil


cdef inline bint carries(const Actor* a) noexcept nogil:
    return a.load[GOLD] > 0 or a.load[WOOD] > 0


# lifecycle.pxi
cdef int32_t free_place(const World* w) noexcept nogil
cdef Actor* add_unit(
    World* w, int32_t place, int32_t unit_type, int32_t owner, int32_t x, int32_t y
) noexcept nogil
cdef Actor* add_site(
    World* w, int32_t place, int32_t building_type, int32_t owner, Tile origin
) noexcept nogil
cdef void finish_building(World* w, Actor* building) noexcept nogil
cdef void set_hidden(World* w, Actor* a, bint hidden) noexcept nogil
cdef void remove_actor(World* w, Actor* a) noexcept nogil
cdef void remove_deposit(World* w, int32_t deposit) noexcept nogil


# movement.pxi
cdef enum:
    STALL_TICKS = 400

cdef void follow_route(World* w, Actor* a, Tile destination, const Route* route) noexcept nogil
cdef bint start_walk(World* w, Actor* a, Tile destination, int32_t max_tiles) noexcept nogil
cdef void stop_walk(World* w, Actor* a) noexcept nogil


# production.pxi
cdef bint can_enqueue(const World* w, const Actor* building, int32_t unit_type) noexcept nogil


# routing.pxi
cdef enum:
    ANYWHERE = -1  # given instead of a region, it accepts any passable tile


cdef inline int32_t region_at(World* w, Tile tile) noexcept nogil:
    return region_of(w.regions, &w.passable, tile.x, tile.y)


cdef bint tile_beside(
    World* w, Area area, int32_t region, int32_t x, int32_t y, Tile* found
) noexcept nogil


# tick.pxi
cdef void run_until(World* w, Journal* journals, int32_t tick) noexcept nogil


# weapons.pxi
cdef enum:
    HALF_DIAGONAL = 182  # half the diagonal of a tile, in world units


cdef inline int32_t reach_for(const World* w, const Actor* a, const Actor* target) noexcept nogil:
    """The range, raised to reach the corners of a tile, since walks end in the tile's middle."""
    cdef const Stats* stats = stats_of(w, a)
    return max(
        stats.heal_range if allied(a, target) else stats.range,
        HALF_DIAGONAL - stats.radius - stats_of(w, target).radius,
    )


cdef inline int32_t blow_damage(
    const World* w, const Stats* stats, int32_t victim_type, int32_t roll
) noexcept nogil:
    """`roll` is from minus to plus the weapon's spread."""
    cdef int32_t damage = stats.damage + roll + stats.bonus[victim_type]
    return max(damage - w.rules.stats[victim_type].armor, w.rules.min_damage)


cdef inline int32_t mana_now(const World* w, const Actor* a) noexcept nogil:
    return min(a.mana + <int64_t>w.rules.mana_regen * (w.tick - a.mana_at), stats_of(w, a).max_mana)
