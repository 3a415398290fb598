"""Jump point search (Harabor and Grastien, 2011 and 2014).

Among equally short paths, it follows only those that take their diagonal steps as early as
possible. Such a path turns only at a jump point, a tile just past the end of a wall, so A* needs
no nodes for the other tiles.
"""

from libc.stdint cimport INT64_MAX, UINT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport abs, calloc, free, malloc
from libc.string cimport memset

from core_ext.grid.bitgrid cimport BitGrid, Tile, is_open, load_word
from core_ext.grid.frontier cimport Entry, Frontier, Node, lift, take_first
from core_ext.numeric cimport leading_zeros, lowest_bit


cdef enum:
    TIE_BITS = 13  # the low bits of a rank hold the distance to the goal, so the nearer wins a tie
    PAUSE_SHARE = 12  # a diagonal jump pauses when it has lengthened the estimate by one twelfth


cdef struct Query:
    BitGrid grid
    Frontier frontier
    uint32_t* serials
    uint32_t first_serial
    int32_t node_count
    Tile goal
    int32_t origin  # the node being expanded
    int64_t max_cost
    int64_t pause_cost  # a diagonal jump whose estimate exceeds this goes back into the frontier


cdef Search* new_search(int32_t width, int32_t height) noexcept nogil:
    cdef Search* search = <Search*>calloc(1, sizeof(Search))
    if search == NULL:
        return NULL
    search.tiles = <size_t>width * height
    search.serials = <uint32_t*>calloc(search.tiles, sizeof(uint32_t))
    search.corners = <Tile*>malloc(search.tiles * sizeof(Tile))
    search.frontier.nodes = <Node*>malloc(search.tiles * sizeof(Node))
    search.frontier.heap = <Entry*>malloc(search.tiles * sizeof(Entry))
    if not (search.serials and search.corners and search.frontier.nodes and search.frontier.heap):
        free_search(search)
        return NULL
    return search


cdef void free_search(Search* search) noexcept nogil:
    if search != NULL:
        free(search.serials)
        free(search.corners)
        free(search.frontier.nodes)
        free(search.frontier.heap)
        free(search)


cdef inline int32_t sign(int32_t value) noexcept nogil:
    return (value > 0) - (value < 0)


cdef inline int64_t cost_to_go(const Query* query, int32_t x, int32_t y) noexcept nogil:
    """The cost from this tile to the goal if nothing were in the way."""
    cdef int64_t across = abs(query.goal.x - x), down = abs(query.goal.y - y)
    return max(across, down) * STEP_COST + min(across, down) * (DIAGONAL_COST - STEP_COST)


cdef void reach(
    Query* query, int32_t x, int32_t y, int32_t dx, int32_t dy, int64_t cost
) noexcept nogil:
    cdef uint32_t* serial = &query.serials[y * query.grid.width + x]
    cdef bint is_new = serial[0] < query.first_serial
    cdef int32_t index = query.node_count if is_new else <int32_t>(serial[0] - query.first_serial)
    cdef Node* node = &query.frontier.nodes[index]
    if not is_new and node.cost <= cost:
        return
    cdef int64_t estimate = cost + cost_to_go(query, x, y)
    if estimate > query.max_cost:
        return
    if is_new:
        serial[0] = query.first_serial + index
        query.node_count += 1
        node.x, node.y, node.place = x, y, query.frontier.size
        query.frontier.size += 1
    node.cost, node.parent, node.dx, node.dy = cost, query.origin, dx, dy
    cdef int64_t rank = (estimate << TIE_BITS) + abs(query.goal.x - x) + abs(query.goal.y - y)
    lift(&query.frontier, node.place, Entry(rank, index))


cdef inline int32_t scan(
    const uint8_t* line, Py_ssize_t stride, int32_t start, int32_t step
) noexcept nogil:
    """The number of steps along a row or column to the next jump point.

    If a wall comes first, the result is minus the number of steps to the last tile before it.
    """
    cdef int32_t at = start
    cdef const uint8_t* word
    cdef uint64_t left, right, stops
    while True:
        # The scan stops at a closed tile, or where a wall in a neighbouring line has just ended.
        if step > 0:
            word = line + (at >> 3)
            left, right = load_word(word - stride), load_word(word + stride)
            stops = ~load_word(word) | left & ~(left << 1) | right & ~(right << 1)
            stops >>= (at & 7) + 1
            if stops:
                at += lowest_bit(stops) + 1
                break
            at = (at | 7) + 56
        else:
            word = line + (at >> 3) - 7
            left, right = load_word(word - stride), load_word(word + stride)
            stops = ~load_word(word) | left & ~(left >> 1) | right & ~(right >> 1)
            stops <<= 8 - (at & 7)
            if stops:
                at -= leading_zeros(stops) + 1
                break
            at = (at & ~7) - 56
    cdef int32_t steps = abs(at - start)
    return steps if (line[at >> 3] >> (at & 7)) & 1 else 1 - steps


cdef inline void jump_across(
    Query* query, int32_t x, int32_t y, int32_t dx, int64_t cost
) noexcept nogil:
    cdef Py_ssize_t stride = query.grid.row_bytes
    cdef int32_t steps = scan(query.grid.rows + y * stride, stride, x, dx)
    if y == query.goal.y and 0 < (query.goal.x - x) * dx <= abs(steps):
        steps = abs(query.goal.x - x)
    if steps > 0:
        reach(query, x + steps * dx, y, dx, 0, cost + steps * STEP_COST)


cdef inline void jump_down(
    Query* query, int32_t x, int32_t y, int32_t dy, int64_t cost
) noexcept nogil:
    cdef Py_ssize_t stride = query.grid.column_bytes
    cdef int32_t steps = scan(query.grid.columns + x * stride, stride, y, dy)
    if x == query.goal.x and 0 < (query.goal.y - y) * dy <= abs(steps):
        steps = abs(query.goal.y - y)
    if steps > 0:
        reach(query, x, y + steps * dy, 0, dy, cost + steps * STEP_COST)


