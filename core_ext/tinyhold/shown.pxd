# What the protocol shows of an actor, where that is not simply one of its fields.
# Snapshots and views both read it through here, so they cannot disagree.
from libc.stdint cimport int32_t

from core_ext.tinyhold.state cimport (
    ATTACKING,
    HOLDING,
    MOVING,
    NOBODY,
    Actor,
    World,
    actor_with_id,
    allied,
    is_unit,
)


cdef inline int32_t shown_target(const World* w, const Actor* a) noexcept nogil:
    cdef const Actor* target
    if not is_unit(a) or a.order == HOLDING:
        return NOBODY
    if a.order == ATTACKING and a.has_goal:
        # A monk on an attack-move may be healing an ally, who must not show as an attack's target.
        target = actor_with_id(w, a.target)
        return NOBODY if target and allied(a, target) else a.target
    return a.target


cdef inline bint shows_goal(const Actor* a) noexcept nogil:
    return a.has_goal and (a.order != MOVING or a.walking)


cdef inline int32_t cooldown_left(const World* w, const Actor* a) noexcept nogil:
    return max(a.ready_at - w.tick, 0)


cdef inline int32_t train_progress(const World* w, const Actor* building) noexcept nogil:
    if not building.queue_length:
        return 0
    return w.rules.stats[building.queue[0]].work_ticks - max(building.done_at - w.tick, 0)
