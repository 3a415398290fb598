"""Forks a game for a bot that looks ahead, without giving away anything that the bot cannot see.

A fork has what the protocol shows, and simple guesses for the rest.
"""
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from core_ext.grid.search cimport NO_LIMIT
from core_ext.rng cimport scramble
from core_ext.tinyhold.engine cimport MAX_TICKS, Engine
from core_ext.tinyhold.entity_lists cimport EntityLists
from core_ext.tinyhold.rules cimport GOLD, GOODS, MANA_ONE, WOOD, Stats, worth_at
from core_ext.tinyhold.shown cimport cooldown_left, shown_target, shows_goal
from core_ext.tinyhold.simulation cimport aim_at_deposit, mana_now, start_walk
from core_ext.tinyhold.state cimport (
    ATTACKING,
    AT_WORK,
    BUILDING,
    GATHERING,
    JOSTLED,
    LIVING,
    MAX_PLAYERS,
    NEVER,
    NOBODY,
    UNITS,
    WALKING,
    Actor,
    Members,
    Player,
    World,
    actor_with_id,
    is_unit,
    members_of,
    next_member,
    queue_price,
    stats_of,
    team_of,
    wake_at,
)


cdef uint64_t FORK_SALT = 0x666F726B  # keeps a fork's seeds apart from those of real games


cdef void copy_visible_building(const World* w, Actor* a, const Actor* real) noexcept nogil:
    cdef int32_t i
    a.post, a.built, a.progress = real.post, real.built, real.progress
    a.queue_length = real.queue_length
    for i in range(real.queue_length):
        a.queue[i] = real.queue[i]
        a.done_at = max(real.done_at, w.tick)


cdef void copy_visible_unit(World* w, Actor* a, const Actor* real) noexcept nogil:
    cdef const Stats* stats = stats_of(w, a)
    cdef const Actor* target = actor_with_id(w, a.target)
    a.order, a.hidden = real.order, real.hidden
    a.load[GOLD], a.load[WOOD] = real.load[GOLD], real.load[WOOD]
    a.sweep = real.order == ATTACKING and real.sweep
    a.ready_at = w.tick + cooldown_left(w, real)
    a.rooted_until = a.ready_at - (stats.cooldown - stats.recovery) if stats.recovery else 0
    a.mana = mana_now(w, real) // MANA_ONE * MANA_ONE
    a.aim = stats.aim
    a.commanded = a.target != NOBODY and not a.has_goal
    a.marching = a.has_goal and a.target == NOBODY
    a.post = real.destination if a.marching and real.walking else a.goal
    a.repairing = a.order == BUILDING and target != NULL and target.built
    if a.order == GATHERING and a.target != NOBODY:
        aim_at_deposit(w, a, a.target)
        a.phase = real.phase
        if a.phase == AT_WORK:
            a.done_at = w.tick + w.rules.stats[a.deposit_type].work_ticks // 2
    if real.walking and start_walk(w, a, real.destination, NO_LIMIT):
        a.stalled = real.stalled


cdef void copy_visible_fields(World* w, Actor* a, const World* real_world) noexcept nogil:
    """The actor has been cleared, so a field added to Actor stays hidden unless it is copied."""
    cdef const Actor* real = &real_world.actors[a.index]
    a.target = shown_target(real_world, real)
    a.has_goal = shows_goal(real)
    if a.has_goal:
        a.goal = real.goal
    if is_unit(a):
        copy_visible_unit(w, a, real)
    else:
        copy_visible_building(w, a, real)
    wake_at(w, a, w.tick + 1)


cdef void clear_actor(const World* w, Actor* a) noexcept nogil:
    cdef Actor real = a[0]
    memset(a, 0, sizeof(Actor))
    a.index, a.uid, a.type, a.owner = real.index, real.uid, real.type, real.owner
    a.x, a.y, a.hp, a.built = real.x, real.y, real.hp, real.built
    a.stood_at = a.mana_at = w.tick
    a.wake = NEVER


cdef void clear_statistics(Player* player) noexcept nogil:
    cdef int32_t i
    for i in range(GOODS):
        player.gathered[i] = player.spent[i] = player.dropped[i] = 0
    player.trained = player.built = player.lost = player.killed = 0


def fork_from_view(EntityLists view not None, uint64_t seed):
    """A new Engine without the real one's random stream, hidden timers or waiting commands."""
    cdef Engine fork = view.engine.clone()
    cdef World* w = fork.ready()
    cdef Members living = members_of(LIVING)
    cdef int32_t i
    fork.seed = scramble(seed ^ FORK_SALT)
    w.random, w.max_ticks, w.unit_ticks = scramble(fork.seed), MAX_TICKS, 0
    w.next_uid = w.first_actor_id + 1
    for i in range(MAX_PLAYERS):
        clear_statistics(&w.players[i])
        fork.journals[i].size = fork.journals[i].written_tick = fork.journals[i].read_tick = 0
        fork.journals[i].due = NEVER
    for i in range(w.page_count):
        memset(w.pages[i].alarms, 0, sizeof(w.pages[i].alarms))  # they affect who thinks first
        w.pages[i].sets[WALKING] = 0
        w.pages[i].sets[JOSTLED] = w.pages[i].sets[UNITS]
    while next_member(w, &living):
        clear_actor(w, living.actor)
        w.next_uid = max(w.next_uid, living.actor.uid + 1)
    living = members_of(LIVING)
    while next_member(w, &living):
        copy_visible_fields(w, living.actor, &view.engine.world)
    return fork


def team_worth(Engine engine not None, int32_t team):
    """The cost of a team's units and buildings, scaled by their health, plus its queued units."""
    cdef const World* w = engine.ready()
    cdef Members living = members_of(LIVING)
    cdef const Actor* a
    cdef int64_t total = 0
    while next_member(w, &living):
        a = living.actor
        if team_of(a.owner) == team:
            total += worth_at(stats_of(w, a), a.hp) + queue_price(w, a)
    return total
