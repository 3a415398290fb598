"""The flight of shots.

A shot moves in substeps and is tested for collisions in each. If nothing lies in its way for the
whole tick, it is *quiet* and makes the tick's move at once. The other shots are *busy*.
"""
from libc.stdint cimport int16_t, int32_t, uint32_t
from libc.stdlib cimport abs

from core_ext.numeric cimport lowest_bit
from core_ext.rng cimport random_between
from core_ext.tuxanci.field cimport NO_BLOCK, Block, first_block
from core_ext.tuxanci.rules cimport (
    BOMBBALL,
    MINE,
    SUBSTEPS,
    Box,
    along_x,
    along_y,
    opposite,
    overlap,
    shifted,
    shot_box,
    shot_speed,
    swept,
)
from core_ext.tuxanci.state cimport (
    MAX_SHOTS,
    NOBODY,
    Shot,
    Tux,
    World,
    first_item,
    screen_of,
    touches_tux,
)


cdef enum:
    CLEARANCE = 5  # between a pipe or teleport and the shot that leaves it


cdef void fly_shots(World* w) noexcept nogil:
    cdef int16_t busy[MAX_SHOTS]
    cdef int32_t count = 0, index, substep, kept = 0
    cdef Shot* shot
    for index in range(w.shot_count):
        shot = &w.shots[index]
        announce(w, shot)
        shot.is_quiet = has_clear_way(w, shot)
        busy[count] = index
        count += not shot.is_quiet
    for substep in range(SUBSTEPS):
        if not count:
            break
        w.disturbed = False
        count = run_substep(w, busy, count)
        if w.disturbed:
            count = wake_all(w, busy, substep + 1)
    for index in range(w.shot_count):
        shot = &w.shots[index]
        if shot.is_quiet:
            advance(shot, SUBSTEPS)
        if shot.id and not has_left(w, shot.box):
            w.shots[kept] = shot[0]
            kept += 1
    w.shot_count = kept


cdef inline void advance(Shot* shot, int32_t substeps) noexcept nogil:
    shot.box = shifted(shot.box, shot.dx * substeps, shot.dy * substeps)


cdef inline bint has_left(const World* w, Box box) noexcept nogil:
    return not overlap(box, Box(-1, -1, w.ground.width + 2, w.ground.height + 2))


cdef inline uint32_t new_viewers(const World* w, const Shot* shot, Box box) noexcept nogil:
    cdef uint32_t left = shot.unseen, viewers = 0
    cdef int32_t slot
    while left:
        slot = lowest_bit(left)
        left &= left - 1
        viewers |= <uint32_t>overlap(box, screen_of(w, w.tuxes[slot].now.box)) << slot
    return viewers


cdef inline void announce(World* w, Shot* shot) noexcept nogil:
    cdef uint32_t viewers = new_viewers(w, shot, shot.box)
    if viewers:
        shot.unseen &= ~viewers
        tell_shot(w, shot, viewers)


cdef inline bint has_clear_way(const World* w, const Shot* shot) noexcept nogil:
    cdef Box way = swept(shot.box, shot.dx * (SUBSTEPS - 1), shot.dy * (SUBSTEPS - 1))
    return (
        (first_block(w.ground, way) == NO_BLOCK or ignores_blocks(w, shot))
        and not touches_tux(w, way, NOBODY if shot.hits_author else shot.author)
        and first_item(&w.hazards, way) == NOBODY
        and not new_viewers(w, shot, way)
    )


cdef int32_t wake_all(World* w, int16_t* busy, int32_t substeps_done) noexcept nogil:
    cdef int32_t count = 0, index
    cdef Shot* shot
    for index in range(w.shot_count):
        shot = &w.shots[index]
        if shot.is_quiet:
            shot.is_quiet = False
            advance(shot, substeps_done)
        busy[count] = index
        count += shot.id != 0 and not has_left(w, shot.box)
    return count


