"""Collects the messages that a server must send, as (command, recipients' slot bits, numbers).

The server adds the names and check ids. If nobody collects the messages, each costs only one `if`.
"""
from libc.stdint cimport int32_t, uint32_t

from core_ext.tuxanci.rules cimport GUNS, HIDDEN, Box
from core_ext.tuxanci.state cimport NOBODY, Item, Shot, Status, Tux, World, is_nearby, slot_of


cdef enum:
    NOWHERE = -100


cdef int post(World* w, str command, uint32_t audience, tuple fields) except -1:
    (<list>w.news).append((command, audience, fields))
    return 0


cdef inline int32_t author_id(const World* w, int32_t author) noexcept:
    return NOBODY if author == NOBODY else w.tuxes[author].now.id


cdef tuple tux_fields(const Tux* tux):
    cdef const Status* now = &tux.now
    cdef Box box = Box(NOWHERE, NOWHERE, 0, 0) if now.bonus == HIDDEN else now.box
    return (
        now.id, box.x, box.y, <int>now.dead, now.facing, now.frame, now.score, now.gun, now.bonus,
        *[now.ammo[gun] for gun in range(GUNS)], now.bonus_ticks, now.unarmed_ticks,
    )


cdef tuple item_fields(const World* w, const Item* item):
    return item.id, item.kind, item.box.x, item.box.y, 0, item.age, author_id(w, item.author)


cdef uint32_t near_others(const World* w, const Tux* tux) noexcept nogil:
    cdef uint32_t audience = 0
    cdef int32_t slot
    for slot in range(w.tux_end):
        audience |= <uint32_t>is_nearby(w.tuxes[slot].now.box, tux.now.box) << slot
    return audience & w.present & ~(1U << slot_of(w, tux))


cdef void tell_tux(World* w, Tux* tux) noexcept nogil:
    if w.predicting:
        return
    tux.told, tux.told_at = tux.now, w.tick
    tux.told_count += 1
    if w.news:
        with gil:
            post(w, "newtux", w.present, tux_fields(tux))


cdef void tell_action(World* w, const Tux* tux, int32_t action) noexcept nogil:
    if w.news and tux.now.bonus != HIDDEN:
        with gil:
            post(w, "event", near_others(w, tux), (tux.now.id, action))


cdef void tell_tux_moved(World* w, const Tux* tux) noexcept nogil:
    cdef uint32_t audience = 1U << slot_of(w, tux) if tux.now.bonus == HIDDEN else w.present
    if w.news:
        with gil:
            post(w, "module movetux", audience, (tux.now.id, tux.now.box.x, tux.now.box.y))


cdef void tell_death(World* w, const Tux* tux) noexcept nogil:
    if w.news:
        with gil:
            post(w, "kill", w.present, (tux.now.id,))


cdef void tell_shot(World* w, const Shot* shot, uint32_t audience) noexcept nogil:
    cdef Box box = shot.box
    if w.news:
        with gil:
            post(w, "shot", audience, (
                shot.id, box.x, box.y, shot.dx, shot.dy, shot.facing, shot.gun,
                author_id(w, shot.author), <int>shot.hits_author,
            ))


cdef void tell_shot_moved(World* w, const Shot* shot) noexcept nogil:
    if w.news:
        with gil:
            fields = shot.id, shot.box.x, shot.box.y, shot.dx, shot.dy, shot.facing
            post(w, "module moveshot", w.present & ~shot.unseen, fields)


cdef void tell_item(World* w, const Item* item) noexcept nogil:
    if w.news:
        with gil:
            post(w, "additem", w.present, item_fields(w, item))


cdef void tell_gone(World* w, int32_t gone_id) noexcept nogil:
    if w.news:
        with gil:
            post(w, "del", w.present, (gone_id,))
