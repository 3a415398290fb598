cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.master_parts.campaign cimport Campaign
from tinyhold_bots.master_parts.cover cimport Cover
from tinyhold_bots.master_parts.detours cimport Detours
from tinyhold_bots.master_parts.formation cimport Formation
from tinyhold_bots.master_parts.harvest cimport Harvest
from tinyhold_bots.master_parts.militia cimport Militia
from tinyhold_bots.master_parts.spending cimport Spending
from tinyhold_bots.master_parts.volley cimport Volley
from tinyhold_bots.playbook.fighters cimport Fighter, Fighters
from tinyhold_bots.playbook.micro cimport Micro


cdef int WORK_TICKS, PLAN_TICKS


@cython.final
cdef class Command:
    cdef th.View view
    cdef Fighters fighters
    cdef readonly Micro micro
    cdef Volley volley
    cdef Cover cover
    cdef Detours detours
    cdef readonly Formation formation
    cdef readonly Harvest harvest
    cdef readonly Spending spending
    cdef readonly Militia militia
    cdef readonly Campaign campaign
    cdef int work_at, plan_at
    cdef list soldiers, in_action

    @cython.locals(fighter=Fighter)
    cpdef int play(self) except -1

    @cython.locals(fighter=Fighter, pawns=list, spares=int)
    cdef void run_town(self)

    cdef void send_off(self, th.Entity pawn)
