"""Replays a game and counts what explains it. It only reads the state between ticks."""
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from core_ext.tinyhold.engine cimport Engine
from core_ext.tinyhold.rules cimport ACTOR_TYPES, GOLD, PAWN, TILE, UNIT_TYPES, WOOD, Stats
from core_ext.tinyhold.simulation cimport run_until
from core_ext.tinyhold.space cimport deposit_area, distance_to_area, middle
from core_ext.tinyhold.state cimport (
    BUILDING,
    DROPOFFS,
    FOLLOWING,
    GATHERING,
    LIVING,
    NEVER,
    NOBODY,
    RETURNING,
    RUNNING,
    Actor,
    Members,
    Player,
    World,
    is_unit,
    members_of,
    next_member,
    pop_cap,
    stats_of,
    team_of,
)

import numpy as np


cdef enum:
    STEP = 30  # ticks between counts; no multiple of a turn, so that a bot's rhythm cannot hide
    MAX_COUNTS = 20_000  # a longer game is counted in longer steps
    NEAR = 10 * TILE  # who is this near to a death is part of the fight
    BASE = 15 * TILE  # from a castle
    AT_HAND = 10 * TILE  # from a castle to a mine
    ERRAND = 1500  # ticks; a worker that walks about for longer without work is idle
    MAX_NUMBER = 1 << 28  # so that a team's sum fits

# One team at one tick. Worth is a price, in gold plus wood. A *hall* is a finished building that
# trains soldiers, and a *soldier* is any unit but a pawn.
cdef packed struct Count:
    int32_t tick
    int32_t number[ACTOR_TYPES]  # units and finished buildings
    int32_t health[ACTOR_TYPES]  # their hit points
    int32_t coming  # the worth of sites and of units in queues
    int32_t gold, wood, gathered
    int32_t gold_at_hand  # in the mines beside its castles
    int32_t room  # population left under the cap
    int32_t full  # players at the highest cap that the rules allow
    int32_t halls
    int32_t started  # halls that began a soldier in the last STEP ticks
    int32_t idle_halls  # with nothing to do, although there are goods and room for a soldier
    int32_t idle_castles  # the same for buildings that train only pawns
    int32_t blocked_halls, blocked_castles  # with nothing to do only for want of farms
    int32_t gatherers, idle_workers
    int32_t fighting  # soldiers with a target
    int32_t advance  # the sum over soldiers of their way from home to the enemy, in percent
    int32_t forward_workers  # not gathering, and nearer to the enemy's home than to their own
    int32_t forward_towers  # the worth of the towers and their sites in that half of the map

cdef packed struct Death:
    int32_t count  # the number of the first count that misses it
    int32_t team, type
    int32_t x, y
    int32_t base  # the team whose castle is near, or NOBODY
    int32_t near[2][ACTOR_TYPES]  # each team's units and finished buildings, at the count before
    int32_t absent[2]  # each team's other soldiers
    int32_t absent_tiles[2]  # the sum of their distances

# An actor as it was at the last count, or when it was trained if that was later.
cdef struct Seen:
    int32_t uid, x, y, team, type
    bint is_finished  # it was alive, and no site
    bint has_died  # since then
    int32_t busy_at  # the last tick at which a worker had work or a fight

COUNT = np.dtype([
    ("tick", "i4"),
    ("number", "i4", ACTOR_TYPES),
    ("health", "i4", ACTOR_TYPES),
    *[(name, "i4") for name in (
        "coming gold wood gathered gold_at_hand room full halls started idle_halls idle_castles "
        "blocked_halls blocked_castles gatherers idle_workers fighting advance forward_workers "
        "forward_towers"
    ).split()],
])
DEATH = np.dtype([
    *[(name, "i4") for name in ("count", "team", "type", "x", "y", "base")],
    ("near", "i4", (2, ACTOR_TYPES)),
    ("absent", "i4", 2),
    ("absent_tiles", "i4", 2),
])
assert (COUNT.itemsize, DEATH.itemsize) == (sizeof(Count), sizeof(Death))


