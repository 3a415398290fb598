# The whole state of a game. A *tux* is a player's penguin, and a *slot* is a player's number.
# Distances are in pixels, and a position is the top left corner of a box.
#
# Each of these modules uses only those before it: news, items, life, movement, guns, shots, tick.
# A network client runs the same code with `predicting` set. It then leaves to the server
# everything that depends on chance or changes a score.
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from core_ext.tuxanci.field cimport Ground
from core_ext.tuxanci.rules cimport (
    GUNS,
    HALF_TUX,
    SCREEN_HEIGHT,
    SCREEN_WIDTH,
    SPEED,
    STEP,
    Box,
    overlap,
)


cdef enum:
    MAX_TUXES = 32  # so that a set of slots fits in one uint32
    MAX_SHOTS = 4096  # while this many are in flight, no more are fired
    MAX_ITEMS = 512  # in each ItemList; while it is full, no more mines are laid
    BURSTS = 2  # enough for one tux, because the longest burst lasts less than two cooldowns
    NOBODY = -1  # stands for "none" where a slot, an index or an action is expected
    NEVER = 0x7FFFFFFF  # a tick that never comes
    # The protocol has a million ids. Objects take the odd ones, and the server's check ids (which
    # a client sends back to acknowledge a message) take the even ones.
    OBJECT_IDS = 500_000

cdef enum Outcome:
    RUNNING
    DECIDED  # a player reached `score_limit`, ahead of the other
    DRAW  # both reached it in the same tick, with equal scores
    TICK_LIMIT  # the game reached `max_ticks`

# The part of a tux's state that the protocol's `newtux` message carries.
cdef struct Status:
    int32_t id  # 0 if the slot is free
    Box box
    bint dead
    int32_t facing  # UP, DOWN, LEFT or RIGHT
    int32_t frame  # the picture of the walking animation, which advances with each step
    int32_t score  # kills minus suicides
    int32_t gun  # the gun in its hands, from PISTOL to BOMBBALL
    int32_t bonus  # from SPEED to HIDDEN, or NO_BONUS
    int32_t ammo[GUNS]  # the rounds left for each gun
    int32_t bonus_ticks  # ticks until the bonus runs out
    int32_t unarmed_ticks  # ticks spent without any rounds; at RELOAD_TICKS it gets a pistol

# One round of a tommy gun or a laser, which fires as a series of pulses over several ticks.
cdef struct Burst:
    int32_t gun  # TOMMY or LASER
    int32_t pulses_left  # 0 if this entry is unused
    int32_t due_ms  # milliseconds until the next pulse

cdef struct Tux:
    Status now  # its current state
    Status told  # its state in the last `newtux` that went to everyone (on a client: that arrived)
    int32_t told_count  # how many such messages there were, so that a view can notice a new one
    int32_t told_at  # the tick of the last one
    int32_t ready_at  # the tick from which it can fire again
    int32_t respawn_at  # the tick at which it comes back, if it is dead
    Burst bursts[BURSTS]
    int32_t move  # its first order for the next tick: a direction, or STAY
    int32_t trigger  # its second order: FIRE, SWITCH, or NOBODY

    # Statistics, which do not affect play.
    int32_t kills, deaths, suicides  # a suicide also counts as a death, but not as a kill
    int32_t fired, pickups  # rounds fired, including mines, and items picked up
    int32_t rejected  # orders refused because it already had one of that sort for the tick

cdef struct Shot:
    int32_t id  # set to 0 when the shot ends; `fly_shots` then removes it within the tick
    Box box
    int32_t dx, dy  # how far it moves in one substep, of which a tick has SUBSTEPS
    int32_t facing  # the direction in which it left the gun, or the last pipe or teleport
    int32_t gun  # LASER, BOMBBALL, or PISTOL for the bullets of all other guns
    int32_t author  # the slot that fired it, or NOBODY if that player has left
    bint hits_author  # set once it has bounced, or passed through a pipe or a teleport
    uint32_t unseen  # a bit for each slot that has not been told of it
    bint is_quiet  # nothing is in its way in this tick, so it skips the substeps

