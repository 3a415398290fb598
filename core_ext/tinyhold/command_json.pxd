from libc.stdint cimport int32_t

from core_ext.tinyhold.commands cimport Command


cdef int parse_command(message, int32_t slot, Command* command) except -1
cdef dict describe_command(const Command* command)
