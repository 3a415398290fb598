# The whole state of a game, and the inline functions that keep its invariants.
#
# An entity's id is its place: deposits come first, then `actors`, whose places are reused.
# Timers are stored as the tick when they end, so that waiting costs nothing.
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t

from core_ext.grid.bitgrid cimport BitGrid, Tile
from core_ext.grid.regions cimport Regions
from core_ext.grid.search cimport Search
from core_ext.numeric cimport leading_zeros, lowest_bit
from core_ext.tinyhold.rules cimport ACTOR_TYPES, GOODS, MAX_QUEUE, UNIT_TYPES, Rules, Stats


cdef enum:
    SIM_VERSION = 2
    MAX_PLAYERS = 4
    MAX_SIDE = 256  # of a map, in tiles
    NOBODY = -1
    NEVER = 0x7FFFFFFF
    ROUTE_CORNERS = 14  # a longer way is searched again when these are used up
    SHUNNED = 4
    ALARM_SLOTS = 32
    PAGE_SHIFT = 6
    PAGE_SIZE = 64
    MAX_PAGES = 256  # enough for the largest rules that rules.pyx accepts
    MAX_ACTORS = MAX_PAGES * PAGE_SIZE

cdef enum Order:
    IDLE, MOVING, GATHERING, BUILDING, RETURNING, ATTACKING, HOLDING, HEALING, FOLLOWING

cdef enum Phase:
    TO_WORK, AT_WORK, TO_DROPOFF

cdef enum Outcome:
    RUNNING, DECIDED, DRAW, TICK_LIMIT

# Sets of actors; each is one word in every Page.
cdef enum:
    LIVING
    ON_FIELD  # all but workers inside a mine
    UNITS  # those on the field
    BUILDINGS
    DROPOFFS  # finished buildings that accept goods
    WALKING
    JOSTLED  # may overlap a neighbour without walking
    STRUCK  # have `wounds` to take at the end of the tick
    TEAM_0, TEAM_1
    SET_COUNT

cdef struct Route:
    uint8_t length
    uint8_t corners[ROUTE_CORNERS][2]  # x and y, the next corner last

cdef struct Actor:
    int32_t x, y  # of the centre; a unit's is always on a passable tile
    int32_t index  # in World.actors
    int32_t next_in_cell  # scratch for contacts.pxd
    uint8_t type, owner, order, phase

    # The walk, valid while `walking`.
    uint8_t walking
    uint8_t walk_failed  # the last one stalled or found no way
    uint8_t bumps  # ticks spent against a wall
    uint8_t slack  # how far from its destination a jostled unit may stop
    int32_t heading_x, heading_y
    int32_t beyond  # the length of the route past the heading
    int32_t nearest  # the least way that has been left so far
    int32_t stalled
    int32_t rooted_until  # the last tick of recovery after a blow
    int32_t push_x, push_y  # from all its neighbours, summed over one pass
    int32_t bar_x, bar_y  # likewise from enemies on hold
    Tile destination
    Route route

    uint8_t hidden
    uint8_t attempts  # futile walks under this order
    uint8_t commanded  # the player chose the target
    uint8_t sweep
    uint8_t marching  # its walk leads to a place, not to a target
    uint8_t repairing
    uint8_t deposit_type  # what a gatherer gathers
    uint8_t has_goal, has_post
    uint8_t provoked  # was struck while idle, and has yet to answer

    int32_t uid
    int32_t wake  # when the actor next thinks
    int32_t hp
    int32_t wounds  # this tick's damage less healing
    int32_t struck_by  # the place of whoever struck it last
    int32_t target  # an id; cleared when that entity goes
    Tile goal  # of a move or attack-move; a building's rally point; where a gatherer works
    Tile post  # where a unit goes when its fight is over; a building's top left tile

    int32_t ready_at  # for the next blow or heal
    int32_t aim, stood_at  # ticks stood since the last shot, counted up to `stood_at`
    int32_t mana, mana_at  # as it was at that tick
    int32_t look_at  # the next search for a better target
    int32_t calm_until  # takes no target that it would have to walk to
    int32_t chase_gap, chase_ends
    int32_t shunned[SHUNNED]  # uids, the newest first
    int32_t load[GOODS]
    int32_t done_at  # of the harvest cycle, or of the first unit in the queue

    int32_t progress  # of construction, then of the current step of repair
    int32_t worked_at, builders  # how many have worked on the building in that tick
    uint8_t built
    uint8_t queue_length
    uint8_t queue[MAX_QUEUE]

# What is known about 64 actors, a bit each.
cdef struct Page:
    uint64_t sets[SET_COUNT]
    uint64_t alarms[ALARM_SLOTS]  # a timing wheel over `wake`; a bit may be early, never late
    uint64_t left_of[MAX_SIDE + 1]  # see space.pxd
    uint64_t above[MAX_SIDE + 1]

cdef struct Player:
    int32_t goods[GOODS]
    int32_t pop  # with the units in queues
    int32_t housing  # the population cap before the rules' maximum
    int32_t buildings
    int32_t counts[ACTOR_TYPES]
    int32_t facing  # 1 or -1; mirrored ties break alike for both sides of a map
    bint surrendered
    # The ledger: goods = start + gathered - spent.
    int64_t gathered[GOODS]
    int64_t spent[GOODS]
    int64_t dropped[GOODS]  # lost with a worker
    int32_t trained, built, lost, killed

