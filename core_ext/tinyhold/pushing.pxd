from core_ext.tinyhold.state cimport World


cdef enum:
    PUSH_PERIOD = 2  # ticks; units close in by much less than their size in that time


cdef void push_apart(World* w) noexcept nogil
