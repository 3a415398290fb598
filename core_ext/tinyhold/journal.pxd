from libc.stdint cimport int32_t, uint8_t

from core_ext.tinyhold.commands cimport Command


# One slot's commands, packed. It is both the queue that the simulation reads and the record
# that replays the game, so the two cannot differ.
cdef struct Journal:
    uint8_t* data
    size_t size, capacity
    bint is_shared  # `data` is in memory that is shared with bots, and cannot grow
    size_t cursor  # the offset of the first command that has not been applied
    int32_t written_tick, read_tick  # a command's tick is stored relative to the one before it
    int32_t base_id  # ids are stored relative to it, which makes most of them one byte
    int32_t due  # the tick of the command at the cursor, or NEVER


cdef int write_command(Journal* journal, int32_t tick, const Command* command) except -1
cdef bint read_command(Journal* journal, Command* command) noexcept nogil
cdef int append(Journal* journal, const uint8_t* data, size_t size) except -1
cdef int load_journal(Journal* journal, const uint8_t* data, size_t size) except -1
cdef int move_journal(Journal* journal, uint8_t* data, size_t capacity) except -1
cdef int copy_pending(Journal* copy, const Journal* original) except -1
