"""Sets up a position directly, by placing actors and setting goods without any command."""
from libc.stdint cimport int32_t

from core_ext.grid.bitgrid cimport Tile, is_open
from core_ext.tinyhold.engine cimport Engine, type_code
from core_ext.tinyhold.rules cimport ACTOR_TYPES, GOLD, UNIT_TYPES, WOOD, Stats
from core_ext.tinyhold.simulation cimport (
    MAX_GOODS,
    add_site,
    add_unit,
    finish_building,
    free_place,
    remove_actor,
)
from core_ext.tinyhold.space cimport (
    Area,
    Nearby,
    actors_in,
    footprint_at,
    middle,
    next_nearby,
    on_map,
)
from core_ext.tinyhold.state cimport LIVING, Actor, Player, World, actor_with_id, id_of


cdef bint is_clear(const World* w, Area area) noexcept nogil:
    cdef int32_t x, y
    for y in range(area.top, area.bottom):
        for x in range(area.left, area.right):
            if not on_map(w, x, y) or not is_open(&w.passable, x, y):
                return False
    cdef Nearby occupants = actors_in(area, LIVING, LIVING)
    return not next_nearby(w, &occupants)


def place(Engine engine not None, what, slot, int32_t tx, int32_t ty, hp=None):
    """Add a unit on a tile, or a finished building from its top left tile; returns the id."""
    cdef int32_t code = type_code(what, 0, ACTOR_TYPES), owner = engine.checked_slot(slot)
    cdef World* w = engine.ready()
    cdef const Stats* stats = &w.rules.stats[code]
    cdef int32_t health = stats.max_hp if hp is None else hp
    cdef Actor* a
    if not 1 <= health <= stats.max_hp:
        raise ValueError(f"a {what} has from 1 to {stats.max_hp} hit points, not {hp}")
    if not on_map(w, tx, ty) or not is_open(&w.passable, tx, ty):
        raise ValueError(f"tile {(tx, ty)} is not passable")
    if code < UNIT_TYPES:
        if w.players[owner].pop >= w.rules.max_pop_cap:
            raise ValueError(f"slot {slot} has reached start.popCapMax")
        a = add_unit(w, free_place(w), code, owner, middle(tx), middle(ty))
    else:
        if w.players[owner].buildings >= w.rules.max_buildings:
            raise ValueError(f"slot {slot} has reached arena.maxBuildings")
        if not is_clear(w, footprint_at(stats, tx, ty)):
            raise ValueError(f"there is no room for a {what} at {(tx, ty)}")
        a = add_site(w, free_place(w), code, owner, Tile(tx, ty))
        finish_building(w, a)
    a.hp = health
    return id_of(w, a)


def remove(Engine engine not None, int32_t actor_id):
    cdef Actor* a = actor_with_id(engine.ready(), actor_id)
    if not a:
        raise ValueError(f"there is no unit or building with the id {actor_id}")
    remove_actor(engine.ready(), a)


def set_goods(Engine engine not None, slot, int32_t gold, int32_t wood):
    cdef Player* player = &engine.ready().players[engine.checked_slot(slot)]
    if not (0 <= gold <= MAX_GOODS and 0 <= wood <= MAX_GOODS):
        raise ValueError(f"gold and wood must be from 0 to {MAX_GOODS:,}")
    player.goods[GOLD], player.goods[WOOD] = gold, wood
