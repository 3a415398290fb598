"""One blow or one heal, and the timers that it sets."""
from libc.stdint cimport int32_t

from core_ext.rng cimport random_between
from core_ext.tinyhold.rules cimport Stats
from core_ext.tinyhold.state cimport Actor, World, allied, stats_of, wound


cdef enum:
    MANA_WAIT_TICKS = 8
    MAX_WOUNDS = 1 << 24  # far past any hit points; keeps a tick's sum from overflowing


cdef int32_t heal(World* w, Actor* a, Actor* patient) noexcept nogil:
    cdef const Stats* stats = stats_of(w, a)
    cdef int32_t mana = mana_now(w, a)
    if mana < stats.mana_cost:
        return w.tick + MANA_WAIT_TICKS
    a.mana, a.mana_at = mana - stats.mana_cost, w.tick
    a.ready_at = w.tick + stats.heal_cooldown
    wound(w, patient, -stats.heal_amount)
    return a.ready_at


cdef int32_t strike(World* w, Actor* a, Actor* victim) noexcept nogil:
    cdef const Stats* stats = stats_of(w, a)
    cdef int32_t aimed_at = a.stood_at + stats.aim - a.aim, roll
    if w.tick < aimed_at:
        return aimed_at
    roll = random_between(&w.random, -stats.spread, stats.spread)
    if victim.wounds < MAX_WOUNDS:
        wound(w, victim, blow_damage(w, stats, victim.type, roll))
    victim.struck_by = a.index
    a.ready_at = w.tick + stats.cooldown
    a.rooted_until = w.tick + stats.recovery
    a.aim, a.stood_at = 0, w.tick
    return a.ready_at


cdef int32_t use_weapon(World* w, Actor* a, Actor* target) noexcept nogil:
    """Strike an enemy or heal an ally. The actor stands in range. Returns the tick to try again."""
    if w.tick < a.ready_at:
        return a.ready_at
    return heal(w, a, target) if allied(a, target) else strike(w, a, target)
