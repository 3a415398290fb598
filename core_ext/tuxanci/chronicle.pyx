"""Replays a duel for its kills, or for its orders. It only reads the state between ticks."""
from libc.stdint cimport int32_t
from libc.stdlib cimport abs
from libc.string cimport memcpy

from core_ext.tuxanci.engine cimport ORDERS, Engine, unpack_orders
from core_ext.tuxanci.rules cimport (
    BOMBBALL,
    FIRE,
    HALF_TUX,
    LASER,
    MINE,
    MINES,
    PISTOL,
    STAY,
    SUBSTEPS,
    Box,
    overlap,
    swept,
)
from core_ext.tuxanci.state cimport MAX_SHOTS, NOBODY, RUNNING, Item, Shot, Tux, World


cdef enum Fate:  # in the order of `FATE_NAMES` in names.py
    CARRIED_OUT, DEAD, BLOCKED, COOLDOWN, NO_AMMO, NO_OTHER_GUN

cdef struct Order:
    int32_t tick, slot, action, fate


def find_orders(Engine engine not None, int32_t ticks):
    """Play the engine's commands up to that tick. Returns the bytes of an `Order` for each."""
    cdef const World* w = engine.world
    cdef bytearray memory = bytearray(4 * len(engine.journal) * sizeof(Order))
    cdef Order* orders = <Order*><char*>memory
    cdef Tux before[2]
    cdef Tux* tux
    cdef int32_t slot, tick, packed, count = 0
    ticks = min(ticks, len(engine.journal))
    while w.tick < ticks and w.outcome == RUNNING:
        before[0], before[1], tick = w.tuxes[0], w.tuxes[1], w.tick
        engine.run_one()
        packed = engine.journal[tick]
        for slot in range(2):
            tux = &before[slot]
            unpack_orders(tux, packed // ORDERS if slot else packed % ORDERS)
            if tux.move != STAY:
                orders[count] = Order(tick, slot, tux.move, move_fate(tux, &w.tuxes[slot]))
                count += 1
            if tux.trigger != NOBODY:
                fate = trigger_fate(tux, &w.tuxes[slot], tick)
                orders[count] = Order(tick, slot, tux.trigger, fate)
                count += 1
    return memoryview(memory)[:count * sizeof(Order)]


cdef Fate move_fate(const Tux* before, const Tux* after) noexcept:
    if before.now.facing != after.now.facing or before.now.frame != after.now.frame:
        return CARRIED_OUT
    return DEAD if before.now.dead or after.now.dead else BLOCKED


cdef Fate trigger_fate(const Tux* before, const Tux* after, int32_t tick) noexcept:
    if before.trigger == FIRE and after.fired > before.fired:
        return CARRIED_OUT
    if before.now.dead or after.now.dead:
        return DEAD
    if before.trigger != FIRE:
        return CARRIED_OUT if before.now.gun != after.now.gun else NO_OTHER_GUN
    if tick < before.ready_at:
        return COOLDOWN
    return BLOCKED if after.ready_at > before.ready_at else NO_AMMO  # a mine may find no room


def find_kills(Engine engine not None, int32_t ticks):
    """Play the engine's commands up to that tick.

    Returns, for each death: the tick, the victim's and the killer's slot, the gun, the victim's x
    and y, and whether the victim had a gun with which to shoot back. Also returns the last tick at
    which each slot fired, or 0.
    """
    cdef const World* w = engine.world
    cdef bytearray memory = bytearray(MAX_SHOTS * sizeof(Shot))
    cdef Shot* shots = <Shot*><char*>memory
    cdef Tux before[2]
    cdef const Tux* tux
    cdef int32_t slot, killer, gun, shot_count, version = -1
    cdef int32_t[2] last_gun = [PISTOL, PISTOL], last_bullets = [PISTOL, PISTOL]
    cdef int32_t[2] last_fired = [0, 0]
    kills, mines = [], set()
    while w.tick < ticks and w.outcome == RUNNING:
        before[0], before[1], shot_count = w.tuxes[0], w.tuxes[1], w.shot_count
        memcpy(shots, w.shots, shot_count * sizeof(Shot))
        engine.run_one()
        for slot in range(2):
            tux = &w.tuxes[slot]
            if tux.fired > before[slot].fired:
                # A tux walks before it fires, so it may have fired a gun that it has just found.
                gun = tux.now.gun if tux.pickups > before[slot].pickups else before[slot].now.gun
                last_gun[slot], last_fired[slot] = gun, w.tick
                last_bullets[slot] = gun if gun < LASER else last_bullets[slot]
        for slot in range(2):
            tux = &w.tuxes[slot]
            if tux.deaths == before[slot].deaths:
                continue
            killer = slot if tux.suicides > before[slot].suicides else 1 - slot
            gun = explosive_at(w, tux.now.box, killer, mines)
            if gun < 0:
                gun = shot_at(shots, shot_count, tux.now.box, killer)
                gun = last_gun[killer] if gun < 0 else last_bullets[killer] if gun < LASER else gun
            kills.append((
                w.tick,
                slot,
                killer,
                gun,
                tux.now.box.x + HALF_TUX,
                tux.now.box.y + HALF_TUX,
                before[slot].now.gun != MINES and before[slot].now.ammo[before[slot].now.gun] > 0,
            ))
        if version != <int32_t>w.hazards.version:
            version = w.hazards.version
            note_mines(w, mines)
    return kills, last_fired


cdef tuple centre_of(const Item* item):
    return item.box.x + item.box.width // 2, item.box.y + item.box.height // 2


cdef int note_mines(const World* w, set mines) except -1:
    cdef int32_t index
    for index in range(w.hazards.count):
        if w.hazards.items[index].kind == MINE:
            mines.add(centre_of(&w.hazards.items[index]))
    return 0


cdef int32_t explosive_at(const World* w, Box victim, int32_t killer, set mines) except -2:
    """The gun whose explosion covers the victim, or -1. An explosion keeps its mine's centre."""
    cdef const Item* item
    cdef int32_t index
    for index in range(w.hazards.count):
        item = &w.hazards.items[index]
        if item.kind != MINE and item.author == killer and overlap(item.box, victim):
            return MINES if centre_of(item) in mines else BOMBBALL
    return -1


cdef int32_t shot_at(const Shot* shots, int32_t count, Box victim, int32_t killer) noexcept:
    """The gun of the nearest shot about to reach the victim, or -1 at point-blank range."""
    cdef const Shot* shot
    cdef int32_t index, away, least = 0, gun = -1
    for index in range(count):
        shot = &shots[index]
        if shot.author == killer and overlap(
            swept(shot.box, shot.dx * SUBSTEPS, shot.dy * SUBSTEPS), victim
        ):
            away = abs(shot.box.x - victim.x) + abs(shot.box.y - victim.y)
            if gun < 0 or away < least:
                gun, least = shot.gun, away
    return gun
