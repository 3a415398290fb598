# Bytes that grow at their end, in memory that is kept from one use to the next.
from cpython.mem cimport PyMem_Realloc
from libc.string cimport memmove


cdef struct Buffer:  # all zeros when new; its owner frees `data` with PyMem_Free
    char* data
    Py_ssize_t start, end  # of the bytes that it holds
    Py_ssize_t capacity


cdef inline char* room_in(Buffer* buffer, Py_ssize_t size) except NULL:
    """Where that many more bytes can be written. The caller then moves `end` past them."""
    cdef Py_ssize_t held = buffer.end - buffer.start
    cdef char* data
    if buffer.start and buffer.start >= held:
        memmove(buffer.data, buffer.data + buffer.start, held)
        buffer.start, buffer.end = 0, held
    if buffer.end + size >= buffer.capacity:
        data = <char*>PyMem_Realloc(buffer.data, 2 * buffer.end + size + 1)
        if not data:
            raise MemoryError
        buffer.data, buffer.capacity = data, 2 * buffer.end + size + 1
    return buffer.data + buffer.end
