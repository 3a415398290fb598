"""Fighting and healing under each order: on guard, on command, or at the unit's own choice."""
from libc.stdint cimport int32_t

from core_ext.grid.search cimport NO_LIMIT
from core_ext.numeric cimport clamp, length
from core_ext.tinyhold.rules cimport PAWN, TILE
from core_ext.tinyhold.space cimport gap_between, middle, same_tile, tile_of
from core_ext.tinyhold.state cimport (
    ATTACKING,
    HEALING,
    IDLE,
    NEVER,
    NOBODY,
    Actor,
    World,
    actor_with_id,
    allied,
    id_of,
    is_unit,
    stats_of,
    wake_at,
)


cdef enum:
    LOOK_TICKS = 8  # how often an actor looks for targets
    CALM_TICKS = 48  # after finding no path to a target, a unit seeks no distant one this long
    DETOUR_FACTOR = 2  # a unit picks no target whose path is over about this many aggro ranges


cdef inline Actor* live_target(const World* w, const Actor* a) noexcept nogil:
    cdef Actor* target = actor_with_id(w, a.target)
    return target if target and worth_targeting(w, a, target) else NULL


cdef bint engage(World* w, Actor* a, Actor* target, int32_t max_tiles) noexcept nogil:
    """Use the weapon, or walk closer. Returns False if there is no path to the target."""
    cdef int32_t reach = reach_for(w, a, target), beyond = gap_between(w, a, target) - reach
    if beyond <= 0:
        stop_walk(w, a)
        a.attempts = a.chase_ends = 0
        wake_at(w, a, min(use_weapon(w, a, target), w.tick + LOOK_TICKS))
        return True
    if not chase(w, a, target, reach, max_tiles):
        return False
    # Sleep until the earliest tick at which it could be in range, were both to run at each other.
    cdef int32_t closing = stats_of(w, a).speed + stats_of(w, target).speed
    wake_at(w, a, w.tick + clamp((beyond + closing - 1) // closing, 1, LOOK_TICKS))
    return True


cdef void stand_guard(World* w, Actor* a) noexcept nogil:
    """Fight what is in range without moving, as towers and units on hold do."""
    cdef Actor* target = live_target(w, a)
    if not target or not is_unit(target) or gap_between(w, a, target) > reach_for(w, a, target):
        target = pick_target(w, a, 0)
    a.target = id_of(w, target) if target else NOBODY
    wake_at(w, a, use_weapon(w, a, target) if target else w.tick + LOOK_TICKS)


cdef void pursue_order(World* w, Actor* a) noexcept nogil:
    """Attack or heal the target that the player named."""
    cdef Actor* target = live_target(w, a)
    if not target or out_of_attempts(a):
        become_idle(w, a)
    elif not engage(w, a, target, NO_LIMIT):
        stop_walk(w, a)
        a.walk_failed = True
        wake_at(w, a, w.tick + RETRY_TICKS)


cdef bint outrun_by(const World* w, Actor* a, const Actor* target) noexcept nogil:
    """Whether the target is at least as fast, and the unit is not gaining on it (section 14).

    The gain is measured once in every `chase_ticks`.
    """
    if w.tick < a.chase_ends or not a.walking:
        return False
    cdef int32_t gap = gap_between(w, a, target)
    cdef bint gained = not a.chase_ends or a.chase_gap - gap >= w.rules.chase_min_gain
    a.chase_gap, a.chase_ends = gap, w.tick + w.rules.chase_ticks
    return not gained and stats_of(w, target).speed >= stats_of(w, a).speed


cdef bint gives_up(World* w, Actor* a, const Actor* target) noexcept nogil:
    if gap_between(w, a, target) <= reach_for(w, a, target):
        return False
    if not a.has_goal:
        if length(a.x - middle(a.post.x), a.y - middle(a.post.y)) > w.rules.post_leash:
            a.calm_until = NEVER
            return True
    elif not a.sweep:
        return True
    if a.walk_failed or (a.has_goal and not allied(a, target) and outrun_by(w, a, target)):
        shun(a, target)
        return True
    return False


cdef void resume(World* w, Actor* a) noexcept nogil:
    """With nobody to fight, go on to the goal of the attack-move or back to the post."""
    cdef bint was_fighting = not a.marching and (a.has_goal or a.has_post)
    a.target = NOBODY
    if not a.has_goal:
        a.order = IDLE
    if was_fighting:
        a.marching = True
        if same_tile(tile_of(a), a.post) or not start_walk(w, a, a.post, NO_LIMIT):
            stop_walk(w, a)
    if not a.walking and (a.has_goal or a.has_post):
        become_idle(w, a)
    wake_at(w, a, w.tick + LOOK_TICKS)


cdef bint take_on(World* w, Actor* a, Actor* target) noexcept nogil:
    cdef bint was_marching = a.marching
    if a.target == NOBODY and not a.has_goal and not a.has_post:
        a.post = a.destination if a.walking else tile_of(a)
    if a.target != id_of(w, target):
        # The current walk does not lead to this target. `marching` makes `chase` plan a new one.
        a.marching = True
        a.chase_ends = 0
    if not engage(w, a, target, DETOUR_FACTOR * (w.rules.aggro_range // TILE + 2)):
        a.marching = was_marching
        a.calm_until = w.tick + CALM_TICKS
        shun(a, target)
        return False
    a.marching = False
    a.target = id_of(w, target)
    if not a.has_goal:
        a.has_post = True
        a.order = HEALING if allied(a, target) else ATTACKING
    return True


cdef Actor* reconsider(const World* w, const Actor* a, Actor* target, int32_t sight) noexcept nogil:
    """Change targets only for a clearly better one, so that a unit does not dither between two."""
    cdef int32_t reach = reach_for(w, a, target), gap = gap_between(w, a, target)
    cdef int32_t better_gap = max(reach, gap - TILE)
    cdef bint duel = is_unit(target) and not stats_of(w, a).heals
    cdef Actor* other = pick_target(w, a, min(sight, better_gap) if duel else sight)
    if not other or (duel and not is_unit(other)):
        return target
    if (
        is_unit(other) != is_unit(target)
        or not allied(other, target)
        or (not is_unit(other) and stats_of(w, other).attacks > stats_of(w, target).attacks)
    ):
        return other
    return other if gap > reach and gap_between(w, a, other) <= better_gap else target


cdef Actor* attacker_of(const World* w, const Actor* a) noexcept nogil:
    cdef Actor* attacker = &w.actors[a.struck_by]
    if a.calm_until == NEVER or not attacker.uid or attacker.hidden or allied(a, attacker):
        return NULL
    return attacker


cdef void fight_freely(World* w, Actor* a) noexcept nogil:
    """Let the unit pick its own targets, while it is idle at its post or on an attack-move."""
    cdef Actor* target = live_target(w, a)
    cdef int32_t sight
    cdef bint roams
    if target and gives_up(w, a, target):
        target = NULL
    a.walk_failed = False
    if not target or (w.tick >= a.look_at and (a.walking or not is_unit(target))):
        a.look_at = w.tick + LOOK_TICKS
        if a.calm_until != NEVER:
            roams = w.tick >= a.calm_until and (a.sweep != 0 if a.has_goal else a.type != PAWN)
            sight = w.rules.aggro_range if roams else 0
            target = reconsider(w, a, target, sight) if target else pick_target(w, a, sight)
    if a.provoked and not target:
        target = attacker_of(w, a)
    a.provoked = False
    if not target or not take_on(w, a, target):
        resume(w, a)