cdef int32_t run_substep(World* w, int16_t* busy, int32_t count) noexcept nogil:
    """Returns how many of the busy shots fly on."""
    cdef int32_t index, kept = 0
    cdef Shot* shot
    if not w.predicting:
        for index in range(count):
            announce(w, &w.shots[busy[index]])
            meet_hazards(w, &w.shots[busy[index]])
        for index in range(count):
            meet_tuxes(w, &w.shots[busy[index]])
    for index in range(count):
        shot = &w.shots[busy[index]]
        if shot.id and not ignores_blocks(w, shot):
            meet_blocks(w, shot)
        advance(shot, 1)
        busy[kept] = busy[index]
        kept += shot.id != 0 and not has_left(w, shot.box)
    return kept


cdef inline void delete_shot(World* w, Shot* shot) noexcept nogil:
    tell_gone(w, shot.id)
    shot.id = 0


cdef inline void meet_hazards(World* w, Shot* shot) noexcept nogil:
    cdef int32_t index = first_item(&w.hazards, shot.box)
    if index != NOBODY:
        if w.hazards.items[index].kind == MINE:
            set_off(w, index)
        delete_shot(w, shot)


cdef inline void meet_tuxes(World* w, Shot* shot) noexcept nogil:
    cdef int32_t slot
    cdef Tux* tux
    for slot in range(w.tux_end):
        tux = &w.tuxes[slot]
        if not (overlap(tux.now.box, shot.box) and shot.id and tux.now.id):
            continue
        if slot == shot.author and not shot.hits_author:
            continue
        if tux.now.dead or hit(w, tux, shot.author):
            if shot.gun == BOMBBALL:
                explode(w, shot.box, shot.author)
            delete_shot(w, shot)


cdef inline void meet_blocks(World* w, Shot* shot) noexcept nogil:
    cdef int32_t index = first_block(w.ground, shot.box), other
    if index == NO_BLOCK:
        return
    cdef const Block* block = &w.ground.blocks[index]
    cdef const Block* exit
    if w.predicting:  # if the shot survives, the server will say so
        shot.id = 0
    elif index >= w.ground.first_teleport:
        other = other_teleport(w, index)
        if other != NO_BLOCK:
            exit = &w.ground.blocks[other]
            emerge(w, shot, block.box, exit.box, 2 * random_between(&w.random, 1, 4))
    elif index >= w.ground.first_pipe and block.exit >= 0 and shot.facing == opposite(block.mouth):
        exit = &w.ground.blocks[w.ground.first_pipe + block.exit]
        emerge(w, shot, block.box, exit.box, exit.mouth)
    elif shot.gun == BOMBBALL:
        shot.dx, shot.dy = speed_after_bounce(w, shot.dx), speed_after_bounce(w, shot.dy)
        shot.hits_author = True
        tell_shot(w, shot, w.present & ~shot.unseen)
    elif index >= w.ground.first_pipe:
        delete_shot(w, shot)
    else:
        shot.id = 0


cdef int32_t speed_after_bounce(World* w, int32_t speed) noexcept nogil:
    """A random one of the speeds -10, 0 and 10, other than the current one."""
    cdef int32_t sign = (speed > 0) - (speed < 0)
    return ((sign + 1 + random_between(&w.random, 1, 2)) % 3 - 1) * shot_speed(BOMBBALL)


cdef void emerge(World* w, Shot* shot, Box entrance, Box exit, int32_t facing) noexcept nogil:
    cdef bint across = along_x(shot.facing)
    cdef int32_t aside = shot.box.y - entrance.y if across else shot.box.x - entrance.x
    cdef int32_t speed = max(abs(shot.dx), abs(shot.dy)) or shot_speed(BOMBBALL)
    cdef int32_t dx = along_x(facing), dy = along_y(facing)
    cdef Box box = shot_box(shot.gun, facing, exit.x + aside, exit.y + aside)
    if dx:
        box.x = exit.x + exit.width + CLEARANCE if dx > 0 else exit.x - box.width - CLEARANCE
    else:
        box.y = exit.y + exit.height + CLEARANCE if dy > 0 else exit.y - box.height - CLEARANCE
    shot.box, shot.facing, shot.hits_author = box, facing, True
    shot.dx, shot.dy = dx * speed, dy * speed
    tell_shot_moved(w, shot)
