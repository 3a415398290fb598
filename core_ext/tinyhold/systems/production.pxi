"""Training queues. A unit is paid for, and counts as population, from when it is queued."""
from libc.stdint cimport int32_t

from core_ext.grid.bitgrid cimport Tile
from core_ext.tinyhold.commands cimport (
    ACCEPTED,
    CANNOT_AFFORD,
    CANNOT_TRAIN,
    NOT_QUEUED,
    POPULATION_CAP,
    QUEUE_FULL,
)
from core_ext.tinyhold.rules cimport GOODS, TILE
from core_ext.tinyhold.space cimport Area, footprint_of, middle
from core_ext.tinyhold.state cimport Actor, Player, World, pop_cap, stats_of, wake_at


cdef void start_first(World* w, Actor* building) noexcept nogil:
    if building.queue_length:
        building.done_at = w.tick + w.rules.stats[building.queue[0]].work_ticks
        wake_at(w, building, building.done_at)


cdef bint can_enqueue(const World* w, const Actor* building, int32_t unit_type) noexcept nogil:
    return (
        building.built
        and stats_of(w, building).trains >> unit_type & 1
        and building.queue_length < w.rules.queue_limit
    )


cdef int32_t enqueue(World* w, Actor* building, int32_t unit_type) noexcept nogil:
    """Returns the command's fate, as does `cancel`."""
    cdef Player* player = &w.players[building.owner]
    if not can_enqueue(w, building, unit_type):
        return QUEUE_FULL if building.queue_length >= w.rules.queue_limit else CANNOT_TRAIN
    if player.pop >= pop_cap(w, player):
        return POPULATION_CAP
    if not pay(player, w.rules.stats[unit_type].cost):
        return CANNOT_AFFORD
    player.pop += 1
    building.queue[building.queue_length] = unit_type
    building.queue_length += 1
    if building.queue_length == 1:
        start_first(w, building)
    return ACCEPTED


cdef void dequeue(World* w, Actor* building, int32_t index) noexcept nogil:
    cdef int32_t i
    w.players[building.owner].pop -= 1
    building.queue_length -= 1
    for i in range(index, building.queue_length):
        building.queue[i] = building.queue[i + 1]
    if index == 0:
        start_first(w, building)


cdef int32_t cancel(World* w, Actor* building, int32_t index) noexcept nogil:
    cdef int32_t[GOODS] refund
    cdef int32_t i, cost
    if not 0 <= index < building.queue_length:
        return NOT_QUEUED
    for i in range(GOODS):
        cost = w.rules.stats[building.queue[index]].cost[i]
        refund[i] = -(cost * w.rules.refund_percent // 100)
    pay(&w.players[building.owner], refund)
    dequeue(w, building, index)
    return ACCEPTED


cdef bint find_door(World* w, const Actor* building, Tile* door) noexcept nogil:
    """Find the tile where a new unit appears: towards the rally point, or else the map's middle."""
    cdef Area area = footprint_of(w, building)
    cdef int32_t facing = w.players[building.owner].facing, corner
    cdef int32_t x = w.passable.width * (TILE // 2) - facing
    cdef int32_t y = w.passable.height * (TILE // 2) - facing
    if building.has_goal:
        x, y = middle(building.goal.x), middle(building.goal.y)
        if tile_beside(w, area, region_at(w, building.goal), x, y, door):
            return True
    if not tile_beside(w, area, ANYWHERE, x, y, door):
        return False
    # A new unit should not be trapped in a small gap between the building and the trees.
    for corner in range(4):
        if not is_pocket(w, door[0]):
            break
        x = building.x + (1 if corner & 1 else -1) * facing * (area.right - area.left) * TILE
        y = building.y + (1 if corner & 2 else -1) * facing * (area.bottom - area.top) * TILE
        tile_beside(w, area, ANYWHERE, x + facing, y + facing, door)
    return True


cdef void produce(World* w, Actor* building) noexcept nogil:
    cdef Tile door
    cdef Actor* unit
    if w.tick < building.done_at:
        wake_at(w, building, building.done_at)
    elif not find_door(w, building, &door):
        wake_at(w, building, w.tick + RETRY_TICKS)
    else:
        unit = add_unit(
            w, free_place(w), building.queue[0], building.owner, middle(door.x), middle(door.y)
        )
        w.players[building.owner].trained += 1
        dequeue(w, building, 0)
        if building.has_goal:
            unit.marching = True
            send_group(w, &unit, 1, building.goal)
