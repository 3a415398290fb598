from libc.stdint cimport int32_t, int64_t

from core_ext.tinyhold.rules cimport Stats
from core_ext.tinyhold.state cimport Actor, World, allied, stats_of


cdef enum:
    HALF_DIAGONAL = 182  # half the diagonal of a tile, in world units


cdef int32_t use_weapon(World* w, Actor* a, Actor* target) noexcept nogil


cdef inline int32_t reach_for(const World* w, const Actor* a, const Actor* target) noexcept nogil:
    """The range, raised to reach the corners of a tile, since walks end in the tile's middle."""
    cdef const Stats* stats = stats_of(w, a)
    return max(
        stats.heal_range if allied(a, target) else stats.range,
        HALF_DIAGONAL - stats.radius - stats_of(w, target).radius,
    )


cdef inline int32_t blow_damage(
    const World* w, const Stats* stats, int32_t victim_type, int32_t roll
) noexcept nogil:
    """`roll` is from minus to plus the weapon's spread."""
    cdef int32_t damage = stats.damage + roll + stats.bonus[victim_type]
    return max(damage - w.rules.stats[victim_type].armor, w.rules.min_damage)


cdef inline int32_t mana_now(const World* w, const Actor* a) noexcept nogil:
    return min(a.mana + <int64_t>w.rules.mana_regen * (w.tick - a.mana_at), stats_of(w, a).max_mana)
