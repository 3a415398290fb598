from libc.stdint cimport int32_t, uint8_t

from core_ext.grid.bitgrid cimport Tile
from core_ext.tinyhold.rules cimport GOODS, MAX_QUEUE
from core_ext.tinyhold.state cimport Actor, World


cdef enum:
    MAX_ACTOR_BYTES = 640
    MAX_DEPOSIT_BYTES = 224
    STEP = 5  # numbers

# The numbers of a step, for a unit and for a building.
cdef enum:
    ID = 0, HP = 1, X = 2, Y = 3, COOLDOWN = 4
    BUILD_PROGRESS = 2, TRAIN_PROGRESS = 3

# What the protocol shows of an actor besides its step. Whatever it does not show is zero, so that
# two of these have the same bytes just if they give the same text.
cdef struct Lasting:
    int32_t uid, target, mana, stalled
    int32_t load[GOODS]
    Tile goal  # of a move or an attack-move, or the rally point
    Tile place  # a walking unit's destination, or a building's top left tile
    uint8_t type, owner, order, phase, deposit_type, sweep, has_goal, hidden, walking, built
    uint8_t queue_length
    uint8_t queue[MAX_QUEUE]

cdef struct Shown:
    int32_t step[STEP]
    Lasting lasting


cdef void show_actor(Shown* out, const World* w, const Actor* a) noexcept nogil
cdef char* put_actor(char* out, const World* w, const Actor* actor) noexcept nogil
cdef char* put_deposit(char* out, const World* w, int32_t deposit) noexcept nogil
