"""How an actor picks a target: the nearest unit, else a tower, else any building (section 14)."""
from libc.stdint cimport int32_t

from core_ext.numeric cimport clamp, squared
from core_ext.tinyhold.rules cimport Stats
from core_ext.tinyhold.space cimport (
    Nearby,
    actors_in,
    area_around,
    gap_between,
    narrow,
    next_nearby,
)
from core_ext.tinyhold.state cimport (
    BUILDINGS,
    NEVER,
    ON_FIELD,
    SHUNNED,
    TEAM_0,
    UNITS,
    Actor,
    World,
    allied,
    is_unit,
    stats_of,
    team_of,
)


cdef enum:
    UNARMED_PENALTY = 1 << 20  # more than any gap


cdef inline bint worth_targeting(const World* w, const Actor* a, const Actor* other) noexcept nogil:
    return not other.hidden and (not allied(a, other) or other.hp < stats_of(w, other).max_hp)


cdef inline void shun(Actor* a, const Actor* other) noexcept nogil:
    cdef int32_t i
    for i in range(SHUNNED - 1, 0, -1):
        a.shunned[i] = a.shunned[i - 1]
    a.shunned[0] = other.uid


cdef inline bint is_shunned(const Actor* a, const Actor* other) noexcept nogil:
    cdef int32_t i
    for i in range(SHUNNED):
        if a.shunned[i] == other.uid:
            return True
    return False


cdef inline int32_t margin_for(const World* w, const Actor* a, int32_t kind) noexcept nogil:
    """The most by which the distance between two centres can exceed that between the edges."""
    cdef int32_t corner = w.rules.max_half_footprint * 3 // 2
    cdef int32_t other = w.rules.max_radius if kind == UNITS else max(w.rules.max_radius, corner)
    return other + (stats_of(w, a).radius if is_unit(a) else corner) + 1


cdef Actor* nearest(
    const World* w, const Actor* a, int32_t kind, int32_t team, int32_t reach, int32_t sight
) noexcept nogil:
    cdef int32_t margin = margin_for(w, a, kind), bound = sight + margin
    cdef Nearby near = actors_in(area_around(w, a.x, a.y, bound), kind, TEAM_0 + team)
    cdef Actor* found = NULL
    cdef Actor* other
    cdef int32_t least = NEVER, gap
    while next_nearby(w, &near):
        other = near.actor
        if squared(other.x - a.x, other.y - a.y) > bound * bound:
            continue
        gap = gap_between(w, a, other)
        if gap > sight or gap >= least or other == a or not worth_targeting(w, a, other):
            continue
        if gap > reach and gap >= w.rules.shun_range and is_shunned(a, other):
            continue
        if kind == BUILDINGS and not stats_of(w, other).attacks:
            gap += UNARMED_PENALTY
        if gap < least:
            found, least = other, gap
            # Only a nearer actor can be better. In a battle, this skips most of the crowd.
            bound = clamp(gap, 0, sight) + margin
            narrow(w, &near, area_around(w, a.x, a.y, bound))
    return found


cdef Actor* pick_target(const World* w, const Actor* a, int32_t sight) noexcept nogil:
    """The best target within `sight` or the actor's own range. A healer prefers a wounded ally."""
    cdef const Stats* stats = stats_of(w, a)
    cdef int32_t team = team_of(a.owner)
    cdef Actor* found = NULL
    if stats.heals:
        found = nearest(w, a, UNITS, team, stats.heal_range, max(sight, stats.heal_range))
    if found or not stats.attacks:
        return found
    sight = max(sight, stats.range)
    cdef Nearby anyone = actors_in(
        area_around(w, a.x, a.y, sight + margin_for(w, a, ON_FIELD)), ON_FIELD, TEAM_0 + 1 - team
    )
    if not next_nearby(w, &anyone):
        return NULL
    found = nearest(w, a, UNITS, 1 - team, stats.range, sight)
    return found if found else nearest(w, a, BUILDINGS, 1 - team, stats.range, sight)
