from libc.stdint cimport int32_t

from core_ext.tinyhold.journal cimport Journal
from core_ext.tinyhold.state cimport World


cdef void run_until(World* w, Journal* journals, int32_t tick) noexcept nogil
