"""Counts what explains a game. It only reads the state between ticks; see survey.pxd."""
from libc.math cimport sqrt

from core_ext.tinyhold.rules cimport (
    GOLD,
    GOLDMINE,
    PAWN,
    TILE,
    TILE_SHIFT,
    UNIT_TYPES,
    WOOD,
    Stats,
    price_of,
    worth_at,
)
from core_ext.tinyhold.space cimport middle
from core_ext.tinyhold.state cimport (
    BUILDING,
    FOLLOWING,
    GATHERING,
    LIVING,
    NEVER,
    NOBODY,
    RETURNING,
    Actor,
    Members,
    Player,
    is_unit,
    members_of,
    next_member,
    pop_cap,
    queue_price,
    stats_of,
    team_of,
)


cdef enum:
    NEAR = 15 * TILE  # who is this near to a death is there; so is a castle, whose home it then is
    # A death joins a battle if it is this near to one of the battle's deaths, in space and time.
    REACH_TILES = 15
    LULL = 300  # ticks
    ERRAND = 1500  # ticks; a worker that walks about for longer without work is idle


cdef inline int32_t distance(int64_t dx, int64_t dy) noexcept nogil:
    return <int32_t>sqrt(dx * dx + dy * dy)


cdef void take_glance(const World* w, Glance* glance) noexcept nogil:
    cdef int32_t place, slot, team
    cdef const Actor* a
    cdef const Player* player
    cdef Seen* seen
    glance.tick, glance.actor_end = w.tick, w.actor_end
    for place in range(w.actor_end):
        a, seen = &w.actors[place], &glance.seen[place]
        if seen.uid != a.uid:
            seen.uid, seen.type, seen.team, seen.busy_at = a.uid, a.type, team_of(a.owner), w.tick
            seen.is_finished, seen.queued = True, 0
        seen.x, seen.y, seen.hp = a.x, a.y, a.hp
        if not is_unit(a):
            seen.is_finished, seen.queued = a.built, queue_price(w, a)
    for team in range(2):
        glance.gold[team] = glance.wood[team] = glance.gathered[team] = 0
    for slot in range(w.player_count):
        player = &w.players[slot]
        team = team_of(slot)
        glance.gold[team] += player.goods[GOLD]
        glance.wood[team] += player.goods[WOOD]
        glance.gathered[team] += player.gathered[GOLD] + player.gathered[WOOD]


cdef void describe_moment(const World* w, const Glance* glance, Moment* moment) noexcept nogil:
    """Fill in `tick`, `base` and `sides` of a zeroed moment that has its type and place."""
    cdef int32_t place, team, away, nearest_castle = NEAR
    cdef const Seen* seen
    cdef const Stats* stats
    cdef Standing* side
    moment.tick, moment.base = glance.tick, NOBODY
    for team in range(2):
        side = &moment.sides[team]
        side.gold, side.wood = glance.gold[team], glance.wood[team]
        side.gathered = glance.gathered[team]
    for place in range(glance.actor_end):
        seen = &glance.seen[place]
        if not seen.uid:
            continue
        side = &moment.sides[seen.team]
        stats = &w.rules.stats[seen.type]
        away = distance(seen.x - middle(moment.tx), seen.y - middle(moment.ty))
        side.worth += worth_at(stats, seen.hp) + seen.queued
        side.queued += seen.queued
        if not seen.is_finished:
            side.sites += price_of(stats)
        elif away <= NEAR or moment.type == NOBODY:
            side.near[seen.type] += 1
        else:
            side.far[seen.type] += 1
            side.far_tiles[seen.type] += (away + TILE // 2) // TILE
        if stats.accepts_goods and away < nearest_castle:
            moment.base, nearest_castle = seen.team, away


cdef void join_battle(Moment* moments, int32_t last, int32_t* battle_count) noexcept nogil:
    """Put the last death into the battle of the latest one near it, or else into a new one."""
    cdef Moment* death = &moments[last]
    cdef const Moment* other
    cdef int32_t earlier
    for earlier in range(last - 1, -1, -1):
        other = &moments[earlier]
        if death.died_at - other.died_at > LULL:
            break
        if other.type != NOBODY:
            if distance(death.tx - other.tx, death.ty - other.ty) <= REACH_TILES:
                death.battle = other.battle
                return
    death.battle = battle_count[0]
    battle_count[0] += 1


cdef void take_count(const World* w, Glance* glance, Count* teams) noexcept nogil:
    """`teams` is zeroed, and the glance is of this tick."""
    cdef Members living = members_of(LIVING)
    cdef const Actor* a
    cdef const Player* player
    cdef Seen* seen
    cdef Count* count
    cdef int32_t slot, team
    while next_member(w, &living):
        a, seen = living.actor, &glance.seen[living.actor.index]
        count = &teams[seen.team]
        count.worth += worth_at(stats_of(w, a), a.hp) + seen.queued
        count.coming += seen.queued
        if not seen.is_finished:
            count.coming += price_of(stats_of(w, a))
            continue
        count.number[a.type] += 1
        count.health[a.type] += a.hp
        if a.type == PAWN:
            count_worker(w, a, count, seen)
        elif is_unit(a):
            count_soldier(w, a, count)
        elif stats_of(w, a).trains:
            count_trainer(w, a, count)
    for team in range(2):
        count = &teams[team]
        count.tick, count.gathered = w.tick, glance.gathered[team]
        count.gold, count.wood = glance.gold[team], glance.wood[team]
    for slot in range(w.player_count):
        player = &w.players[slot]
        count = &teams[team_of(slot)]
        count.pop += player.pop
        count.pop_cap += pop_cap(w, player)
        count.full += player.pop >= w.rules.max_pop_cap


cdef void count_worker(const World* w, const Actor* a, Count* count, Seen* seen) noexcept nogil:
    cdef bint gathers = a.order == GATHERING or a.order == RETURNING
    if a.order == GATHERING:
        count.on_gold += a.deposit_type == GOLDMINE
        count.on_wood += a.deposit_type != GOLDMINE
    if gathers or a.order == BUILDING or (a.target != NOBODY and a.order != FOLLOWING):
        seen.busy_at = w.tick
    else:
        count.idle_workers += not a.walking or w.tick - seen.busy_at > ERRAND


cdef void count_soldier(const World* w, const Actor* a, Count* count) noexcept nogil:
    cdef int32_t advance = advance_of(w, a)
    count.fighting += a.target != NOBODY
    count.attacking += a.target != NOBODY and a.order != FOLLOWING and advance >= 50
    count.advance += advance
    count.army_x += a.x >> TILE_SHIFT
    count.army_y += a.y >> TILE_SHIFT


cdef void count_trainer(const World* w, const Actor* a, Count* count) noexcept nogil:
    cdef const Player* player = &w.players[a.owner]
    cdef const Stats* unit
    cdef bint is_hall = stats_of(w, a).trains != 1U << PAWN, can_pay = False
    cdef int32_t i
    count.halls += is_hall
    if is_hall and a.queue_length:
        count.started += a.done_at - w.rules.stats[a.queue[0]].work_ticks >= w.tick - STEP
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
