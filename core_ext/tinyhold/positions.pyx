"""A position as plain data that outlasts a release, and the way back into an Engine.

Actors are written as a snapshot shows them (section 6.2), so what that hides, such as a unit's
route, is worked out again. Stored drills replay from what `restore` makes of them. A change to it,
or to actor_loading.pyx, is therefore a change of behaviour.
"""
from libc.stdint cimport int32_t, uint8_t

from core_ext.grid.bitgrid cimport Tile, is_open
from core_ext.tinyhold.actor_loading cimport clamped, clamped_tile, load_building, load_unit
from core_ext.tinyhold.engine cimport MAX_TICKS, Engine, type_code
from core_ext.tinyhold.entity_json cimport MAX_ACTOR_BYTES, put_actor
from core_ext.tinyhold.landscape cimport facing_at
from core_ext.tinyhold.rules cimport ACTOR_TYPES, GOLD, UNIT_TYPES, WOOD
from core_ext.tinyhold.simulation cimport MAX_GOODS, add_site, add_unit, remove_deposit
from core_ext.tinyhold.space cimport Area, deposit_type, footprint_at
from core_ext.tinyhold.state cimport (
    LIVING,
    NOBODY,
    TICK_LIMIT,
    Actor,
    Members,
    Player,
    World,
    actor_with_id,
    is_deposit,
    is_unit,
    members_of,
    next_member,
)
from core_ext.tinyhold.text cimport put

from core_ext.tinyhold import layout as tile_kinds

cdef enum:
    MAX_AMOUNT = 0xFFFF
    MAX_NUMBER = 1_000_000_000

cdef uint8_t GROUND_TILE = tile_kinds.GROUND, ROUGH_TILE = tile_kinds.ROUGH


def layout_of(Engine engine not None):
    """The map, with what a game that follows snapshots has learnt about its ground."""
    cdef const World* w = engine.ready()
    layout = engine.landscape.layout
    cdef bytearray tiles = bytearray(layout.tiles)
    cdef uint8_t* tile = tiles
    cdef int32_t x, y
    for y in range(w.terrain.height):
        for x in range(w.terrain.width):
            if tile[0] == GROUND_TILE or tile[0] == ROUGH_TILE:
                tile[0] = GROUND_TILE if is_open(&w.terrain.buildable_ground, x, y) else ROUGH_TILE
            tile += 1
    return layout._replace(tiles=bytes(tiles))


def used_deposits(Engine engine not None):
    """What is left of each mine and tree that is not full, by id."""
    cdef const World* w = engine.ready()
    cdef int32_t deposit
    return {
        deposit: w.amounts[deposit]
        for deposit in range(w.first_actor_id)
        if w.amounts[deposit] != w.rules.stats[deposit_type(w, deposit)].amount
    }


def stocks(Engine engine not None):
    """Each slot's gold, wood and housing."""
    cdef const World* w = engine.ready()
    return [
        (w.players[slot].goods[GOLD], w.players[slot].goods[WOOD], w.players[slot].housing)
        for slot in range(w.player_count)
    ]


def actors_json(Engine engine not None):
    cdef const World* w = engine.ready()
    cdef bytearray buffer = bytearray(w.actor_count * (MAX_ACTOR_BYTES + 1) + 2)
    cdef char* text = buffer
    cdef char* out = put(text, "[")
    cdef Members living = members_of(LIVING)
    while next_member(w, &living):
        out = put_actor(out if out == text + 1 else put(out, ","), w, living.actor)
    return text[:put(out, "]") - text]


cdef int add(World* w, snap, int32_t owner) except -1:
    cdef int32_t code = type_code(snap.type, 0, ACTOR_TYPES)
    cdef int32_t place = clamped(snap.id, NOBODY, MAX_NUMBER) - w.first_actor_id
    cdef Tile origin
    cdef Area area
    if not 0 <= place < w.capacity or actor_with_id(w, w.first_actor_id + place):
        raise ValueError(f"an actor cannot have the id {snap.id}")
    w.next_uid = max(w.next_uid, clamped(snap.uid, 0, MAX_NUMBER))
    if code < UNIT_TYPES:
        if w.players[owner].pop >= w.rules.max_pop_cap:
            raise ValueError(f"slot {owner} has more units than start.popCapMax")
        add_unit(w, place, code, owner, 0, 0)
        return 0
    if snap.origin is None or w.players[owner].buildings >= w.rules.max_buildings:
        raise ValueError(f"slot {owner} cannot have the building {snap.id}")
    origin = clamped_tile(w, snap.origin)
    area = footprint_at(&w.rules.stats[code], origin.x, origin.y)
    if area.right > w.terrain.width or area.bottom > w.terrain.height:
        raise ValueError(f"the building {snap.id} reaches off the map")
    add_site(w, place, code, owner, origin)
    return 0


def restore(Engine engine not None, tick, dict used, list stocks, list snaps):
    """Fill an engine that was made without bases. The data may be damaged."""
    cdef World* w = engine.ready()
    cdef Player* player
    cdef Actor* a
    cdef int32_t slot, target
    if w.actor_end or len(stocks) != w.player_count:
        raise ValueError("a position needs an engine without bases, and all of its slots")
    w.tick = clamped(tick, 0, MAX_TICKS)
    if w.tick >= w.max_ticks:
        w.outcome = TICK_LIMIT
    for deposit, amount in used.items():
        if not is_deposit(w, clamped(deposit, NOBODY, MAX_NUMBER)):
            raise ValueError(f"the map has no mine or tree {deposit}")
        if amount > 0:
            w.amounts[<int32_t>deposit] = clamped(amount, 1, MAX_AMOUNT)
        else:
            remove_deposit(w, deposit)
    for slot in range(w.player_count):
        w.players[slot].facing = facing_at(w.terrain, w.terrain.spawns[slot])
    for snap in sorted(snaps, key=lambda snap: snap.uid):
        add(w, snap, engine.checked_slot(snap.owner))
    # Buildings come first: whether a worker builds or repairs depends on them.
    for snap in snaps:
        a = actor_with_id(w, snap.id)
        if not is_unit(a):
            load_building(w, a, snap)
    for snap in snaps:
        a = actor_with_id(w, snap.id)
        if is_unit(a):
            has_target = snap.order is not None and snap.order.target is not None
            target = clamped(snap.order.target, NOBODY, MAX_NUMBER) if has_target else NOBODY
            load_unit(w, a, snap, target)
    for slot, (gold, wood, housing) in enumerate(stocks):
        player = &w.players[slot]
        player.goods[GOLD] = clamped(gold, 0, MAX_GOODS)
        player.goods[WOOD] = clamped(wood, 0, MAX_GOODS)
        player.housing = clamped(housing, -MAX_NUMBER, MAX_NUMBER)
