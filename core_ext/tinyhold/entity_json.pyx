"""An entity as the JSON of section 6.2."""
from libc.string cimport memcpy, memset

from core_ext.tinyhold.rules cimport (
    GOLD,
    MANA_ONE,
    MAX_QUEUE,
    TILE,
    TILE_SHIFT,
    TYPE_COUNT,
    UNIT_TYPES,
    WOOD,
    Stats,
)
from core_ext.tinyhold.shown cimport cooldown_left, shown_target, shows_goal, train_progress
from core_ext.tinyhold.simulation cimport mana_now
from core_ext.tinyhold.space cimport Area, deposit_area, deposit_type, footprint_at
from core_ext.tinyhold.state cimport (
    ATTACKING,
    FOLLOWING,
    GATHERING,
    HOLDING,
    IDLE,
    MOVING,
    NOBODY,
    TO_DROPOFF,
    id_of,
    is_unit,
    stats_of,
)
from core_ext.tinyhold.text cimport point_at, put, put_flag, put_number, put_word

from core_ext.tinyhold import names

cdef const char* TYPES[TYPE_COUNT]
cdef const char* ORDERS[FOLLOWING + 1]
cdef const char* PHASES[TO_DROPOFF + 1]

point_at(TYPES, names.TYPE_NAMES)
point_at(ORDERS, names.ORDER_NAMES)
point_at(PHASES, names.PHASE_NAMES)


cdef char* put_tile(char* out, const char* label, Tile tile) noexcept nogil:
    return put(put_number(put_number(put(out, label), '{"tx":', tile.x), ',"ty":', tile.y), "}")


cdef char* put_goal(char* out, const char* label, const Lasting* a) noexcept nogil:
    return put_tile(out, label, a.goal) if a.has_goal else put(put(out, label), "null")


cdef char* put_place(char* out, int32_t x, int32_t y) noexcept nogil:
    out = put_number(put_number(out, ',"pos":{"x":', x), ',"y":', y)
    return put_tile(out, '},"tile":', Tile(x >> TILE_SHIFT, y >> TILE_SHIFT))


cdef char* put_footprint(char* out, Area area) noexcept nogil:
    out = put_tile(out, ',"origin":', Tile(area.left, area.top))
    out = put_number(out, ',"size":{"w":', area.right - area.left)
    return put(put_number(out, ',"h":', area.bottom - area.top), "}")


