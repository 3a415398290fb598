"""Units that overlap push each other apart.

Pushes are summed first and applied afterwards, so their order favours nobody. Units may
overlap for a while, so a crowd squeezes through a gap instead of jamming.
"""
from libc.stdint cimport int32_t, int64_t

from core_ext.numeric cimport clamp, length
from core_ext.tinyhold.contacts cimport Pair
from core_ext.tinyhold.rules cimport TILE
from core_ext.tinyhold.state cimport (
    HOLDING,
    JOSTLED,
    Actor,
    Members,
    World,
    allied,
    join_set,
    members_of,
    next_member,
    stats_of,
)


cdef enum:
    PUSH_PERIOD = 2  # ticks; units close in by much less than their size in that time
    MAX_PUSH = 64
    MAX_BAR = TILE - 2  # the longest move that `shift` allows


cdef inline bint stands_firm(const Actor* a, const Actor* other) noexcept nogil:
    return not a.walking and (a.order == HOLDING or (other.walking and not allied(a, other)))


cdef inline int32_t side_of(int64_t ahead_x, int64_t ahead_y, int32_t x, int32_t y) noexcept nogil:
    """1 or -1, for the side of the walking direction that the push (x, y) points to."""
    return 1 - 2 * (ahead_x * y < ahead_y * x)


cdef inline void bar_the_way(
    const World* w, Actor* a, const Actor* guard, int32_t overlap_x, int32_t overlap_y
) noexcept nogil:
    """An enemy on hold is solid: a unit can slide round it, but not squeeze by."""
    if guard.order != HOLDING or allied(a, guard):
        return
    a.bar_x += overlap_x
    a.bar_y += overlap_y
    if not a.walking:
        return
    cdef int32_t x = a.heading_x - a.x, y = a.heading_y - a.y, distance = max(length(x, y), 1)
    cdef int32_t walked = PUSH_PERIOD * stats_of(w, a).speed
    cdef int32_t past = ((a.x - guard.x) * x + (a.y - guard.y) * y) // distance
    cdef int32_t back = walked + max(past, 0)
    cdef int32_t aside = walked // 2 * side_of(x, y, overlap_x, overlap_y)
    # The unit is sent back and to one side, unless it was already past the guard at the last pass.
    if past < walked + MAX_PUSH:
        a.bar_x -= (x * back + y * aside) // distance
        a.bar_y -= (y * back - x * aside) // distance


cdef inline void separate(World* w, Actor* a, Actor* b) noexcept nogil:
    cdef int32_t dx = a.x - b.x, dy = a.y - b.y
    cdef int32_t contact = stats_of(w, a).radius + stats_of(w, b).radius
    if dx == 0 and dy == 0:
        dx = ((a.uid + b.uid) % 3 - 1) * w.players[a.owner].facing
        dy = (1 if (a.uid ^ b.uid) & 2 else -1) * w.players[a.owner].facing
    cdef int32_t distance = length(dx, dy)
    cdef int32_t half_x = dx * (contact - distance) // (2 * distance)
    cdef int32_t half_y = dy * (contact - distance) // (2 * distance)
    # Each gives way by half, unless only one of them stands firm.
    cdef int32_t halves = 1 + stands_firm(b, a) - stands_firm(a, b)
    a.push_x += half_x * halves
    a.push_y += half_y * halves
    b.push_x -= half_x * (2 - halves)
    b.push_y -= half_y * (2 - halves)
    if halves != 1:
        bar_the_way(w, a, b, 2 * half_x, 2 * half_y)
        bar_the_way(w, b, a, -2 * half_x, -2 * half_y)
    join_set(w, a, JOSTLED)
    join_set(w, b, JOSTLED)


cdef inline void give_way(World* w, Actor* a) noexcept nogil:
    cdef int32_t x = a.push_x, y = a.push_y, limit = MAX_PUSH, side
    cdef int64_t ahead_x = a.heading_x - a.x, ahead_y = a.heading_y - a.y
    if a.bar_x or a.bar_y:
        # Ignore the other pushes, or the crowd behind would press the unit through the guard.
        x, y, limit = a.bar_x, a.bar_y, MAX_BAR
    else:
        # A walker that is pushed backwards also steps aside, to the side that the push favours.
        side = side_of(ahead_x, ahead_y, x, y) * (a.walking & (x * ahead_x + y * ahead_y < 0))
        x, y = x + side * y // 2, y - side * x // 2
    a.push_x = a.push_y = a.bar_x = a.bar_y = 0
    shift(w, a, clamp(x, -limit, limit), clamp(y, -limit, limit))


cdef void separate_all(World* w, const Pair* pair, const Pair* end) noexcept nogil:
    while pair != end:
        separate(w, pair.first, pair.second)
        pair += 1


cdef void push_apart(World* w) noexcept nogil:
    find_contacts(w, separate_all)
    cdef Members pushed = members_of(JOSTLED)
    while next_member(w, &pushed):
        give_way(w, pushed.actor)
