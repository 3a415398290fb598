# The whole state of a game, and the inline functions that keep its invariants.
#
# An *actor* is a unit or a building, and a *deposit* is a gold mine or a tree. Both are *entities*.
# Deposits have the lowest ids. An actor's id is `first_actor_id` plus its *place*, which is its
# index in `World.actors`; a dead actor's place is reused. A *slot* is a player's number.
#
# Positions and distances are in world units, 256 to a tile. A timer is stored as the tick at which
# it ends, so nothing has to be counted down. To *think* is to decide what to do next (tick.pxi).
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t

from core_ext.grid.bitgrid cimport BitGrid, Tile
from core_ext.grid.regions cimport Regions
from core_ext.grid.search cimport Search
from core_ext.numeric cimport leading_zeros, lowest_bit
from core_ext.tinyhold.notes cimport Notes
from core_ext.tinyhold.rules cimport (
    ACTOR_TYPES,
    GOODS,
    MAX_QUEUE,
    UNIT_TYPES,
    Rules,
    Stats,
    price_of,
)


cdef enum:
    SIM_VERSION = 2  # raised with every change of behaviour; see docs/internals/engine.md
    MAX_PLAYERS = 4
    MAX_SIDE = 256  # the longest side of a map, in tiles
    NOBODY = -1  # stands for "none" where an id, a place or a slot is expected
    NEVER = 0x7FFFFFFF  # a tick that never comes; also used as an infinite distance
    ROUTE_CORNERS = 14  # a unit with a longer path searches again when it has used these up
    SHUNNED = 4  # how many abandoned targets a unit remembers
    ALARM_SLOTS = 32  # the length of the timing wheel, in ticks
    PAGE_SHIFT = 6  # a place shifted right by this gives the number of its Page
    PAGE_SIZE = 64  # actors in one Page
    MAX_PAGES = 256  # enough for the largest rules that rules.pyx accepts
    MAX_ACTORS = MAX_PAGES * PAGE_SIZE

# What a unit is doing, in the order of `ORDER_NAMES` in names.py.
cdef enum Order:
    IDLE  # also while it walks to a rally point or back to its post
    MOVING
    GATHERING
    BUILDING  # or repairing
    RETURNING  # delivers its load and then becomes idle
    ATTACKING  # a named target, a target of its own choice, or an attack-move
    HOLDING  # never walks, but fights what is in range
    HEALING
    FOLLOWING

# How far a worker has got. Builders use only the first two.
cdef enum Phase:
    TO_WORK  # walking to the deposit or the building
    AT_WORK  # harvesting, building or repairing
    TO_DROPOFF  # carrying a load to a building that accepts it

cdef enum Outcome:
    RUNNING
    DECIDED  # only one team has buildings left
    DRAW  # both teams lost their last building in the same tick
    TICK_LIMIT  # the game reached `max_ticks`

# The sets of actors. Each is an index into `Page.sets`.
cdef enum:
    LIVING  # all actors
    ON_FIELD  # all actors except the workers inside a mine
    UNITS  # all units except the workers inside a mine
    BUILDINGS  # finished buildings and construction sites
    DROPOFFS  # finished buildings that accept goods
    WALKING  # units whose `walking` is set
    JOSTLED  # units that may overlap another although they stand: pushed, new or just stopped
    STRUCK  # actors with `wounds` that have not been applied yet
    TEAM_0, TEAM_1  # each team's actors
    SET_COUNT

# The tiles at which a walk has yet to turn, not counting the current heading and the destination.
cdef struct Route:
    uint8_t length  # how many corners are left
    uint8_t corners[ROUTE_CORNERS][2]  # each is a tile's x and y; the next corner is stored last