cdef char* put_centre(char* out, Area area) noexcept nogil:
    return put_place(
        out, (area.left + area.right) * (TILE // 2), (area.top + area.bottom) * (TILE // 2)
    )


cdef inline bint names_target(int32_t order) noexcept nogil:
    return order != IDLE and order != MOVING and order != HOLDING


cdef void show_unit(Shown* out, const World* w, const Actor* a) noexcept nogil:
    cdef Lasting* unit = &out.lasting
    out.step[X], out.step[Y], out.step[COOLDOWN] = a.x, a.y, cooldown_left(w, a)
    unit.order, unit.hidden, unit.walking = a.order, a.hidden, a.walking
    memcpy(unit.load, a.load, sizeof(a.load))
    if names_target(a.order):
        unit.target = shown_target(w, a)
    if (a.order == MOVING or a.order == ATTACKING) and shows_goal(a):
        unit.has_goal, unit.goal = True, a.goal
    if a.order == ATTACKING:
        unit.sweep = a.sweep
    if a.order == GATHERING:
        unit.phase, unit.deposit_type = a.phase, a.deposit_type
    if stats_of(w, a).heals:
        unit.mana = mana_now(w, a) // MANA_ONE
    if a.walking:
        unit.place, unit.stalled = a.destination, a.stalled


cdef void show_building(Shown* out, const World* w, const Actor* a) noexcept nogil:
    cdef Lasting* building = &out.lasting
    cdef int32_t i
    out.step[BUILD_PROGRESS], out.step[TRAIN_PROGRESS] = a.progress, train_progress(w, a)
    building.place, building.built, building.queue_length = a.post, a.built, a.queue_length
    for i in range(MAX_QUEUE):
        building.queue[i] = a.queue[i] if i < a.queue_length else 0
    if stats_of(w, a).trains and shows_goal(a):
        building.has_goal, building.goal = True, a.goal


cdef void show_actor(Shown* out, const World* w, const Actor* a) noexcept nogil:
    """A free place gives all zeros."""
    memset(out, 0, sizeof(Shown))
    if not a.uid:
        return
    out.step[ID], out.step[HP] = id_of(w, a), a.hp
    out.lasting.uid, out.lasting.type, out.lasting.owner = a.uid, a.type, a.owner
    if is_unit(a):
        show_unit(out, w, a)
    else:
        show_building(out, w, a)


cdef char* put_order(char* out, const Lasting* a) noexcept nogil:
    out = put_word(out, ',"order":{"kind":', ORDERS[a.order])
    if names_target(a.order):
        out = put(out, ',"target":')
        out = put(out, "null") if a.target == NOBODY else put_number(out, "", a.target)
    if a.order == MOVING or a.order == ATTACKING:
        out = put_goal(out, ',"to":', a)
    if a.order == ATTACKING:
        out = put_flag(out, ',"sweep":', a.sweep)
    if a.order == GATHERING:
        out = put_word(out, ',"phase":', PHASES[a.phase])
        out = put_word(out, ',"resource":', TYPES[a.deposit_type])
    return put(out, "}")


cdef char* put_health(char* out, const Stats* stats, const Shown* shown) noexcept nogil:
    return put_number(put_number(out, ',"hp":', shown.step[HP]), ',"maxHp":', stats.max_hp)


cdef char* put_unit(char* out, const Stats* stats, const Shown* shown) noexcept nogil:
    cdef const Lasting* a = &shown.lasting
    out = put_order(put_health(put_place(out, shown.step[X], shown.step[Y]), stats, shown), a)
    if a.load[GOLD] or a.load[WOOD]:
        out = put_number(out, ',"carrying":{"gold":', a.load[GOLD])
        out = put(put_number(out, ',"wood":', a.load[WOOD]), "}")
    if a.hidden:
        out = put(out, ',"hidden":true')
    out = put_number(out, ',"cooldown":', shown.step[COOLDOWN])
    if stats.heals:
        out = put_number(out, ',"mana":', a.mana)
    if a.walking:
        out = put_tile(out, ',"movement":{"destination":', a.place)
        out = put(put_number(out, ',"stalledTicks":', a.stalled), "}")
    return out


cdef char* put_building(char* out, const Stats* stats, const Shown* shown) noexcept nogil:
    cdef const Lasting* a = &shown.lasting
    cdef Area area = footprint_at(stats, a.place.x, a.place.y)
    cdef int32_t i
    out = put_footprint(put_health(put_centre(out, area), stats, shown), area)
    out = put_flag(out, ',"built":', a.built)
    out = put_number(out, ',"buildProgress":', shown.step[BUILD_PROGRESS])
    if stats.trains:
        out = put(out, ',"production":{"queue":[')
        for i in range(a.queue_length):
            out = put_word(put(out, ",") if i else out, "", TYPES[a.queue[i]])
        out = put_number(out, '],"progress":', shown.step[TRAIN_PROGRESS])
        out = put(put_goal(out, ',"rally":', a), "}")
    return out


cdef char* put_actor(char* out, const World* w, const Actor* actor) noexcept nogil:
    """The text is made from `Shown` alone, so a delta that compares those misses no change."""
    cdef Shown shown
    show_actor(&shown, w, actor)
    cdef const Lasting* a = &shown.lasting
    cdef const Stats* stats = &w.rules.stats[a.type]
    out = put_number(put_number(out, '{"id":', shown.step[ID]), ',"uid":', a.uid)
    out = put(out, ',"kind":"unit"') if a.type < UNIT_TYPES else put(out, ',"kind":"building"')
    out = put_number(put_word(out, ',"type":', TYPES[a.type]), ',"owner":', a.owner)
    if a.type < UNIT_TYPES:
        return put(put_unit(out, stats, &shown), "}")
    return put(put_building(out, stats, &shown), "}")


cdef char* put_deposit(char* out, const World* w, int32_t deposit) noexcept nogil:
    cdef Area area = deposit_area(w, deposit)
    out = put_number(put_number(out, '{"id":', deposit), ',"uid":', deposit + 1)
    out = put_word(out, ',"kind":"resource","type":', TYPES[deposit_type(w, deposit)])
    out = put_centre(put(out, ',"owner":-1'), area)
    return put(put_number(put_footprint(out, area), ',"amount":', w.amounts[deposit]), "}")
