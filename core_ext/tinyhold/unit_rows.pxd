# One player's game as rows of numbers, for learning. docs/learning.md describes the arrays.
#
# The rows are the player's own actors, then the enemy's, then the mines. An actor keeps its row for
# life. The map is turned by 180 degrees for a player whose `facing` is negative.
cimport cython
from libc.stdint cimport int32_t, uint8_t

from core_ext.grid.bitgrid cimport Tile
from core_ext.tinyhold.state cimport Actor, World
from core_ext.tinyhold.view cimport View


cdef enum:
    MINE_ROWS = 32

# In the order of ORDERS in unit_names.py. Those from ATTACK to REPAIR name a row as their target.
cdef enum:
    CARRY_ON, STOP, HOLD, MOVE, ATTACK_MOVE
    ATTACK, HEAL, FOLLOW, GATHER, REPAIR
    CUT, RETURN, RALLY, CLEAR_RALLY, CANCEL_TRAIN
    MAKE  # plus the code of the type to train or build
    ORDER_COUNT = 26
    TARGETING_COUNT = 5

cdef enum:
    ORDER, TARGET, X, Y, PARTS  # of one actor's action
    SITE_TILES = 8  # around the tile that an action names, for a free site


@cython.final
cdef class Rows:
    cdef View view
    cdef int32_t per_side
    cdef bint is_turned
    cdef int32_t[::1] ids  # the entity in each row
    cdef int32_t[::1] uids  # 0 for a free row; a mine's row always has 1
    cdef int32_t[::1] row_at  # for each place, the row that its actor has, if the uids agree
    cdef int32_t ends[3]  # of the rows that have ever been used: own, enemy and mines
    cdef int32_t omitted  # actors for which there was no row

    cdef int update(self) except -1
    cdef int32_t row_of(self, const World* w, int32_t entity_id) noexcept
    cdef const Actor* actor_in(self, int32_t row) noexcept
    cdef Tile turned(self, Tile tile) noexcept
    cdef bint may_give(self, const Actor* a, int32_t order) noexcept
    cdef bint may_target(self, int32_t order, int32_t row) noexcept
    cdef void write_orders(self, const Actor* a, uint8_t* mask) noexcept
