# What a replay shows, as rows that each give one thing's state at one tick.
#
# A *thing* is anything that is drawn, such as a unit or an arrow. Between two of its rows, a viewer
# moves it in a straight line and takes everything else from the earlier row. So a row is stored
# only where that would show something wrong.
from libc.stdint cimport int32_t


cdef enum:
    NONE = -1  # allowed in any column from `look` on; a thing whose look is NONE has disappeared
    MAX_DETAILS = 8

cdef struct Row:
    int32_t tick, thing, x, y
    int32_t look, slot, health
    int32_t badge  # a second look, drawn over the first
    int32_t order, target, goal_x, goal_y  # `target` is the number of another thing
    int32_t details[MAX_DETAILS]

cdef struct Track:
    Row latest
    bint pending  # `latest` has not been stored
    int32_t row_count  # how many of its rows have been stored
    int32_t kept_tick  # the tick of the last row that was stored
    int32_t kept[2]  # that row's x and y
    # For each axis, the range of velocities from that row that pass within the tolerance of every
    # position since. When a new position falls outside this range, a row has to be stored.
    double slowest[2]
    double fastest[2]


cdef class Reel:
    cdef Row* kept
    cdef Track* tracks
    cdef size_t row_count, row_capacity, thing_count, thing_capacity
    cdef int32_t tolerance

    cdef int32_t start_thing(self) except -1 nogil
    cdef int keep(self, Track* track) except -1 nogil
    cdef int put(self, const Row* row) except -1 nogil
    cdef int end_thing(self, int32_t tick, int32_t thing) except -1 nogil
    cdef int put_effect(self, Row row, int32_t ticks, int32_t x, int32_t y) except -1 nogil


cdef void* grow_array(void* items, size_t* capacity, size_t item_size) except NULL nogil


cdef inline Row plain_row(
    int32_t tick, int32_t thing, int32_t x, int32_t y, int32_t look, int32_t slot
) noexcept nogil:
    cdef Row row
    cdef int32_t i
    row.tick, row.thing, row.x, row.y, row.look, row.slot = tick, thing, x, y, look, slot
    row.health = row.badge = row.order = row.target = row.goal_x = row.goal_y = NONE
    for i in range(MAX_DETAILS):
        row.details[i] = NONE
    return row
