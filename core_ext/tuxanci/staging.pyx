"""Applies a server's messages to a client's game. Tests also use it to set up positions.

Each function is named after a message, and takes and checks its numbers, without the check id.
"""
from libc.stdint cimport int32_t
from libc.string cimport memmove

from core_ext.tuxanci.engine cimport Engine
from core_ext.tuxanci.rules cimport (
    FRAMES,
    GUNS,
    HIDDEN,
    NO_BONUS,
    RESPAWN_TICKS,
    SPEED,
    is_direction,
    item_box,
    shot_box,
    tux_box,
)
from core_ext.tuxanci.simulation cimport claim_slot, die, item_list_for, leave, remove_item
from core_ext.tuxanci.state cimport (
    MAX_ITEMS,
    MAX_SHOTS,
    MAX_TUXES,
    NOBODY,
    Item,
    ItemList,
    Shot,
    Status,
    Tux,
    World,
)

cdef enum:
    FAR = 30_000
    MANY = 100_000_000
    FASTEST = 100


cdef int32_t within(value, int32_t low, int32_t high) except? -1:
    if not low <= value <= high:
        raise ValueError(f"{value} is not from {low} to {high}")
    return value


cdef int32_t place(value) except? -1:
    return within(value, -FAR, FAR)


cdef int32_t direction(int32_t value) except -1:
    if not is_direction(value):
        raise ValueError(f"{value} is not a direction")
    return value


cpdef int32_t slot_with(Engine engine, int32_t tux_id) except -2:
    """The slot of the tux with this id, or -1."""
    if engine is None:
        raise TypeError("expected an Engine")
    cdef int32_t slot
    for slot in range(engine.world.tux_end):
        if tux_id and engine.world.tuxes[slot].now.id == tux_id:
            return slot
    return NOBODY


def newtux(Engine engine not None, fields):
    """Returns the tux's slot. A hidden tux that is known already keeps its place."""
    tux_id, x, y, dead, facing, frame, score, gun, bonus, *ammo, bonus_ticks, unarmed = fields
    cdef World* w = engine.world
    cdef Status now
    now.id, now.box = within(tux_id, 1, MANY), tux_box(place(x), place(y))
    now.dead, now.facing = within(dead, 0, 1), direction(facing)
    now.frame = within(frame, 0, FRAMES)
    now.score, now.gun = within(score, -MANY, MANY), within(gun, 0, GUNS - 1)
    now.bonus = NO_BONUS if bonus == NO_BONUS else within(bonus, SPEED, HIDDEN)
    now.bonus_ticks, now.unarmed_ticks = within(bonus_ticks, 0, MANY), within(unarmed, 0, MANY)
    cdef int32_t index, slot = slot_with(engine, now.id)
    for index in range(GUNS):
        now.ammo[index] = within(ammo.pop(0), 0, MANY)
    if slot == NOBODY:
        slot = min(set(range(MAX_TUXES)).difference(engine.slots), default=NOBODY)
        if slot == NOBODY:
            raise ValueError(f"a game has at most {MAX_TUXES} players")
        claim_slot(w, slot)
    elif now.bonus == HIDDEN:
        now.box = w.tuxes[slot].now.box
    cdef Tux* tux = &w.tuxes[slot]
    if now.dead and not tux.now.dead:
        tux.respawn_at = w.tick + RESPAWN_TICKS
    tux.now = tux.told = now
    tux.told_count, tux.told_at = tux.told_count + 1, w.tick
    return slot


def movetux(Engine engine not None, fields):
    tux_id, x, y = fields
    engine.tux_at(slot_with(engine, tux_id)).now.box = tux_box(place(x), place(y))


def kill(Engine engine not None, fields):
    tux_id, = fields
    die(engine.world, engine.tux_at(slot_with(engine, tux_id)))


def shot(Engine engine not None, fields):
    shot_id, x, y, dx, dy, facing, gun, author, hits_author = fields
    cdef World* w = engine.world
    cdef Shot new
    new.id, new.facing = within(shot_id, 1, MANY), direction(facing)
    new.gun = within(gun, 0, GUNS - 1)
    new.box = shot_box(new.gun, new.facing, place(x), place(y))
    new.dx, new.dy = within(dx, -FASTEST, FASTEST), within(dy, -FASTEST, FASTEST)
    new.author, new.hits_author = slot_with(engine, author), within(hits_author, 0, 1)
    new.unseen, new.is_quiet = 0, False
    remove_shot(w, new.id)
    if w.shot_count < MAX_SHOTS:
        w.shots[w.shot_count] = new
        w.shot_count += 1


def additem(Engine engine not None, fields):
    item_id, kind, x, y, _, frame, author = fields
    cdef Item new
    new.id, new.kind = within(item_id, 1, MANY), within(kind, 0, HIDDEN)
    new.box = item_box(new.kind, place(x), place(y))
    new.author, new.age = slot_with(engine, author), within(frame, 0, MANY)
    cdef ItemList* item_list = item_list_for(engine.world, new.kind)
    remove_from(item_list, new.id)
    if item_list.count < MAX_ITEMS:
        item_list.items[item_list.count] = new
        item_list.count += 1
        item_list.version += 1


def delete(Engine engine not None, fields):
    gone_id, = fields
    cdef int32_t slot = slot_with(engine, gone_id)
    if slot != NOBODY:
        leave(engine.world, slot)
    remove_shot(engine.world, gone_id)
    remove_from(&engine.world.pickups, gone_id)
    remove_from(&engine.world.hazards, gone_id)


cdef void remove_shot(World* w, int32_t shot_id) noexcept:
    cdef int32_t index
    for index in range(w.shot_count):
        if w.shots[index].id == shot_id:
            w.shot_count -= 1
            memmove(&w.shots[index], &w.shots[index + 1], (w.shot_count - index) * sizeof(Shot))
            return


cdef void remove_from(ItemList* item_list, int32_t item_id) noexcept:
    cdef int32_t index
    for index in range(item_list.count):
        if item_list.items[index].id == item_id:
            remove_item(item_list, index)
            return
