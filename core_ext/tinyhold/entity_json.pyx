"""An entity as the JSON of section 6.2."""
from cpython.unicode cimport PyUnicode_AsUTF8

from core_ext.grid.bitgrid cimport Tile
from core_ext.tinyhold.rules cimport GOLD, MANA_ONE, TILE, TILE_SHIFT, TYPE_COUNT, WOOD
from core_ext.tinyhold.shown cimport cooldown_left, shown_target, shows_goal, train_progress
from core_ext.tinyhold.simulation cimport carries, mana_now
from core_ext.tinyhold.space cimport Area, deposit_area, deposit_type, footprint_of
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
from core_ext.tinyhold.text cimport put, put_flag, put_number, put_word

from core_ext.tinyhold import names

cdef const char* TYPES[TYPE_COUNT]
cdef const char* ORDERS[FOLLOWING + 1]
cdef const char* PHASES[TO_DROPOFF + 1]


cdef int point_at(const char** words, tuple texts) except -1:
    # The pointers stay valid: they point into the strings themselves, which `names` keeps alive.
    for index, text in enumerate(texts):
        words[index] = PyUnicode_AsUTF8(text)
    return 0


point_at(TYPES, names.TYPE_NAMES)
point_at(ORDERS, names.ORDER_NAMES)
point_at(PHASES, names.PHASE_NAMES)


cdef char* put_tile(char* out, const char* label, Tile tile) noexcept nogil:
    return put(put_number(put_number(put(out, label), '{"tx":', tile.x), ',"ty":', tile.y), "}")


cdef char* put_goal(char* out, const char* label, const Actor* a) noexcept nogil:
    return put_tile(out, label, a.goal) if shows_goal(a) else put(put(out, label), "null")


cdef char* put_place(char* out, int32_t x, int32_t y) noexcept nogil:
    out = put_number(put_number(out, ',"pos":{"x":', x), ',"y":', y)
    return put_tile(out, '},"tile":', Tile(x >> TILE_SHIFT, y >> TILE_SHIFT))


cdef char* put_footprint(char* out, Area area) noexcept nogil:
    out = put_tile(out, ',"origin":', Tile(area.left, area.top))
    out = put_number(out, ',"size":{"w":', area.right - area.left)
    return put(put_number(out, ',"h":', area.bottom - area.top), "}")


cdef char* put_order(char* out, const World* w, const Actor* a) noexcept nogil:
    cdef int32_t target = shown_target(w, a)
    out = put_word(out, ',"order":{"kind":', ORDERS[a.order])
    if a.order != IDLE and a.order != MOVING and a.order != HOLDING:
        out = put(out, ',"target":')
        out = put(out, "null") if target == NOBODY else put_number(out, "", target)
    if a.order == MOVING or a.order == ATTACKING:
        out = put_goal(out, ',"to":', a)
    if a.order == ATTACKING:
        out = put_flag(out, ',"sweep":', a.sweep)
    if a.order == GATHERING:
        out = put_word(out, ',"phase":', PHASES[a.phase])
        out = put_word(out, ',"resource":', TYPES[a.deposit_type])
    return put(out, "}")


cdef char* put_unit(char* out, const World* w, const Actor* a, bint whole) noexcept nogil:
    out = put_order(out, w, a)
    if carries(a):
        out = put_number(out, ',"carrying":{"gold":', a.load[GOLD])
        out = put(put_number(out, ',"wood":', a.load[WOOD]), "}")
    if a.hidden:
        out = put(out, ',"hidden":true')
    if whole:
        out = put_number(out, ',"cooldown":', cooldown_left(w, a))
    if stats_of(w, a).heals:
        out = put_number(out, ',"mana":', mana_now(w, a) // MANA_ONE)
    if a.walking:
        out = put_tile(out, ',"movement":{"destination":', a.destination)
        out = put(put_number(out, ',"stalledTicks":', a.stalled), "}")
    return out


cdef char* put_building(char* out, const World* w, const Actor* a, bint whole) noexcept nogil:
    cdef int32_t i
    out = put_flag(put_footprint(out, footprint_of(w, a)), ',"built":', a.built)
    if whole:
        out = put_number(out, ',"buildProgress":', a.progress)
    if stats_of(w, a).trains:
        out = put(out, ',"production":{"queue":[')
        for i in range(a.queue_length):
            out = put_word(put(out, ",") if i else out, "", TYPES[a.queue[i]])
        if whole:
            out = put_number(out, '],"progress":', train_progress(w, a))
        out = put(put_goal(out, ',"rally":', a), "}")
    return out


cdef char* put_actor(char* out, const World* w, const Actor* a) noexcept nogil:
    out = put_number(put_number(out, '{"id":', id_of(w, a)), ',"uid":', a.uid)
    out = put(out, ',"kind":"unit"') if is_unit(a) else put(out, ',"kind":"building"')
    out = put_number(put_word(out, ',"type":', TYPES[a.type]), ',"owner":', a.owner)
    out = put_number(put_place(out, a.x, a.y), ',"hp":', a.hp)
    out = put_number(out, ',"maxHp":', stats_of(w, a).max_hp)
    return put(put_unit(out, w, a, True) if is_unit(a) else put_building(out, w, a, True), "}")


cdef char* put_lasting(char* out, const World* w, const Actor* a) noexcept nogil:
    out = put_number(out, "", a.uid)  # it settles the type and the owner
    return put_unit(out, w, a, False) if is_unit(a) else put_building(out, w, a, False)


cdef char* put_deposit(char* out, const World* w, int32_t deposit) noexcept nogil:
    cdef Area area = deposit_area(w, deposit)
    out = put_number(put_number(out, '{"id":', deposit), ',"uid":', deposit + 1)
    out = put_word(out, ',"kind":"resource","type":', TYPES[deposit_type(w, deposit)])
    out = put_place(
        put(out, ',"owner":-1'),
        (area.left + area.right) * (TILE // 2),
        (area.top + area.bottom) * (TILE // 2),
    )
    return put(put_number(put_footprint(out, area), ',"amount":', w.amounts[deposit]), "}")