cdef struct Deposit:
    uint8_t x, y  # the top left tile

# What never changes during a game; clones share it.
cdef struct Terrain:
    int32_t width, height
    int32_t mine_count, deposit_count  # mines have the lowest ids
    Deposit* deposits
    int32_t* tree_at  # an id for each tile that began with a tree
    BitGrid buildable_ground  # tiles that can be built on when nothing stands there
    Tile spawns[MAX_PLAYERS]

cdef struct World:
    const Rules* rules
    const Terrain* terrain
    int32_t sim_version  # whose behaviour it has; a stored game may need an earlier one
    int32_t tick, max_ticks
    int32_t player_count
    Outcome outcome
    int32_t winner  # a team
    uint64_t random
    int32_t next_uid
    int32_t grid_revision  # grows whenever `passable` changes
    int32_t first_actor_id
    int32_t actor_count
    int32_t actor_end, page_count  # how much of `actors` and `pages` has ever been used
    int32_t capacity
    int64_t unit_ticks
    Player players[MAX_PLAYERS]

    # These point into one block of memory, which world.pyx lays out.
    bint owns_block  # False once the block has moved into memory shared with bots
    BitGrid passable, trees
    uint16_t* amounts  # left in each deposit
    Page* pages
    Actor* actors

    # Scratch and cache: dropping them changes nothing.
    Search* search
    Regions* regions

# Goes through the members of a set in the order of their ids.
cdef struct Members:
    Actor* actor
    uint64_t bits
    int32_t page, which


cdef inline const Stats* stats_of(const World* w, const Actor* a) noexcept nogil:
    return &w.rules.stats[a.type]


cdef inline bint is_unit(const Actor* a) noexcept nogil:
    return a.type < UNIT_TYPES


cdef inline int32_t team_of(int32_t slot) noexcept nogil:
    return slot & 1


cdef inline bint allied(const Actor* a, const Actor* b) noexcept nogil:
    return team_of(a.owner) == team_of(b.owner)


cdef inline int32_t id_of(const World* w, const Actor* a) noexcept nogil:
    return w.first_actor_id + a.index


cdef inline int32_t pop_cap(const World* w, const Player* player) noexcept nogil:
    return max(0, min(player.housing, w.rules.max_pop_cap))


cdef inline uint64_t bit_of(const Actor* a) noexcept nogil:
    return <uint64_t>1 << (a.index & (PAGE_SIZE - 1))


cdef inline Page* page_of(const World* w, const Actor* a) noexcept nogil:
    return &w.pages[a.index >> PAGE_SHIFT]


cdef inline void join_set(World* w, const Actor* a, int32_t which) noexcept nogil:
    page_of(w, a).sets[which] |= bit_of(a)


cdef inline void leave_set(World* w, const Actor* a, int32_t which) noexcept nogil:
    page_of(w, a).sets[which] &= ~bit_of(a)


cdef inline Actor* actor_with_id(const World* w, int32_t entity_id) noexcept nogil:
    """NULL for any number that is not a living actor's id."""
    if entity_id < w.first_actor_id or entity_id - w.first_actor_id >= w.actor_end:
        return NULL
    cdef Actor* a = &w.actors[entity_id - w.first_actor_id]
    return a if a.uid else NULL


cdef inline bint is_deposit(const World* w, int32_t entity_id) noexcept nogil:
    return 0 <= entity_id < w.first_actor_id and w.amounts[entity_id] > 0


cdef inline Actor* take_lowest(const World* w, int32_t page, uint64_t* bits) noexcept nogil:
    cdef Actor* a = &w.actors[(page << PAGE_SHIFT) + lowest_bit(bits[0])]
    bits[0] &= bits[0] - 1
    return a


cdef inline Actor* take_highest(const World* w, int32_t page, uint64_t* bits) noexcept nogil:
    cdef int32_t bit = PAGE_SIZE - 1 - leading_zeros(bits[0])
    bits[0] ^= <uint64_t>1 << bit
    return &w.actors[(page << PAGE_SHIFT) + bit]


cdef inline Members members_of(int32_t which) noexcept nogil:
    return Members(NULL, 0, -1, which)


cdef inline bint next_member(const World* w, Members* members) noexcept nogil:
    while not members.bits:
        members.page += 1
        if members.page >= w.page_count:
            return False
        members.bits = w.pages[members.page].sets[members.which]
    members.actor = take_lowest(w, members.page, &members.bits)
    return True


cdef inline void wake_at(World* w, Actor* a, int32_t tick) noexcept nogil:
    """Think at that tick, or sooner if an alarm is already set; thinking must bear being early."""
    if tick < a.wake:
        a.wake = tick
        page_of(w, a).alarms[tick & (ALARM_SLOTS - 1)] |= bit_of(a)


cdef inline void wound(World* w, Actor* a, int32_t damage) noexcept nogil:
    """Blows and heals of one tick land together, so that the order of thinking favours nobody."""
    a.wounds += damage
    join_set(w, a, STRUCK)
