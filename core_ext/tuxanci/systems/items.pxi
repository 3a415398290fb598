"""Guns, bonuses, mines and explosions on the ground; ids and free spots for whatever appears."""
from libc.stdint cimport int32_t
from libc.string cimport memmove

from core_ext.rng cimport random_between
from core_ext.tuxanci.field cimport NO_BLOCK, first_block, is_inside
from core_ext.tuxanci.rules cimport (
    BOMBBALL,
    DUAL,
    EXPLOSION,
    EXPLOSION_TICKS,
    GUNS,
    MINE,
    SPEED,
    Box,
    item_box,
)
from core_ext.tuxanci.state cimport (
    MAX_ITEMS,
    NOBODY,
    OBJECT_IDS,
    Item,
    ItemList,
    World,
    first_item,
    touches_tux,
)


cdef enum:
    ID_STRIDE = 309_017  # shares no factor with OBJECT_IDS, so every id comes up before any repeats
    SPOT_TRIES = 2000
    PICKUP_KINDS = 12


cdef bint is_in_use(const World* w, int32_t wanted) noexcept nogil:
    cdef int32_t index
    cdef bint found = False
    for index in range(w.tux_end):
        found |= w.tuxes[index].now.id == wanted
    for index in range(w.pickups.count):
        found |= w.pickups.items[index].id == wanted
    for index in range(w.hazards.count):
        found |= w.hazards.items[index].id == wanted
    for index in range(w.shot_count):
        found |= w.shots[index].id == wanted
    return found


cdef int32_t new_id(World* w) noexcept nogil:
    cdef int32_t fresh
    while True:
        w.ids_issued += 1
        fresh = 2 * <int32_t>(w.ids_issued * ID_STRIDE % OBJECT_IDS) + 1
        if w.ids_issued <= OBJECT_IDS or not is_in_use(w, fresh):
            return fresh


cdef bint is_free(const World* w, Box box) noexcept nogil:
    return (
        is_inside(w.ground, box)
        and first_block(w.ground, box) == NO_BLOCK
        and not touches_tux(w, box, NOBODY)
        and first_item(&w.pickups, box) == NOBODY
        and first_item(&w.hazards, box) == NOBODY
    )


cdef bint find_spot(World* w, Box* box) noexcept nogil:
    """Move the box to a random free place. Returns False if SPOT_TRIES tries find none."""
    for _ in range(SPOT_TRIES):
        box.x = random_between(&w.random, 0, w.ground.width - box.width)
        box.y = random_between(&w.random, 0, w.ground.height - box.height)
        if is_free(w, box[0]):
            return True
    return False


cdef bint add_item(World* w, int32_t kind, int32_t x, int32_t y, int32_t author) noexcept nogil:
    cdef ItemList* item_list = item_list_for(w, kind)
    if item_list.count == MAX_ITEMS:
        return False
    cdef Item* item = &item_list.items[item_list.count]
    item.id, item.kind, item.author, item.age = new_id(w), kind, author, 0
    item.box = item_box(kind, x, y)
    tell_item(w, item)
    item_list.count += 1
    item_list.version += 1
    return True


cdef void add_pickup(World* w) noexcept nogil:
    if w.pickups.count + w.hazards.count >= w.max_items:
        return
    cdef int32_t kind = DUAL + random_between(&w.random, 0, PICKUP_KINDS - 1)
    if kind > BOMBBALL:
        kind += SPEED - GUNS
    cdef Box box = item_box(kind, 0, 0)
    if find_spot(w, &box):
        add_item(w, kind, box.x, box.y, NOBODY)


cdef void remove_item(ItemList* item_list, int32_t index) noexcept nogil:
    item_list.count -= 1
    item_list.version += 1
    cdef Item* gap = &item_list.items[index]
    memmove(gap, gap + 1, (item_list.count - index) * sizeof(Item))


cdef void explode(World* w, Box source, int32_t author) noexcept nogil:
    cdef int32_t radius = item_box(EXPLOSION, 0, 0).width // 2
    cdef int32_t x = source.x + source.width // 2, y = source.y + source.height // 2
    add_item(w, EXPLOSION, x - radius, y - radius, author)
    w.disturbed = True


cdef void set_off(World* w, int32_t mine) noexcept nogil:
    cdef Item spent = w.hazards.items[mine]
    remove_item(&w.hazards, mine)
    explode(w, spent.box, spent.author)
    tell_gone(w, spent.id)


cdef void age_explosions(World* w) noexcept nogil:
    cdef int32_t index
    cdef Item* item
    for index in range(w.hazards.count - 1, -1, -1):
        item = &w.hazards.items[index]
        if item.kind != MINE:
            item.age += 1
            if item.age >= EXPLOSION_TICKS:
                remove_item(&w.hazards, index)
