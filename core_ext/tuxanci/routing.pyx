"""Finds a tux's next move towards a place, round blocks, teleports and mines.

Turning costs a tick, so a tux walks in *elbows*: L-shaped paths of two straight legs. It heads for
the furthest corner of the shortest path that one elbow reaches. Most goals are only one elbow away,
and need no search.
"""
cimport cython
from libc.stdlib cimport abs, calloc, free

from core_ext.grid.bitgrid cimport bind_grid, grid_words, is_open, set_open
from core_ext.grid.search cimport NO_LIMIT, find_path, free_search, new_search
from core_ext.numeric cimport clamp
from core_ext.tuxanci.field cimport NO_BLOCK, first_block
from core_ext.tuxanci.rules cimport (
    DOWN,
    GHOST,
    HALF_TUX,
    LEFT,
    MINE,
    RIGHT,
    STAY,
    STEP,
    UP,
    along_x,
    along_y,
    shifted,
    swept,
)
from core_ext.tuxanci.state cimport NOBODY, first_item, step_of

cdef enum:
    CELL = 2 * STEP  # in pixels; even a tux with the SPEED bonus cannot step over a cell
    BLOCKED = 1  # returned instead of a direction
    SAME_GOAL = 40  # pixels that a goal may drift before the way is searched again
    RETRY_TICKS = 10
    NEAR_CELLS = 4


cdef inline bint is_clear(const World* w, Box box, int32_t dx, int32_t dy) noexcept:
    cdef Box way = swept(box, dx, dy)
    return first_block(w.ground, way) == NO_BLOCK and first_item(&w.hazards, way) == NOBODY


cdef inline int32_t whole_steps(int32_t pixels, int32_t step) noexcept:
    """Round to the nearest multiple of the step, and downwards in a tie."""
    cdef int32_t above = pixels + (step - 1) // 2
    return above - (above % step + step) % step


cdef int32_t elbow_to(const World* w, const Status* tux, Tile goal) noexcept:
    """The first direction of a clear way in at most two legs, STAY on arrival, or BLOCKED."""
    cdef Box box = tux.box
    cdef int32_t dx = whole_steps(goal.x - box.x - HALF_TUX, step_of(tux))
    cdef int32_t dy = whole_steps(goal.y - box.y - HALF_TUX, step_of(tux))
    if not dx and not dy:
        return STAY
    cdef bint is_ghost = tux.bonus == GHOST
    cdef bint across = along_y(tux.facing) * dy <= 0 and (
        along_x(tux.facing) * dx > 0 or abs(dx) > abs(dy)
    )
    for _ in range(2):
        if across and dx:
            if is_ghost or (is_clear(w, box, dx, 0) and is_clear(w, shifted(box, dx, 0), 0, dy)):
                return RIGHT if dx > 0 else LEFT
        elif not across and dy:
            if is_ghost or (is_clear(w, box, 0, dy) and is_clear(w, shifted(box, 0, dy), dx, 0)):
                return DOWN if dy > 0 else UP
        across = not across
    return BLOCKED


