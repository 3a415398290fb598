# The whole state of a game. Positions are top left corners.
#
# The systems build on each other in this order: news, items, life, movement, guns, shots, tick.
# A client runs the same code with `predicting` set, which leaves to the server whatever takes
# chance or changes a score.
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
    MAX_TUXES = 32  # a set of them is one uint32
    MAX_SHOTS = 4096  # further shots are not fired
    MAX_ITEMS = 512  # in each pile; further mines are not laid
    BURSTS = 2  # the longest lasts less than two cooldowns
    NOBODY = -1
    NEVER = 0x7FFFFFFF
    OBJECT_IDS = 500_000  # the odd numbers of the protocol's million; checks take the even ones

cdef enum Outcome:
    RUNNING, DECIDED, DRAW, TICK_LIMIT

# What a `newtux` line says.
cdef struct Status:
    int32_t id  # 0 in a free slot
    Box box
    bint dead
    int32_t facing, frame, score, gun, bonus
    int32_t ammo[GUNS]
    int32_t bonus_ticks  # left
    int32_t unarmed_ticks  # so far

cdef struct Burst:
    int32_t gun, pulses_left
    int32_t due_ms  # until the next pulse

cdef struct Tux:
    Status now
    Status told  # to everyone, in the last `newtux`
    int32_t told_count, told_at
    int32_t ready_at, respawn_at  # ticks
    Burst bursts[BURSTS]
    int32_t move, trigger  # the orders for this tick: STAY or a direction; NOBODY, FIRE or SWITCH
    int32_t kills, deaths, suicides, fired, pickups, rejected

cdef struct Shot:
    int32_t id  # 0 once it has ended, until the end of the tick
    Box box
    int32_t dx, dy  # in a substep
    int32_t facing
    int32_t gun  # PISTOL, LASER or BOMBBALL
    int32_t author  # a slot, or NOBODY
    bint hits_author
    uint32_t unseen  # the slots that have not been told of it
    bint is_quiet  # nothing can happen to it in this tick

cdef struct Item:
    int32_t id, kind, author
    Box box
    int32_t age

cdef struct ItemList:
    int32_t count
    uint32_t version  # grows with each change, for the views' caches
    Item items[MAX_ITEMS]  # oldest first

cdef struct World:
    const Ground* ground
    void* news  # a Python list for what a server must send, or NULL
    uint64_t random
    int32_t tick, max_ticks, score_limit, max_items
    Outcome outcome
    bint predicting
    bint disturbed  # since the substep began, something has appeared where shots may be
    int64_t ids_issued, unit_ticks
    uint32_t present  # slots
    int32_t tux_end  # no slot from here on has been used
    Tux tuxes[MAX_TUXES]
    ItemList pickups  # guns and bonuses
    ItemList hazards  # mines and explosions, the only items that shots meet
    int32_t shot_count
    Shot shots[MAX_SHOTS]  # last, so that a copy can stop at `shot_count`


cdef inline int32_t slot_of(const World* w, const Tux* tux) noexcept nogil:
    return <int32_t>(tux - &w.tuxes[0])


cdef inline int32_t step_of(const Status* tux) noexcept nogil:
    return 2 * STEP if tux.bonus == SPEED else STEP


cdef inline bint is_nearby(Box viewer, Box other) noexcept nogil:
    """Whether a server relays the other's actions."""
    return overlap(other, Box(
        max(viewer.x + HALF_TUX - SCREEN_WIDTH, 0),
        max(viewer.y + HALF_TUX - SCREEN_HEIGHT, 0),
        2 * SCREEN_WIDTH,
        2 * SCREEN_HEIGHT,
    ))


cdef inline Box screen_of(const World* w, Box viewer) noexcept nogil:
    """Where a player is told of shots: around its tux, but not past the arena's edges."""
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
