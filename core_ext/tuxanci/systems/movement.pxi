"""Walking, and what a tux walks into."""
from libc.stdint cimport int32_t

from core_ext.rng cimport random_between
from core_ext.tuxanci.field cimport NO_BLOCK, first_block, hits_solid, is_inside
from core_ext.tuxanci.rules cimport (
    BONUS_TICKS,
    DOWN,
    FRAMES,
    GHOST,
    GUNS,
    LEFT,
    MINE,
    RIGHT,
    ROUNDS,
    UP,
    Box,
    overlap,
    tux_box,
)
from core_ext.tuxanci.state cimport NOBODY, Item, Tux, World, first_item, slot_of, touches_tux


cdef enum:
    EXIT_BEFORE = 50  # from a teleport's top or left side
    EXIT_AFTER = 20


cdef void walk(World* w, Tux* tux, int32_t direction) noexcept nogil:
    cdef Box box = tux.now.box
    if tux.now.facing != direction:
        tux.now.facing = direction
    elif take_step(w, &tux.now, direction, &box):
        if tux.now.bonus == GHOST or not touches_tux(w, box, slot_of(w, tux)):
            tux.now.box, tux.now.frame = box, (tux.now.frame + 1) % FRAMES
            touch_items(w, tux)


cdef void touch_items(World* w, Tux* tux) noexcept nogil:
    cdef int32_t index
    cdef const Item* item
    if w.predicting:
        return
    for index in range(w.pickups.count - 1, -1, -1):
        if overlap(w.pickups.items[index].box, tux.now.box):
            pick_up(w, tux, index)
    while not tux.now.dead and tux.now.bonus != GHOST:
        index = first_item(&w.hazards, tux.now.box)
        if index == NOBODY:
            return
        item = &w.hazards.items[index]
        if item.kind != MINE:
            hit(w, tux, item.author)
            return
        set_off(w, index)


cdef void pick_up(World* w, Tux* tux, int32_t index) noexcept nogil:
    cdef Item item = w.pickups.items[index]
    if item.kind < GUNS:
        tux.now.gun, tux.now.unarmed_ticks = item.kind, 0
        tux.now.ammo[item.kind] += ROUNDS
    elif tux.now.bonus == GHOST and hits_solid(w.ground, tux.now.box):
        return  # another bonus would leave it stuck in the wall
    else:
        tux.now.bonus, tux.now.bonus_ticks = item.kind, BONUS_TICKS
    tux.pickups += 1
    remove_item(&w.pickups, index)
    tell_gone(w, item.id)
    tell_tux(w, tux)
    add_pickup(w)


cdef int32_t other_teleport(World* w, int32_t block) noexcept nogil:
    cdef int32_t first = w.ground.first_teleport, last = w.ground.block_count - 1
    if last <= first:
        return NO_BLOCK
    cdef int32_t other = random_between(&w.random, first, last - 1)
    return other + (other >= block)


cdef void use_teleport(World* w, Tux* tux) noexcept nogil:
    if w.ground.first_teleport == w.ground.block_count or tux.now.bonus == GHOST or w.predicting:
        return
    cdef int32_t block = first_block(w.ground, tux.now.box), facing = tux.now.facing
    if block < w.ground.first_teleport:
        return
    block = other_teleport(w, block)
    if block == NO_BLOCK:
        return
    cdef Box pad = w.ground.blocks[block].box
    cdef Box box = tux_box(pad.x + pad.width // 2, pad.y + pad.height // 2)
    if facing == UP:
        box.y = pad.y - EXIT_BEFORE
    elif facing == DOWN:
        box.y = pad.y + pad.height + EXIT_AFTER
    elif facing == LEFT:
        box.x = pad.x - EXIT_BEFORE
    elif facing == RIGHT:
        box.x = pad.x + pad.width + EXIT_AFTER
    if is_inside(w.ground, box) and not hits_solid(w.ground, box):
        if not touches_tux(w, box, slot_of(w, tux)):
            tux.now.box = box
            tell_tux_moved(w, tux)