# A gun, a bonus, a mine or an explosion on the ground.
cdef struct Item:
    int32_t id
    int32_t kind  # one of the codes of guns, items and bonuses in rules.pxd
    int32_t author  # the slot that scores with this mine or explosion, or NOBODY
    Box box
    int32_t age  # ticks since an explosion began; other items do not age

cdef struct ItemList:
    int32_t count  # how many entries of `items` are in use
    uint32_t version  # grows with each change that a view shows, so that views can cache the list
    Item items[MAX_ITEMS]  # oldest first

# sharing.pyx copies the fields from `random` on, and relies on their order.
cdef struct World:
    const Ground* ground  # the arena's size and blocks, owned by a Field
    void* news  # a Python list of the messages that a server must send, or NULL; see news.pxi
    uint64_t random  # the state of the random generator in rng.pxd
    int32_t tick  # how many ticks have been simulated
    int32_t max_ticks  # the game ends undecided at this tick
    int32_t score_limit  # the score that ends a duel; 0 in a game that players join and leave
    int32_t max_items  # no pickup is added while this many items, hazards included, lie about
    Outcome outcome
    bint predicting  # this is a client's copy of a game that runs on a server
    bint keeps_refusals  # views log each order that they refuse, for `debug`
    bint disturbed  # something in this substep may have put an obstacle in a quiet shot's way
    int64_t ids_issued  # the counter from which `new_id` computes ids
    int64_t unit_ticks  # tuxes, shots and items summed over all ticks, as a measure of work
    uint32_t present  # a bit for each slot that has a player
    int32_t tux_end  # one more than the highest slot that has ever been used
    Tux tuxes[MAX_TUXES]  # indexed by slot
    ItemList pickups  # guns and bonuses
    ItemList hazards  # mines and explosions, the only items that shots collide with
    int32_t shot_count  # how many entries of `shots` are in use
    Shot shots[MAX_SHOTS]  # the last field, so that a copy can stop after `shot_count` shots


cdef inline int32_t slot_of(const World* w, const Tux* tux) noexcept nogil:
    return <int32_t>(tux - &w.tuxes[0])


cdef inline int32_t step_of(const Status* tux) noexcept nogil:
    return 2 * STEP if tux.bonus == SPEED else STEP


cdef inline bint is_nearby(Box viewer, Box other) noexcept nogil:
    """Whether the other tux is near enough for a server to send its actions to the viewer."""
    return overlap(other, Box(
        max(viewer.x + HALF_TUX - SCREEN_WIDTH, 0),
        max(viewer.y + HALF_TUX - SCREEN_HEIGHT, 0),
        2 * SCREEN_WIDTH,
        2 * SCREEN_HEIGHT,
    ))


cdef inline Box screen_of(const World* w, Box viewer) noexcept nogil:
    """The area in which a player is told of shots: a screen around its tux, within the arena."""
    return Box(
        max(min(viewer.x + HALF_TUX - SCREEN_WIDTH // 2, w.ground.width - SCREEN_WIDTH), 0),
        max(min(viewer.y + HALF_TUX - SCREEN_HEIGHT // 2, w.ground.height - SCREEN_HEIGHT), 0),
        SCREEN_WIDTH,
        SCREEN_HEIGHT,
    )


cdef inline bint touches_tux(const World* w, Box box, int32_t but) noexcept nogil:
    cdef int32_t slot
    for slot in range(w.tux_end):
        if overlap(w.tuxes[slot].now.box, box) and slot != but and w.tuxes[slot].now.id:
            return True
    return False


cdef inline int32_t first_item(const ItemList* item_list, Box box) noexcept nogil:
    cdef int32_t index
    for index in range(item_list.count):
        if overlap(item_list.items[index].box, box):
            return index
    return NOBODY