cdef struct Actor:
    int32_t x, y  # its centre; a unit's centre is always on a passable tile
    int32_t index  # its place in World.actors
    int32_t next_in_cell  # the place of the next unit in the same cell; scratch for cells.pxd
    uint8_t type  # from PAWN to MONASTERY; see rules.pxd
    uint8_t owner  # a slot
    uint8_t order, phase  # an Order and a Phase

    # Walking and pushing. The fields that describe a walk are valid only while `walking` is set.
    uint8_t walking  # it has a walk under way, even if `rooted_until` holds it back
    uint8_t walk_failed  # the last walk stalled or found no path
    uint8_t bumps  # steps that hit a wall since the last corner; a few of them start a detour
    uint8_t slack  # how far from its destination a worker or a pushed unit may stop
    int32_t heading_x, heading_y  # the point it is walking to: a corner, or the destination
    int32_t beyond  # the length of the path from the heading to the destination
    int32_t nearest  # the shortest that the remaining path has been during this walk
    int32_t stalled  # ticks since `nearest` last shrank; the walk fails at STALL_TICKS
    int32_t rooted_until  # after a blow, it cannot walk up to and including this tick
    int32_t push_x, push_y  # the sum of its neighbours' pushes during one pass of pushing.pxi
    int32_t bar_x, bar_y  # the same for enemies on hold; if there is any, it replaces the push
    Tile destination  # where the walk ends
    Route route

    # The details of a unit's order.
    uint8_t hidden  # it is a worker inside a mine
    uint8_t attempts  # failed walks since it got the order or last reached its target
    uint8_t commanded  # the order named the target, so the unit does not pick another
    uint8_t sweep  # its attack-move also goes after enemies that are out of weapon range
    uint8_t marching  # it is walking to `post`, rather than chasing a target
    uint8_t repairing  # its BUILDING order is a repair
    uint8_t deposit_type  # GOLDMINE or TREE: what a gatherer looks for when its deposit runs out
    uint8_t has_goal  # a unit is on a move or an attack-move, or a building has a rally point
    uint8_t has_post  # it began a fight while idle, and will return to `post` afterwards
    uint8_t provoked  # it was hurt while idle, and has not yet reacted

    int32_t uid  # never reused within a game, unlike the id; 0 marks a free place
    int32_t wake  # the tick at which it next thinks, or NEVER
    int32_t hp
    int32_t wounds  # damage minus healing in this tick, not yet applied to `hp`
    int32_t struck_by  # the place of the actor that struck it last
    int32_t target  # an entity's id, or NOBODY; cleared when that entity is removed
    # The tile named by a move or an attack-move, which the whole group shares. For a building it
    # is the rally point, and for a gatherer the middle of its deposit.
    Tile goal
    # This unit's own tile near `goal`, or the tile to which an idle unit returns after a fight.
    # For a building it is the top left tile.
    Tile post

    # Fighting and healing.
    int32_t ready_at  # the tick at which the cooldown of its last blow or heal ends
    int32_t aim  # ticks that it stood still between its last blow and `stood_at`
    int32_t stood_at  # the tick at which it last stopped or struck; it has been aiming since then
    int32_t mana, mana_at  # its mana, times MANA_ONE, as it was at the tick `mana_at`
    int32_t look_at  # the tick of its next search for a better target
    # Until this tick it looks only for targets within weapon range. NEVER means that it strayed too
    # far from its post, and ignores everybody until it is back.
    int32_t calm_until
    int32_t chase_gap  # its distance to the target when the chase was last judged
    int32_t chase_ends  # the tick at which the chase is next judged; 0 before it has begun
    int32_t shunned[SHUNNED]  # the uids of targets that it could not reach or catch, newest first

    # Gathering, building and training.
    int32_t load[GOODS]  # the gold and wood that a worker carries
    int32_t done_at  # the tick at which a harvest ends, or the first unit in the queue is ready
    int32_t progress  # ticks of work done on a site or, once built, on the current step of repair
    int32_t worked_at, builders  # the last tick with work on this building, and how many took part
    uint8_t built  # the building is finished, and no longer a site
    uint8_t queue_length
    uint8_t queue[MAX_QUEUE]  # the unit types to train; the first is in training
    uint8_t padding[16]  # to 256 bytes, so that what a step reads lies in few cache lines

# The indexes of 64 consecutive places. Every word is a set of actors, with one bit for each place.
cdef struct Page:
    uint64_t sets[SET_COUNT]  # the members of LIVING, ON_FIELD and the other sets above
    # A timing wheel. `alarms[tick % ALARM_SLOTS]` holds every actor whose `wake` is that tick. It
    # may also hold others, so `wake` is checked when the alarm rings.
    uint64_t alarms[ALARM_SLOTS]
    uint64_t left_of[MAX_SIDE + 1]  # for each column, the actors left of it; see space.pxd
    uint64_t above[MAX_SIDE + 1]  # for each row, the actors above it

cdef struct Player:
    int32_t goods[GOODS]  # the gold and wood in stock
    int32_t pop  # its living units plus those in training queues
    int32_t housing  # the population that its buildings allow; `pop_cap` applies the rules' limit
    int32_t buildings  # how many it has, including sites; the player is alive while it has any
    int32_t counts[ACTOR_TYPES]  # its living actors of each type, including sites
    # 1 if its base is in the first half of the map, counting row by row, and otherwise -1. Ties
    # between directions are broken by this sign, so that both sides of a symmetric map play alike.
    int32_t facing
    bint surrendered

    # Statistics, which do not affect play. `goods` is the starting stock + gathered - spent.
    int64_t gathered[GOODS]  # delivered by workers
    int64_t spent[GOODS]  # after refunds
    int64_t dropped[GOODS]  # lost because the worker that carried it died
    int32_t trained, built  # units trained, and buildings finished
    int32_t lost, killed  # its own and the enemy's actors destroyed in fights

