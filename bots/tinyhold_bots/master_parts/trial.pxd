cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.playbook.fighters cimport Fighter
from tinyhold_bots.playbook.micro cimport Micro


@cython.final
cdef class Side:
    cdef th.View view
    cdef Micro micro
    cdef object volley
    cdef bint attacks
    cdef list pieces, soldiers
    cdef readonly double start

    @cython.locals(piece=Fighter)
    cpdef double worth(self) except -1

    @cython.locals(soldier=Fighter)
    cpdef play(self, bint has_begun)