def survey(Engine engine not None, int32_t ticks):
    """Play the engine's commands up to that tick. Returns `COUNT`s by time and team, and `DEATH`s.

    A site that is destroyed is no death.
    """
    cdef World* w = engine.ready()
    cdef int32_t step = STEP * (1 + max(ticks, 0) // (STEP * MAX_COUNTS))
    counts = np.zeros((max(ticks - w.tick, 0) // step + 2, 2), COUNT)
    deaths = np.zeros(0, DEATH)
    cdef unsigned char[::1] count_bytes = counts.reshape(-1).view(np.uint8), death_bytes
    cdef Count* rows = <Count*>&count_bytes[0]
    cdef int32_t counted = 1, dead = 0, space, count_at = w.tick + step, changes = turnover(w)
    cdef Seen* seen = <Seen*>PyMem_Calloc(w.capacity, sizeof(Seen))
    if not seen:
        raise MemoryError
    engine.running = True
    try:
        take_count(w, rows, seen)
        while w.tick < ticks and w.outcome == RUNNING:
            space = 2 * (dead + w.capacity)
            deaths = np.concatenate([deaths[:dead], np.zeros(space - dead, DEATH)])
            death_bytes = deaths.view(np.uint8)
            with nogil:
                while w.tick < ticks and w.outcome == RUNNING and dead + w.actor_end <= space:
                    run_until(w, engine.journals, w.tick + 1)
                    if changes != turnover(w):  # a recruit may not live until the next count
                        changes = turnover(w)
                        dead += find_deaths(w, seen, counted, <Death*>&death_bytes[0] + dead)
                        see_recruits(w, seen)
                    if w.tick == min(count_at, ticks) or w.outcome != RUNNING:
                        take_count(w, rows + 2 * counted, seen)
                        counted, count_at = counted + 1, count_at + step
    finally:
        engine.running = False
        PyMem_Free(seen)
    return counts[:counted], deaths[:dead].copy()


def survey_snapshots(Engine engine not None, loads):
    """The same for an engine that follows snapshots. Each step of `loads` loads the next one."""
    cdef World* w = engine.ready()
    cdef int32_t count_at = w.tick + STEP, counted_at = w.tick, dead
    cdef bytearray memory = bytearray(w.capacity * sizeof(Seen))
    cdef bytearray found = bytearray(w.capacity * sizeof(Death))
    cdef Seen* seen = <Seen*><char*>memory
    counts, deaths = [count_now(w, seen)], []
    for _ in loads:
        w = engine.ready()
        if dead := find_deaths(w, seen, len(counts), <Death*><char*>found):
            deaths.append(found[:dead * sizeof(Death)])
            memset(<char*>found, 0, dead * sizeof(Death))
        see_recruits(w, seen)
        if w.tick >= count_at:
            counts.append(count_now(w, seen))
            counted_at, count_at = w.tick, w.tick + STEP - (w.tick - count_at) % STEP
    if w.tick > counted_at or len(counts) == 1:
        counts.append(count_now(w, seen))
    return (
        np.frombuffer(b"".join(counts), COUNT).reshape(-1, 2),
        np.frombuffer(b"".join(deaths), DEATH),
    )


cdef bytearray count_now(const World* w, Seen* seen):
    cdef bytearray teams = bytearray(2 * sizeof(Count))
    take_count(w, <Count*><char*>teams, seen)
    return teams


cdef inline int32_t distance(int64_t dx, int64_t dy) noexcept nogil:
    return <int32_t>sqrt(dx * dx + dy * dy)


cdef inline int32_t price(const Stats* stats) noexcept nogil:
    return stats.cost[GOLD] + stats.cost[WOOD]


cdef inline int32_t turnover(const World* w) noexcept nogil:
    """It rises whenever an actor appears or is killed."""
    cdef int32_t slot, total = w.next_uid
    for slot in range(w.player_count):
        total += w.players[slot].lost
    return total


cdef inline void see(const World* w, const Actor* a, Seen* seen) noexcept nogil:
    cdef int32_t busy_at = seen.busy_at if seen.uid == a.uid else w.tick
    seen[0] = Seen(a.uid, a.x, a.y, team_of(a.owner), a.type, is_unit(a) or a.built, False, busy_at)


cdef void see_recruits(const World* w, Seen* seen) noexcept nogil:
    cdef int32_t place
    for place in range(w.actor_end):
        if w.actors[place].uid > seen[place].uid:
            see(w, &w.actors[place], &seen[place])


cdef void take_count(const World* w, Count* teams, Seen* seen) noexcept nogil:
    cdef Members living = members_of(LIVING)
    cdef const Actor* a
    cdef const Player* player
    cdef Count* count
    cdef int32_t place, slot
    for place in range(w.actor_end):
        seen[place].is_finished = False
    while next_member(w, &living):
        a = living.actor
        count = &teams[team_of(a.owner)]
        see(w, a, &seen[a.index])
        if stats_of(w, a).attacks and not is_unit(a) and advance_of(w, a) > 50:
            count.forward_towers += price(stats_of(w, a))
        if not seen[a.index].is_finished:
            count.coming += price(stats_of(w, a))
            continue
        count.number[a.type] += 1
        count.health[a.type] += a.hp
        if a.type == PAWN:
            count_worker(w, a, count, &seen[a.index])
        elif is_unit(a):
            count.fighting += a.target != NOBODY
            count.advance += advance_of(w, a)
        elif stats_of(w, a).trains:
            count_trainer(w, a, count)
    for slot in range(w.player_count):
        player = &w.players[slot]
        count = &teams[team_of(slot)]
        count.tick = w.tick
        count.gold += min(player.goods[GOLD], MAX_NUMBER)
        count.wood += min(player.goods[WOOD], MAX_NUMBER)
        count.gathered += min(player.gathered[GOLD] + player.gathered[WOOD], MAX_NUMBER)
        count.room += max(0, pop_cap(w, player) - player.pop)
        count.full += player.pop >= w.rules.max_pop_cap
    count_mines(w, teams)


cdef void count_worker(const World* w, const Actor* a, Count* count, Seen* seen) noexcept nogil:
    cdef bint gathers = a.order == GATHERING or a.order == RETURNING
    count.gatherers += gathers
    count.forward_workers += not gathers and advance_of(w, a) > 50
    if gathers or a.order == BUILDING or (a.target != NOBODY and a.order != FOLLOWING):
        seen.busy_at = w.tick
    else:
        count.idle_workers += not a.walking or w.tick - seen.busy_at > ERRAND


cdef void count_trainer(const World* w, const Actor* a, Count* count) noexcept nogil:
    cdef const Player* player = &w.players[a.owner]
    cdef const Stats* unit
    cdef bint is_hall = stats_of(w, a).trains != 1U << PAWN, can_pay = False
    cdef int32_t i
    count.halls += is_hall
    if is_hall and a.queue_length:
        count.started += a.done_at - w.rules.stats[a.queue[0]].work_ticks >= w.tick - STEP
    for i in range(a.queue_length):
        count.coming += price(&w.rules.stats[a.queue[i]])
    for i in range(UNIT_TYPES):
        unit = &w.rules.stats[i]
        if stats_of(w, a).trains >> i & 1:
            can_pay |= (
                player.goods[GOLD] >= unit.cost[GOLD] and player.goods[WOOD] >= unit.cost[WOOD]
            )
    if a.queue_length or not can_pay:
        return
    if player.pop < pop_cap(w, player):
        count.idle_halls += is_hall
        count.idle_castles += not is_hall
    elif pop_cap(w, player) < w.rules.max_pop_cap:
        count.blocked_halls += is_hall
        count.blocked_castles += not is_hall


cdef int32_t advance_of(const World* w, const Actor* a) noexcept nogil:
    cdef int32_t slot, team = team_of(a.owner)
    cdef int32_t[2] away = [NEVER, NEVER]
    for slot in range(w.player_count):
        away[team_of(slot)] = min(away[team_of(slot)], distance(
            a.x - middle(w.terrain.spawns[slot].x), a.y - middle(w.terrain.spawns[slot].y)
        ))
    return 100 * away[team] // max(away[0] + away[1], 1)


cdef void count_mines(const World* w, Count* teams) noexcept nogil:
    cdef Members castles
    cdef int32_t mine, served
    for mine in range(w.terrain.mine_count):
        castles, served = members_of(DROPOFFS), 0
        while next_member(w, &castles):
            if distance_to_area(castles.actor.x, castles.actor.y, deposit_area(w, mine)) < AT_HAND:
                served |= 1 << team_of(castles.actor.owner)
        teams[0].gold_at_hand += w.amounts[mine] * (served & 1)
        teams[1].gold_at_hand += w.amounts[mine] * (served >> 1)


cdef int32_t find_deaths(const World* w, Seen* seen, int32_t count, Death* deaths) noexcept nogil:
    cdef int32_t place, found = 0
    for place in range(w.actor_end):
        if seen[place].uid == w.actors[place].uid or seen[place].has_died:
            continue
        seen[place].has_died = True
        if seen[place].is_finished:
            deaths[found].count = count
            describe_death(w, seen, &seen[place], &deaths[found])
            found += 1
    return found


cdef void describe_death(
    const World* w, const Seen* seen, const Seen* dead, Death* death
) noexcept nogil:
    cdef int32_t place, away, nearest_castle = BASE
    cdef const Seen* other
    death.team, death.type, death.x, death.y = dead.team, dead.type, dead.x, dead.y
    death.base = NOBODY
    for place in range(w.actor_end):
        other = &seen[place]
        if not other.is_finished:
            continue
        away = distance(other.x - dead.x, other.y - dead.y)
        if away <= NEAR:
            death.near[other.team][other.type] += 1
        elif PAWN < other.type < UNIT_TYPES:
            death.absent[other.team] += 1
            death.absent_tiles[other.team] += away // TILE
        if w.rules.stats[other.type].accepts_goods and away < nearest_castle:
            death.base, nearest_castle = other.team, away
