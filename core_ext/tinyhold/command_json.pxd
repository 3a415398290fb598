from libc.stdint cimport int32_t

from core_ext.tinyhold.commands cimport MAX_GROUP, Command


cdef enum:
    MAX_COMMAND_TEXT = 160 + 12 * MAX_GROUP


cdef int parse_command(message, int32_t slot, Command* command) except -1
cdef char* put_command(char* out, const Command* command) noexcept nogil
cdef bytes command_text(const Command* command)