cdef inline Tile centre_of(Tile cell) noexcept:
    return Tile(cell.x * CELL + CELL // 2, cell.y * CELL + CELL // 2)


cdef inline int32_t sign(int32_t value) noexcept:
    return (value > 0) - (value < 0)


@cython.final
cdef class Router:
    def __cinit__(self):
        self.mine_ids = self.goal.x = self.goal.y = -SAME_GOAL - 1

    def __dealloc__(self):
        free(self.words)
        free_search(self.search)

    cdef int32_t way_to(self, const World* w, const Status* tux, Tile goal) except -1:
        goal = Tile(clamp(goal.x, STEP + 1, w.ground.width - STEP - 1),
                    clamp(goal.y, STEP + 1, w.ground.height - STEP - 1))
        cdef int32_t direction = elbow_to(w, tux, goal)
        if direction != BLOCKED:
            return direction
        if max(abs(goal.x - self.goal.x), abs(goal.y - self.goal.y)) <= SAME_GOAL:
            if w.tick < self.failed_until:
                return STAY
            direction = elbow_to(w, tux, self.waypoint)
            if direction != BLOCKED and direction != STAY:
                return direction
        self.goal = goal
        direction = self.search_way(w, tux)
        self.failed_until = w.tick + RETRY_TICKS if direction == STAY else 0
        return direction

    cdef int32_t search_way(self, const World* w, const Status* tux) except -1:
        self.update_grid(w)
        cdef Tile start = self.open_cell_near(Tile(tux.box.x + HALF_TUX, tux.box.y + HALF_TUX))
        cdef Tile cell = self.open_cell_near(self.goal)
        cdef int32_t corner = find_path(self.search, &self.grid, start, cell, NO_LIMIT) - 1
        cdef int32_t direction
        while corner >= 0:
            self.waypoint = centre_of(cell)
            direction = elbow_to(w, tux, self.waypoint)
            if direction != BLOCKED:
                return direction
            if corner == 1 and (cell.x != start.x or cell.y != start.y):
                cell = Tile(cell.x + sign(start.x - cell.x), cell.y + sign(start.y - cell.y))
            else:
                corner -= 1
                cell = self.search.corners[max(corner, 0)]
        return STAY

    cdef Tile open_cell_near(self, Tile centre) noexcept:
        cdef Tile best = Tile(
            clamp(centre.x // CELL, 0, self.grid.width - 1),
            clamp(centre.y // CELL, 0, self.grid.height - 1),
        )
        if is_open(&self.grid, best.x, best.y):
            return best
        cdef Tile home = best, middle
        cdef int32_t x, y, distance, least = 4 * NEAR_CELLS * CELL
        cdef int32_t right = min(home.x + NEAR_CELLS + 1, self.grid.width)
        for y in range(max(home.y - NEAR_CELLS, 0), min(home.y + NEAR_CELLS + 1, self.grid.height)):
            for x in range(max(home.x - NEAR_CELLS, 0), right):
                middle = centre_of(Tile(x, y))
                distance = abs(middle.x - centre.x) + abs(middle.y - centre.y)
                if distance < least and is_open(&self.grid, x, y):
                    best, least = Tile(x, y), distance
        return best

    cdef int update_grid(self, const World* w) except -1:
        cdef int32_t columns = w.ground.width // CELL, rows = w.ground.height // CELL
        cdef int32_t index, x, y, mine_ids = 0
        for index in range(w.hazards.count):
            if w.hazards.items[index].kind == MINE:
                mine_ids += w.hazards.items[index].id & 0xFFFFF
        if mine_ids == self.mine_ids:
            return 0
        if not self.words:
            self.words = <uint64_t*>calloc(grid_words(columns, rows), sizeof(uint64_t))
        if not self.search:
            self.search = new_search(columns, rows)
        if not self.words or not self.search:
            raise MemoryError
        bind_grid(&self.grid, columns, rows, self.words)
        for y in range(1, rows):
            for x in range(1, columns):
                set_open(&self.grid, x, y, True)
        for index in range(w.ground.block_count):
            self.close_around(w.ground.blocks[index].box)
        for index in range(w.hazards.count):
            if w.hazards.items[index].kind == MINE:
                self.close_around(w.hazards.items[index].box)
        self.mine_ids = mine_ids
        return 0

    cdef void close_around(self, Box box) noexcept:
        cdef int32_t reach = HALF_TUX - 1, x, y
        cdef int32_t right = min((box.x + box.width + reach) // CELL + 1, self.grid.width)
        cdef int32_t bottom = min((box.y + box.height + reach) // CELL + 1, self.grid.height)
        for y in range(max((box.y - reach) // CELL, 0), bottom):
            for x in range(max((box.x - reach) // CELL, 0), right):
                set_open(&self.grid, x, y, False)
