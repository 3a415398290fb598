"""Joining, leaving, dying, scoring and coming back."""
from libc.stdint cimport int32_t
from libc.string cimport memset

from core_ext.rng cimport random_between
from core_ext.tuxanci.rules cimport (
    DOWN,
    GUNS,
    NO_BONUS,
    PISTOL,
    RESPAWN_TICKS,
    ROUNDS,
    TELEPORT,
    Box,
)
from core_ext.tuxanci.state cimport NOBODY, Tux, World, slot_of


cdef void place_anywhere(World* w, Tux* tux) noexcept nogil:
    cdef Box box = w.ground.fallback_spawn
    tux.now.box = box if find_spot(w, &box) else w.ground.fallback_spawn
    w.disturbed = True


cdef Tux* claim_slot(World* w, int32_t slot) noexcept nogil:
    cdef Tux* tux = &w.tuxes[slot]
    memset(tux, 0, sizeof(Tux))
    tux.trigger, tux.now.facing, tux.now.bonus = NOBODY, DOWN, NO_BONUS
    w.present |= 1U << slot
    w.tux_end = max(w.tux_end, slot + 1)
    return tux


cdef void join(World* w, int32_t slot) noexcept nogil:
    cdef Tux* tux = claim_slot(w, slot)
    cdef int32_t index
    place_anywhere(w, tux)
    tux.now.id = new_id(w)
    tux.now.gun = random_between(&w.random, 0, GUNS - 1)
    tux.now.ammo[tux.now.gun] = ROUNDS
    for index in range(w.shot_count):
        w.shots[index].unseen |= 1U << slot
    tell_tux(w, tux)


cdef void leave(World* w, int32_t slot) noexcept nogil:
    cdef int32_t index
    w.tuxes[slot].now.id = 0
    w.present &= ~(1U << slot)
    for index in range(w.shot_count):
        w.shots[index].unseen &= w.present
        if w.shots[index].author == slot:
            w.shots[index].author = NOBODY
    for index in range(w.hazards.count):
        if w.hazards.items[index].author == slot:
            w.hazards.items[index].author = NOBODY
            w.hazards.version += 1


cdef bint hit(World* w, Tux* tux, int32_t author) noexcept nogil:
    """Strike a living tux. Returns False if its TELEPORT bonus saved it."""
    cdef Tux* scorer
    if tux.now.bonus == TELEPORT:
        place_anywhere(w, tux)
        tell_tux(w, tux)
        return False
    if author != NOBODY:
        scorer = &w.tuxes[author]
        if author == slot_of(w, tux):
            scorer.now.score -= 1
            scorer.suicides += 1
        else:
            scorer.now.score += 1
            scorer.kills += 1
        tell_tux(w, scorer)
    tell_death(w, tux)
    die(w, tux)
    return True


cdef void die(World* w, Tux* tux) noexcept nogil:
    memset(tux.now.ammo, 0, sizeof(tux.now.ammo))
    memset(tux.bursts, 0, sizeof(tux.bursts))
    tux.now.dead, tux.now.gun, tux.now.bonus = True, PISTOL, NO_BONUS
    tux.now.ammo[tux.now.gun] = ROUNDS
    tux.now.bonus_ticks = tux.now.unarmed_ticks = 0
    tux.respawn_at = w.tick + RESPAWN_TICKS
    tux.deaths += 1
    w.disturbed = True  # if it was a ghost, its shots no longer pass through walls


cdef void respawn(World* w, Tux* tux) noexcept nogil:
    """Bring a dead tux back, at a random place.

    A client revives it where it lies, without waiting for the server. Otherwise one lost datagram
    would leave the tux dead for good.
    """
    tux.now.dead = False
    if not w.predicting:
        place_anywhere(w, tux)
        add_pickup(w)
        tell_tux(w, tux)
