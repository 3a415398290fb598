"""Records the things of any game for a replay; reel.pxd describes the rows."""
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.math cimport INFINITY
from libc.stdlib cimport free, malloc, realloc
from libc.string cimport memcmp

COLUMNS = (
    "tick", "thing", "x", "y", "look", "slot", "health", "badge", "order", "target", "goal_x",
    "goal_y", *[f"detail_{i}" for i in range(MAX_DETAILS)],
)

cdef size_t STATE_BYTES = sizeof(Row) - 4 * sizeof(int32_t)  # the columns from `look` on


cdef void* grow_array(void* items, size_t* capacity, size_t item_size) except NULL nogil:
    cdef size_t wanted = max(2 * capacity[0], <size_t>1024)
    items = realloc(items, wanted * item_size)
    if not items:
        with gil:
            raise MemoryError
    capacity[0] = wanted
    return items


cdef inline bint on_course(const Track* track, const Row* row) noexcept nogil:
    cdef double ticks = row.tick - track.kept_tick
    return (
        track.slowest[0] * ticks <= row.x - track.kept[0] <= track.fastest[0] * ticks
        and track.slowest[1] * ticks <= row.y - track.kept[1] <= track.fastest[1] * ticks
    )


cdef inline void narrow(Track* track, int32_t tolerance) noexcept nogil:
    cdef double per_tick = 1.0 / (track.latest.tick - track.kept_tick), moved
    cdef int32_t axis
    for axis in range(2):
        moved = (track.latest.y if axis else track.latest.x) - track.kept[axis]
        track.slowest[axis] = max(track.slowest[axis], (moved - tolerance) * per_tick)
        track.fastest[axis] = min(track.fastest[axis], (moved + tolerance) * per_tick)


cdef class Reel:
    """A replay may show a thing up to `tolerance` away from its true position, along each axis."""

    def __cinit__(self, int32_t tolerance=0):
        self.tolerance = tolerance

    def __dealloc__(self):
        free(self.kept)
        free(self.tracks)

    cdef int32_t start_thing(self) except -1 nogil:
        if self.thing_count == self.thing_capacity:
            self.tracks = <Track*>grow_array(self.tracks, &self.thing_capacity, sizeof(Track))
        self.tracks[self.thing_count].latest = plain_row(0, self.thing_count, 0, 0, NONE, NONE)
        self.tracks[self.thing_count].pending = False
        self.tracks[self.thing_count].row_count = 0
        self.thing_count += 1
        return self.thing_count - 1

    cdef int keep(self, Track* track) except -1 nogil:
        if self.row_count == self.row_capacity:
            self.kept = <Row*>grow_array(self.kept, &self.row_capacity, sizeof(Row))
        self.kept[self.row_count] = track.latest
        self.row_count += 1
        track.row_count += 1
        track.pending = False
        track.kept_tick = track.latest.tick
        track.kept[0], track.kept[1] = track.latest.x, track.latest.y
        track.slowest[0] = track.slowest[1] = -INFINITY
        track.fastest[0] = track.fastest[1] = INFINITY
        return 0

    cdef int put(self, const Row* row) except -1 nogil:
        """The caller must give each thing's rows in the order of their ticks."""
        cdef Track* track = &self.tracks[row.thing]
        cdef bint changed = memcmp(&row.look, &track.latest.look, STATE_BYTES)
        if track.pending and not on_course(track, row):
            self.keep(track)
        track.latest = row[0]
        if changed or row.tick == track.kept_tick:
            return self.keep(track)
        track.pending = True
        narrow(track, self.tolerance)
        return 0

    cdef int end_thing(self, int32_t tick, int32_t thing) except -1 nogil:
        cdef Row row = self.tracks[thing].latest
        row.tick, row.look = tick, NONE
        return self.put(&row)

    cdef int put_effect(self, Row row, int32_t ticks, int32_t x, int32_t y) except -1 nogil:
        row.thing = self.start_thing()
        self.put(&row)
        row.tick, row.x, row.y, row.look = row.tick + ticks, x, y, NONE
        return self.put(&row)

    def new_thing(self):
        return self.start_thing()

    def show(
        self, tick, size_t thing, place, size_t look, slot=NONE, *,
        health=NONE, badge=NONE, order=NONE, target=NONE, goal=(NONE, NONE), details=(),
    ):
        """Record a thing's state at a tick. Call this in every frame while the thing moves."""
        if thing >= self.thing_count or len(details) > MAX_DETAILS:
            raise ValueError(f"a thing comes from new_thing() and has up to {MAX_DETAILS} details")
        cdef Row row = plain_row(tick, thing, place[0], place[1], look, slot)
        row.health, row.badge, row.order, row.target = health, badge, order, target
        row.goal_x, row.goal_y = goal
        for i, detail in enumerate(details):
            row.details[i] = detail
        self.put(&row)

    def remove(self, tick, size_t thing):
        if thing >= self.thing_count:
            raise ValueError("a thing comes from new_thing()")
        self.end_thing(tick, thing)

    def effect(self, tick, ticks, start, end, size_t look, slot=NONE):
        """Add a short-lived thing that moves from `start` to `end` in `ticks`, then disappears."""
        self.put_effect(plain_row(tick, 0, start[0], start[1], look, slot), ticks, end[0], end[1])

    def rows(self):
        """All rows so far, by thing and then by tick, as one int32 array for each of COLUMNS."""
        cdef size_t thing, number, column, first = 0
        for thing in range(self.thing_count):
            if self.tracks[thing].pending:
                self.keep(&self.tracks[thing])
        cdef bytes packed = PyBytes_FromStringAndSize(NULL, self.row_count * sizeof(Row))
        cdef int32_t* columns = <int32_t*><char*>packed
        cdef size_t* places = <size_t*>malloc((self.thing_count + 1) * sizeof(size_t))
        if not places:
            raise MemoryError
        for thing in range(self.thing_count):
            places[thing] = first
            first += self.tracks[thing].row_count
        for number in range(self.row_count):
            thing = self.kept[number].thing
            for column in range(sizeof(Row) // sizeof(int32_t)):
                columns[column * first + places[thing]] = (<int32_t*>&self.kept[number])[column]
            places[thing] += 1
        free(places)
        return packed