cdef inline bint can_step(
    const BitGrid* grid, int32_t x, int32_t y, int32_t dx, int32_t dy
) noexcept nogil:
    return is_open(grid, x + dx, y) & is_open(grid, x, y + dy) & is_open(grid, x + dx, y + dy)


cdef void jump_diagonally(
    Query* query, int32_t x, int32_t y, int32_t dx, int32_t dy, int64_t cost
) noexcept nogil:
    cdef int64_t to_go
    while can_step(&query.grid, x, y, dx, dy):
        x += dx
        y += dy
        cost += DIAGONAL_COST
        to_go = cost_to_go(query, x, y)
        # Without the pause, even a short path around a house would scan the whole clearing.
        if to_go == 0 or cost + to_go > query.pause_cost:
            reach(query, x, y, dx, dy, cost)
            return
        jump_across(query, x, y, dx, cost)
        jump_down(query, x, y, dy, cost)


cdef inline void expand(Query* query, const Node* node) noexcept nogil:
    """Continue in the node's direction, and turn around any wall that has just ended beside it."""
    cdef int32_t x = node.x, y = node.y, dx = node.dx, dy = node.dy
    cdef int32_t side = dx + dy, _
    cdef int64_t cost = node.cost
    if dx:
        jump_across(query, x, y, dx, cost)
    if dy:
        jump_down(query, x, y, dy, cost)
    if dx and dy:
        jump_diagonally(query, x, y, dx, dy, cost)
        return
    for _ in range(2):
        if dx:
            if is_open(&query.grid, x, y + side) > is_open(&query.grid, x - dx, y + side):
                jump_down(query, x, y, side, cost)
                jump_diagonally(query, x, y, dx, side, cost)
        elif is_open(&query.grid, x + side, y) > is_open(&query.grid, x + side, y - dy):
            jump_across(query, x, y, side, cost)
            jump_diagonally(query, x, y, side, dy, cost)
        side = -side


cdef inline void expand_start(Query* query, int32_t x, int32_t y) noexcept nogil:
    # The order of directions depends on where the goal is, so a rotated map gives the same path.
    cdef int32_t dx = sign(query.goal.x - x) or sign(query.goal.y - y)
    cdef int32_t dy = sign(query.goal.y - y) or dx, _
    for _ in range(2):
        jump_across(query, x, y, dx, 0)
        jump_down(query, x, y, dy, 0)
        jump_diagonally(query, x, y, dx, dy, 0)
        jump_diagonally(query, x, y, dx, -dy, 0)
        dx, dy = -dx, -dy


cdef inline int32_t add_corner(Tile* corners, int32_t count, Tile tile) noexcept nogil:
    """Append the tile. It replaces the last corner if the path does not turn there."""
    cdef Tile last = corners[count - 1]
    cdef int32_t dx = sign(tile.x - last.x), dy = sign(tile.y - last.y)
    if dx == 0 and dy == 0:
        return count
    if count > 1:
        if dx == sign(last.x - corners[count - 2].x) and dy == sign(last.y - corners[count - 2].y):
            count -= 1
    corners[count] = tile
    return count + 1


cdef int32_t trace(const Node* nodes, const Node* node, Tile* corners) noexcept nogil:
    cdef Tile tile = Tile(node.x, node.y), parent
    cdef int32_t count = 1, diagonals, index
    corners[0] = tile
    while node.cost:
        node = &nodes[node.parent]
        parent = Tile(node.x, node.y)
        diagonals = min(abs(tile.x - parent.x), abs(tile.y - parent.y))
        tile.x = parent.x + diagonals * sign(tile.x - parent.x)
        tile.y = parent.y + diagonals * sign(tile.y - parent.y)
        count = add_corner(corners, add_corner(corners, count, tile), parent)
        tile = parent
    for index in range(count // 2):
        corners[index], corners[count - 1 - index] = corners[count - 1 - index], corners[index]
    return count


cdef inline bint is_standable(const BitGrid* grid, Tile tile) noexcept nogil:
    return 0 <= tile.x < grid.width and 0 <= tile.y < grid.height and is_open(grid, tile.x, tile.y)


cdef int32_t find_path(
    Search* search, const BitGrid* grid, Tile start, Tile goal, int32_t max_tiles
) noexcept nogil:
    if not is_standable(grid, start) or not is_standable(grid, goal):
        return 0
    if search.last_serial >= UINT32_MAX - search.tiles:
        memset(search.serials, 0, search.tiles * sizeof(uint32_t))
        search.last_serial = 0

    cdef Query query
    query.grid, query.frontier, query.goal = grid[0], search.frontier, goal
    query.serials, query.first_serial = search.serials, search.last_serial + 1
    query.node_count = query.origin = 0
    query.max_cost = INT64_MAX if max_tiles == NO_LIMIT else <int64_t>max_tiles * STEP_COST
    cdef const Node* node
    cdef int64_t estimate
    cdef int32_t corners = 0
    reach(&query, start.x, start.y, 0, 0, 0)
    while query.frontier.size:
        query.origin = take_first(&query.frontier)
        node = &query.frontier.nodes[query.origin]
        estimate = node.cost + cost_to_go(&query, node.x, node.y)
        if estimate == node.cost:
            search.cost = node.cost
            corners = trace(query.frontier.nodes, node, search.corners)
            break
        query.pause_cost = estimate + estimate // PAUSE_SHARE
        if node.cost:
            expand(&query, node)
        else:
            expand_start(&query, start.x, start.y)
    search.last_serial += query.node_count
    return corners
