# The numbers that explain a game. A *price* is gold plus wood, a *soldier* is any unit but a pawn,
# and a *hall* is a finished building that trains soldiers.
from libc.stdint cimport int32_t, int64_t, uint8_t

from core_ext.tinyhold.rules cimport ACTOR_TYPES
from core_ext.tinyhold.state cimport World


cdef enum:
    STEP = 30  # ticks between counts; no multiple of a turn, so that a bot's rhythm cannot hide

# One team at one tick.
cdef struct Count:
    int64_t tick
    int64_t number[ACTOR_TYPES]  # units and finished buildings
    int64_t health[ACTOR_TYPES]  # their hit points
    int64_t worth  # as `team_worth` gives it
    int64_t coming  # the price of sites and of units in queues
    int64_t gold, wood, gathered
    int64_t pop, pop_cap
    int64_t full  # players at the highest cap that the rules allow
    int64_t halls
    int64_t started  # halls that began a soldier in the last STEP ticks
    int64_t idle_halls  # with nothing to do, although there are goods and room for a soldier
    int64_t idle_castles  # the same for buildings that train only pawns
    int64_t blocked_halls, blocked_castles  # with nothing to do only for want of farms
    int64_t on_gold, on_wood, idle_workers
    int64_t fighting  # soldiers with a target
    int64_t attacking  # those of them in the enemy's half of the map
    int64_t advance  # the sum over soldiers of their way from home to the enemy, in percent
    int64_t army_x, army_y  # the sum of their tiles

# One team at the tick before a death.
cdef struct Standing:
    int64_t near[ACTOR_TYPES]  # the units and finished buildings that were there
    int64_t far[ACTOR_TYPES]  # the others
    int64_t far_tiles[ACTOR_TYPES]  # the sum of their distances
    int64_t worth
    int64_t sites, queued  # their prices
    int64_t gold, wood, gathered

# A death, or a surrender, whose `type` and `battle` are NOBODY and at which everything is near.
cdef struct Moment:
    int64_t tick, died_at  # the last tick before it, and the first that shows it
    int64_t count  # the number of the first count that shows it
    int64_t battle  # battles are numbered in the order in which they begin
    int64_t team, type, is_finished
    int64_t tx, ty
    int64_t base  # the team whose castle is near, or NOBODY
    Standing sides[2]

# What one place in `World.actors` held at the last glance.
cdef struct Seen:
    int32_t uid  # 0 if it was free
    int32_t x, y, hp
    int32_t queued  # the price of its queue
    int32_t busy_at  # the last count at which a worker had work or a fight
    uint8_t type, team, is_finished

# The game as it was a tick ago, since a death is known only once it has happened.
cdef struct Glance:
    int32_t tick, actor_end
    int64_t gold[2]
    int64_t wood[2]
    int64_t gathered[2]
    Seen* seen  # indexed by place


cdef void take_glance(const World* w, Glance* glance) noexcept nogil
cdef void take_count(const World* w, Glance* glance, Count* teams) noexcept nogil
cdef void describe_moment(const World* w, const Glance* glance, Moment* moment) noexcept nogil
cdef void join_battle(Moment* moments, int32_t last, int32_t* battle_count) noexcept nogil
