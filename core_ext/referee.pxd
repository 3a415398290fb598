from libc.stdint cimport int32_t, int64_t, uint32_t


cdef enum:
    MAX_SEATS = 32


cdef class BaseReferee:
    cdef list bots
    # An array of one, because Cython lets the garbage collector clear a plain Py_buffer field
    # without releasing the buffer.
    cdef Py_buffer watch[1]
    cdef uint32_t started  # a bit for each slot whose bot has had its `on_start`
    cdef int64_t think_nanoseconds[MAX_SEATS]
    cdef int32_t sampled_at
    cdef readonly tuple views
    cdef readonly dict failures  # the exception that a bot raised, by its slot
    cdef readonly object timeline

    cdef int seat(self, list bots, tuple views, watch) except -1
    cdef int call_bot(self, int32_t slot) except -1
    cdef int after_turn(self, int32_t slot) except -1


cdef object as_python(value)