cdef struct Deposit:
    uint8_t x, y  # its top left tile

# The part of the map that never changes during a game. Clones share it.
cdef struct Terrain:
    int32_t width, height  # in tiles
    int32_t mine_count  # mines have the ids below this, and trees follow them
    int32_t deposit_count  # mines and trees together, at the start of the game
    Deposit* deposits  # indexed by id
    int32_t* tree_at  # for each tile, row by row, the id of the tree it began with, or NOBODY
    BitGrid buildable_ground  # tiles that can be built on when nothing stands there
    Tile spawns[MAX_PLAYERS]  # the centre of each slot's first castle

cdef struct World:
    const Rules* rules  # owned by a RuleBook
    const Terrain* terrain  # owned by a Landscape
    int32_t sim_version  # the version whose behaviour to follow; a stored game may need an old one
    int32_t tick  # how many ticks have been simulated
    int32_t max_ticks  # the game ends undecided at this tick
    int32_t player_count  # 2 or 4
    Outcome outcome
    int32_t winner  # the winning team, if the outcome is DECIDED
    uint64_t random  # the state of the random generator in rng.pxd
    int32_t next_uid  # the uid that the next new actor gets
    int32_t grid_revision  # grows whenever `passable` changes
    int32_t first_actor_id  # the id of the actor in place 0, which equals the number of deposits
    int32_t actor_count  # how many actors are alive
    int32_t actor_end, page_count  # how many entries of `actors` and `pages` have ever been used
    int32_t capacity  # how many entries of `actors` are allocated
    int64_t unit_ticks  # the sum of `actor_count` over all ticks, a measure of work for benchmarks
    Player players[MAX_PLAYERS]  # indexed by slot

    # The grids and arrays below point into one block of memory, which world.pyx lays out.
    bint owns_block  # False once the block has moved into memory that is shared with bots
    BitGrid passable  # tiles that units can walk on now
    BitGrid trees  # tiles on which a tree still stands
    uint16_t* amounts  # the gold or wood left in each deposit, by id; 0 once it is gone
    Page* pages
    Actor* actors  # indexed by place

    # These are not part of the state: dropping them does not change the game.
    Search* search  # working memory for the path search
    Regions* regions  # a cache of which passable tiles are connected
    Notes* notes  # NULL, unless a Chronicle is watching
    bint keeps_refusals  # `Engine.refusals` lists each command that is refused, for `debug`

# An iterator over one set of actors, in the order of their ids; see `next_member`.
cdef struct Members:
    Actor* actor  # the current member
    uint64_t bits  # the members in the current page that are still to come
    int32_t page  # the number of the current page
    int32_t which  # the set, such as LIVING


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


cdef inline int32_t queue_price(const World* w, const Actor* a) noexcept nogil:
    cdef int32_t total = 0, i
    for i in range(a.queue_length):
        total += price_of(&w.rules.stats[a.queue[i]])
    return total


cdef inline uint64_t bit_of(const Actor* a) noexcept nogil:
    return <uint64_t>1 << (a.index & (PAGE_SIZE - 1))


cdef inline Page* page_of(const World* w, const Actor* a) noexcept nogil:
    return &w.pages[a.index >> PAGE_SHIFT]


cdef inline void join_set(World* w, const Actor* a, int32_t which) noexcept nogil:
    page_of(w, a).sets[which] |= bit_of(a)


cdef inline void leave_set(World* w, const Actor* a, int32_t which) noexcept nogil:
    page_of(w, a).sets[which] &= ~bit_of(a)


cdef inline Actor* actor_with_id(const World* w, int32_t entity_id) noexcept nogil:
    """Returns NULL for any number that is not a living actor's id."""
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
    """Make the actor think at that tick, unless it is already due to think sooner.

    So an actor can wake before its timer ends, and the code that thinks must check for that.
    """
    if tick < a.wake:
        a.wake = tick
        page_of(w, a).alarms[tick & (ALARM_SLOTS - 1)] |= bit_of(a)


cdef inline void wound(World* w, Actor* a, int32_t damage) noexcept nogil:
    """Save damage or healing for later, so that it does not matter who thinks first in a tick."""
    a.wounds += damage
    join_set(w, a, STRUCK)
