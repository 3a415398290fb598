cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.master_parts.campaign cimport Campaign
from tinyhold_bots.master_parts.command cimport Command
from tinyhold_bots.master_parts.recruitment cimport Recruitment
from tinyhold_bots.master_parts.spending cimport Spending
from tinyhold_bots.playbook.fighters cimport Fighter


@cython.final
cdef class Steering:
    cdef th.View view
    cdef readonly Command command
    cdef dict hall_of
    cdef str extra

    @cython.locals(spending=Spending, campaign=Campaign, recruitment=Recruitment)
    cpdef steer(self, choice)

    @cython.locals(command=Command, pawn=Fighter)
    cpdef int play(self) except -1
