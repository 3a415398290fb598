"""Sets an actor's fields from its entry in a snapshot, and estimates what the protocol leaves out.

The numbers come from another program, so each is clamped to a range that the simulation can handle.
"""
from core_ext.grid.bitgrid cimport is_open
from core_ext.grid.search cimport NO_LIMIT
from core_ext.tinyhold.rules cimport (
    GOLD,
    GOLDMINE,
    MANA_ONE,
    TICKS_PER_TURN,
    TILE,
    TREE,
    UNIT_TYPES,
    WOOD,
    Stats,
)
from core_ext.tinyhold.simulation cimport (
    STALL_TICKS,
    finish_building,
    follow_route,
    set_hidden,
    start_walk,
    stop_walk,
)
from core_ext.tinyhold.sites cimport passable_tile_near
from core_ext.tinyhold.space cimport Area, deposit_area, deposit_type, middle, reindex, tile_of
from core_ext.tinyhold.state cimport (
    ATTACKING,
    AT_WORK,
    BUILDING,
    GATHERING,
    IDLE,
    JOSTLED,
    MOVING,
    NOBODY,
    TO_WORK,
    Route,
    actor_with_id,
    is_deposit,
    is_unit,
    join_set,
    stats_of,
    wake_at,
)

from core_ext.tinyhold.names import ORDER_NAMES, PHASE_NAMES, TYPE_CODES

cdef dict ORDER_CODES = {name: code for code, name in enumerate(ORDER_NAMES)}
cdef dict PHASE_CODES = {name: code for code, name in enumerate(PHASE_NAMES)}

cdef enum:
    MAX_NUMBER = 1_000_000


cdef int32_t clamped(double number, int32_t low, int32_t high) noexcept nogil:
    return <int32_t>max(<double>low, min(number, <double>high))


cdef Tile clamped_tile(const World* w, snap) except *:
    return Tile(
        clamped(snap.tx, 0, w.passable.width - 1), clamped(snap.ty, 0, w.passable.height - 1)
    )


cdef int load_position(World* w, Actor* a, position) except -1:
    cdef Tile old = tile_of(a), tile
    a.x = clamped(position.x, 0, w.passable.width * TILE - 1)
    a.y = clamped(position.y, 0, w.passable.height * TILE - 1)
    tile = tile_of(a)
    if not is_open(&w.passable, tile.x, tile.y) and passable_tile_near(w, tile, &tile):
        a.x, a.y = middle(tile.x), middle(tile.y)
    reindex(w, a, old, tile_of(a))
    return 0


cdef int load_gathering(World* w, Actor* a, order, bint was_harvesting) except -1:
    cdef Area area
    a.phase = PHASE_CODES.get(order.phase, TO_WORK)
    a.deposit_type = TREE if order.resource == "tree" else GOLDMINE
    if is_deposit(w, a.target):
        area = deposit_area(w, a.target)
        a.deposit_type = deposit_type(w, a.target)
        a.goal = Tile((area.left + area.right) // 2, (area.top + area.bottom) // 2)
    else:
        a.target, a.goal = NOBODY, tile_of(a)
    if a.phase == AT_WORK and not was_harvesting:
        a.done_at = w.tick + w.rules.stats[a.deposit_type].work_ticks - TICKS_PER_TURN // 2
    return 0


cdef int load_order(World* w, Actor* a, order, int32_t target) except -1:
    cdef bint was_harvesting = a.order == GATHERING and a.phase == AT_WORK
    cdef const Actor* other = actor_with_id(w, target)
    a.order = IDLE if order is None else ORDER_CODES.get(order.kind, IDLE)
    a.phase = TO_WORK
    a.target = target if other or a.order == GATHERING else NOBODY
    a.has_goal = (a.order == MOVING or a.order == ATTACKING) and order.to is not None
    a.sweep = a.order == ATTACKING and order.sweep
    a.commanded = a.target != NOBODY and not a.has_goal
    a.marching = a.has_goal and a.target == NOBODY
    if a.has_goal:
        a.post = a.goal = clamped_tile(w, order.to)
    if a.order == GATHERING:
        load_gathering(w, a, order, was_harvesting)
    elif a.order == BUILDING:
        a.target = target if other and not is_unit(other) else NOBODY
        a.repairing = other != NULL and other.built
    return 0


cdef int load_walk(World* w, Actor* a, movement) except -1:
    cdef Route straight
    if movement is None:
        stop_walk(w, a)
        return 0
    cdef Tile destination = clamped_tile(w, movement.destination)
    if not start_walk(w, a, destination, NO_LIMIT):
        straight.length = 0
        follow_route(w, a, destination, &straight)
    a.stalled = clamped(movement.stalled_ticks, 0, STALL_TICKS - 1)
    if a.marching:
        a.post = destination
    return 0


cdef int load_unit(World* w, Actor* a, snap, int32_t target) except -1:
    cdef const Stats* stats = stats_of(w, a)
    cdef int32_t ready_at = w.tick + clamped(snap.cooldown, 0, MAX_NUMBER)
    load_position(w, a, snap.pos)
    load_order(w, a, snap.order, target)
    load_walk(w, a, snap.movement)
    a.hp = clamped(snap.hp, 1, stats.max_hp)
    load = snap.carrying
    a.load[GOLD] = 0 if load is None else clamped(load.gold, 0, MAX_NUMBER)
    a.load[WOOD] = 0 if load is None else clamped(load.wood, 0, MAX_NUMBER)
    set_hidden(w, a, snap.hidden and a.order == GATHERING)
    if stats.attacks and ready_at > max(a.ready_at, w.tick):
        # It has struck since the last snapshot, and the cooldown says when (section 14).
        a.aim, a.stood_at = 0, min(ready_at - stats.cooldown, w.tick)
        a.rooted_until = a.stood_at + stats.recovery
    a.ready_at = ready_at
    a.mana, a.mana_at = clamped(snap.mana * MANA_ONE, 0, stats.max_mana), w.tick
    if not a.hidden:
        join_set(w, a, JOSTLED)
    wake_at(w, a, w.tick + 1)
    return 0


cdef int load_building(World* w, Actor* a, snap) except -1:
    """The caller has emptied the queue. This refills it, and adds it to the owner's population."""
    cdef const Stats* stats = stats_of(w, a)
    cdef int32_t code, ticks
    if snap.built and not a.built:
        finish_building(w, a)
    a.hp = clamped(snap.hp, 1, stats.max_hp)
    a.progress = clamped(snap.build_progress, 0, stats.work_ticks)
    if a.built:
        wake_at(w, a, w.tick + 1)
    production = snap.production
    if production is None:
        return 0
    a.has_goal = production.rally is not None
    if a.has_goal:
        a.goal = clamped_tile(w, production.rally)
    for name in production.queue[:w.rules.queue_limit]:
        code = TYPE_CODES.get(name, UNIT_TYPES)
        if code < UNIT_TYPES and w.players[a.owner].pop < w.rules.max_pop_cap:
            a.queue[a.queue_length] = code
            a.queue_length += 1
            w.players[a.owner].pop += 1
    if a.queue_length:
        ticks = w.rules.stats[a.queue[0]].work_ticks
        a.done_at = w.tick + ticks - clamped(production.progress, 0, ticks)
    return 0
