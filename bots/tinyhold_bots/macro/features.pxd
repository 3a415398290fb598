cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.master_parts.campaign cimport Campaign
from tinyhold_bots.master_parts.command cimport Command
from tinyhold_bots.playbook.fighters cimport Fighters
from tinyhold_bots.playbook.force cimport Force


cdef int TILE, EVERYWHERE, MINE_SERVED_TILES


@cython.final
cdef class Side:
    cdef double x, y, home_x, home_y, spread
    cdef int size, hp

    cdef double distance(self, double x, double y) except -1


@cython.final
cdef class Features:
    cdef th.View view
    cdef Command command
    cdef Force ours, theirs
    cdef double between_homes

    @cython.locals(own=Side, enemy=Side, campaign=Campaign)
    cpdef list read(self)

    @cython.locals(actor=th.Entity, mine=th.Entity, castle=th.Entity, counts=dict)
    @cython.locals(sites=int, queued=int, fighting_pawns=int, gold_at_hand=int)
    cdef list of_player(self, int slot, list actors, Side side, Side other)

    @cython.locals(fighters=Fighters)
    cdef double odds(self) except -1
