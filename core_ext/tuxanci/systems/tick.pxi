"""One tick, in the order of the original server."""
from libc.stdint cimport int32_t

from core_ext.rng cimport random_between
from core_ext.tuxanci.field cimport hits_solid
from core_ext.tuxanci.rules cimport FIRE, GHOST, NO_BONUS, STAY, SWITCH, is_direction
from core_ext.tuxanci.state cimport DECIDED, DRAW, NOBODY, TICK_LIMIT, Tux, World


cdef void act(World* w, Tux* tux, int32_t action) noexcept nogil:
    if w.news:
        tell_action(w, tux, action)
    if tux.now.dead:
        return
    if is_direction(action):
        walk(w, tux, action)
    elif action == FIRE:
        fire(w, tux)
    elif action == SWITCH:
        switch_gun(tux)


cdef inline Tux* in_turn(World* w, int32_t first, int32_t place) noexcept nogil:
    return &w.tuxes[first + place - (w.tux_end if first + place >= w.tux_end else 0)]


cdef void run_tick(World* w) noexcept nogil:
    # Chance decides who goes first, so that no slot wins the races for an item or a gap.
    cdef int32_t first = random_between(&w.random, 0, max(w.tux_end - 1, 0)), place
    cdef Tux* tux
    for place in range(w.tux_end):
        tux = in_turn(w, first, place)
        if tux.move != STAY and tux.now.id:
            act(w, tux, tux.move)
        if tux.trigger != NOBODY and tux.now.id:
            act(w, tux, tux.trigger)
        tux.move, tux.trigger = STAY, NOBODY
    if w.shot_count:
        fly_shots(w)
    if w.hazards.count:
        age_explosions(w)
    for place in range(w.tux_end):
        tux = in_turn(w, first, place)
        if tux.now.id:
            update_tux(w, tux)
    w.unit_ticks += w.tux_end + w.shot_count + w.pickups.count + w.hazards.count
    w.tick += 1
    judge(w)


cdef inline void update_tux(World* w, Tux* tux) noexcept nogil:
    if tux.now.dead:
        if w.tick >= tux.respawn_at:
            respawn(w, tux)
        return
    use_teleport(w, tux)
    reload(w, tux)
    if tux.now.bonus != NO_BONUS:
        tux.now.bonus_ticks = max(tux.now.bonus_ticks - 1, 0)
        if not tux.now.bonus_ticks:
            if tux.now.bonus != GHOST or not hits_solid(w.ground, tux.now.box):
                tux.now.bonus = NO_BONUS
                tell_tux(w, tux)
    touch_items(w, tux)
    continue_bursts(w, tux)


cdef inline void judge(World* w) noexcept nogil:
    cdef int32_t one = w.tuxes[0].now.score, other = w.tuxes[1].now.score
    if w.score_limit and max(one, other) >= w.score_limit:
        w.outcome = DRAW if one == other else DECIDED
    elif w.tick >= w.max_ticks:
        w.outcome = TICK_LIMIT
