# A game in memory that several processes share. One of them at a time *holds* the game: it gives
# its own bots their turns, and steps the engine until a bot elsewhere is due. Switching processes
# costs more than most bots' turns, and this scheme needs the fewest switches.
from libc.stdint cimport int32_t, int64_t, uint32_t

from core_ext.tinyhold.engine cimport Engine
from core_ext.tinyhold.journal cimport Journal
from core_ext.tinyhold.rules cimport TICKS_PER_TURN
from core_ext.tinyhold.state cimport MAX_PLAYERS, World


cdef enum:
    MAX_EVERY_TURNS = 30  # the same limit as that of `snapshotEveryTurns` (section 5.2)

# The shared memory starts with this struct. After it come the terrain's `buildable_ground` grid,
# the World's block of memory, and the bytes of the journals.
cdef struct Shared:
    # An Engine's fields, as its holder last published them. The pointers in them are not valid.
    World world
    Journal journals[MAX_PLAYERS]
    int32_t rejections[MAX_PLAYERS]
    int32_t budget[MAX_PLAYERS]
    int32_t budget_due[MAX_PLAYERS]

    uint32_t relayed  # a bit for each slot whose bot has a process of its own
    int32_t due[MAX_PLAYERS]  # the tick of each such bot's next turn
    int32_t host_due  # the tick at which the process that began the game needs it back
    int32_t until  # no turn is given at this tick or later
    int32_t holder  # the slot whose process has the game, or had it last
    bint is_stepping  # if the holder dies now, the block is left half changed
    int64_t calls  # grows with each turn
    int64_t think_nanoseconds[MAX_PLAYERS]


cdef Shared* publish(Engine engine) except NULL
cdef void adopt(Engine engine) noexcept


cdef inline int32_t ticks_to_next_turn(bot) except -1:
    cdef int32_t turns = bot.every_turns
    if not 1 <= turns <= MAX_EVERY_TURNS:
        raise ValueError(f"every_turns must be from 1 to {MAX_EVERY_TURNS}, not {turns}")
    return turns * TICKS_PER_TURN
