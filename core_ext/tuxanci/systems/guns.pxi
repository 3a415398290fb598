"""Firing, switching and reloading."""
from libc.stdint cimport int32_t

from core_ext.tuxanci.rules cimport (
    AMMO,
    BOMBBALL,
    COOLDOWN_TICKS,
    DOWN,
    DUAL,
    DUAL_SPREAD,
    FOUR_WAY,
    GUNS,
    HALF_TUX,
    LASER,
    LASER_LENGTH,
    LEFT,
    MINE,
    MINES,
    PISTOL,
    RELOAD_TICKS,
    RIGHT,
    ROUNDS,
    SCATTER,
    TICK_MS,
    TOMMY,
    UP,
    along_x,
    along_y,
    item_box,
    shot_box,
    shot_speed,
)
from core_ext.tuxanci.state cimport BURSTS, MAX_SHOTS, Burst, Shot, Tux, World, slot_of


cdef enum:
    MINE_BEHIND = 30
    TOMMY_PULSES = 10
    TOMMY_PULSE_MS = 100
    LASER_PULSES = 50
    LASER_PULSE_MS = 10


cdef void fire(World* w, Tux* tux) noexcept nogil:
    cdef int32_t gun = tux.now.gun
    if w.tick < tux.ready_at or tux.now.ammo[gun] <= 0:
        return
    tux.ready_at = w.tick + COOLDOWN_TICKS
    if gun == MINES:
        if not lay_mine(w, tux):
            return
    elif not w.predicting:
        if gun == TOMMY or gun == LASER:
            tux.bursts[tux.bursts[0].pulses_left > 0] = Burst(
                gun, TOMMY_PULSES if gun == TOMMY else LASER_PULSES, 0
            )
        else:
            pulse(w, tux, gun)
    tux.fired += 1
    if gun == MINES or tux.now.bonus != AMMO:
        tux.now.ammo[gun] -= 1
        if not tux.now.ammo[gun]:
            switch_gun(tux)


cdef bint lay_mine(World* w, const Tux* tux) noexcept nogil:
    cdef int32_t x = tux.now.box.x + HALF_TUX - MINE_BEHIND * along_x(tux.now.facing)
    cdef int32_t y = tux.now.box.y + HALF_TUX - MINE_BEHIND * along_y(tux.now.facing)
    if not is_free(w, item_box(MINE, x, y)):
        return False
    return w.predicting or add_item(w, MINE, x, y, slot_of(w, tux))


cdef void switch_gun(Tux* tux) noexcept nogil:
    cdef int32_t offset, gun
    for offset in range(1, GUNS):
        gun = (tux.now.gun + offset) % GUNS
        if tux.now.ammo[gun] > 0:
            tux.now.gun = gun
            return


cdef void reload(World* w, Tux* tux) noexcept nogil:
    cdef int32_t gun
    if tux.now.ammo[tux.now.gun] > 0:
        return
    for gun in range(GUNS):
        if tux.now.ammo[gun] > 0:
            return
    tux.now.gun = PISTOL
    tux.now.unarmed_ticks += 1
    if tux.now.unarmed_ticks >= RELOAD_TICKS:
        tux.now.ammo[tux.now.gun], tux.now.unarmed_ticks = ROUNDS, 0
        tell_tux(w, tux)


cdef void continue_bursts(World* w, Tux* tux) noexcept nogil:
    cdef int32_t index
    cdef Burst* burst
    for index in range(BURSTS):
        burst = &tux.bursts[index]
        while burst.pulses_left and burst.due_ms <= 0:
            pulse(w, tux, burst.gun)
            burst.pulses_left -= 1
            burst.due_ms += TOMMY_PULSE_MS if burst.gun == TOMMY else LASER_PULSE_MS
        if burst.pulses_left:
            burst.due_ms -= TICK_MS


cdef void pulse(World* w, const Tux* tux, int32_t gun) noexcept nogil:
    if tux.now.bonus == FOUR_WAY:
        volley(w, tux, gun, UP)
        volley(w, tux, gun, RIGHT)
        volley(w, tux, gun, LEFT)
        volley(w, tux, gun, DOWN)
    else:
        volley(w, tux, gun, tux.now.facing)


cdef void volley(World* w, const Tux* tux, int32_t gun, int32_t facing) noexcept nogil:
    cdef int32_t drift, ahead
    if gun == DUAL:
        launch(w, tux, gun, facing, 0, -DUAL_SPREAD, 0)
        launch(w, tux, gun, facing, 0, DUAL_SPREAD, 0)
    elif gun == SCATTER:
        for drift in range(-2, 3):
            launch(w, tux, gun, facing, 0, 0, drift)
    elif gun == LASER:
        ahead = LASER_LENGTH if facing == UP or facing == LEFT else 0
        launch(w, tux, gun, facing, ahead, 0, 0)
        launch(w, tux, gun, facing, ahead + LASER_LENGTH, 0, 0)
    else:
        launch(w, tux, gun, facing, 0, 0, 0)


cdef void launch(
    World* w, const Tux* tux, int32_t gun, int32_t facing, int32_t ahead, int32_t aside,
    int32_t drift,
) noexcept nogil:
    if w.shot_count == MAX_SHOTS:
        return
    cdef int32_t dx = along_x(facing), dy = along_y(facing), speed = shot_speed(gun)
    cdef Shot* shot = &w.shots[w.shot_count]
    shot.id, shot.facing = new_id(w), facing
    shot.gun = gun if gun == LASER or gun == BOMBBALL else PISTOL
    shot.box = shot_box(
        shot.gun,
        facing,
        tux.now.box.x + HALF_TUX + (dx * ahead if dx else aside),
        tux.now.box.y + HALF_TUX + (dy * ahead if dy else aside),
    )
    shot.dx, shot.dy = dx * speed if dx else drift, dy * speed if dy else drift
    shot.author, shot.hits_author, shot.unseen = slot_of(w, tux), False, w.present
    w.shot_count += 1
