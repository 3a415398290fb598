# What a replay shows, as rows that each give one thing's state at one tick.
#
# Between two rows a thing moves in a straight line and keeps the rest of the first row, so a row
# is kept only where that would be wrong.
from libc.stdint cimport int32_t


cdef enum:
    NONE = -1  # in any column from `look` on; a thing whose look is NONE has gone
    MAX_DETAILS = 8

cdef struct Row:
    int32_t tick, thing, x, y
    int32_t look, slot, health
    int32_t badge  # a second look, drawn over the first
    int32_t order, target, goal_x, goal_y  # the target is a thing
    int32_t details[MAX_DETAILS]

cdef struct Track:
    Row latest
    bint pending  # `latest` is not among the rows
    int32_t kept_tick  # of the last row that is
    int32_t kept[2]  # its x and y
    double slowest[2]  # the velocities from there that pass near every position since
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
