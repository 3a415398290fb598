from libc.stdint cimport int32_t, uint64_t

from core_ext.tinyhold.commands cimport Command
from core_ext.tinyhold.journal cimport Journal
from core_ext.tinyhold.landscape cimport Landscape
from core_ext.tinyhold.rules cimport RuleBook
from core_ext.tinyhold.state cimport MAX_PLAYERS, World


cdef enum:
    MAX_TICKS = 10_000_000


cdef class Engine:
    cdef World world
    cdef Journal journals[MAX_PLAYERS]
    cdef int32_t rejections[MAX_PLAYERS]
    cdef list refusals  # entries for the logs, if the World `keeps_refusals`
    cdef int32_t budget[MAX_PLAYERS]  # online, the bytes left for commands due at `budget_due`
    cdef int32_t budget_due[MAX_PLAYERS]
    cdef bint running  # the game is being stepped, perhaps by another thread, so `ready` raises
    cdef object memory  # keeps the shared memory alive, once the block and the journals are there
    cdef void* shared  # the start of that memory; see sharing.pxd
    cdef readonly RuleBook rules
    cdef readonly Landscape landscape
    cdef readonly uint64_t seed
    cdef readonly int32_t delay  # how many ticks a command waits; 0 unless the game is online

    cdef World* ready(self) except NULL
    cdef int32_t checked_slot(self, slot) except -1
    cdef int32_t due_tick(self) noexcept
    cdef int refuse(self, int32_t slot, int refusal, const Command* command, message) except -1
    cdef int queue_command(self, int32_t slot, const Command* command) except -1
    cpdef int advance(self, long long tick) except -1


cdef int32_t type_code(name, int32_t first, int32_t end) except -1
