# What the systems write down while a Chronicle watches the game. Otherwise `World.notes` is NULL.
from libc.stdint cimport int32_t
from libc.stdlib cimport realloc
from libc.string cimport memset


# Bytes that grow at their end, without the GIL.
cdef struct Rows:
    char* data
    size_t size, capacity
    bint is_short  # memory ran out, so rows are missing

cdef enum Happening:  # in the order of `EVENT_NAMES` in names.py
    BEGAN, BUILT, TRAINED, DIED

cdef struct Event:
    int32_t tick  # the first at which the game shows it
    int32_t what  # a Happening
    int32_t slot, type, uid, place
    int32_t tx, ty
    int32_t killer  # a type, or NOBODY
    int32_t is_finished  # it is a unit, or a building that is no longer a site

# A command that has been applied.
cdef struct Applied:
    int32_t tick, slot
    int32_t fate  # see commands.pxd
    int32_t followers  # the units that no other command of the same tick has taken from it
    int32_t target  # that it gave its units

cdef struct Notes:
    Rows events  # of Event
    Rows commands  # of Applied, in the order in which they were applied
    # For each place, 1 + the index of the last command that its actor took. It is NULL if the
    # commands are not wanted.
    int32_t* taken_by


cdef inline void* add_row(Rows* rows, size_t size) noexcept nogil:
    """Returns the new row, which is zeroed, or NULL."""
    cdef void* data
    if rows.size + size > rows.capacity:
        data = realloc(rows.data, 2 * (rows.size + size))
        if not data:
            rows.is_short = True
            return NULL
        rows.data, rows.capacity = <char*>data, 2 * (rows.size + size)
    rows.size += size
    return memset(rows.data + rows.size - size, 0, size)
