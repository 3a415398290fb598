"""Sends a group to a goal. Each unit gets its own tile there, and they share a path search."""
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from core_ext.grid.bitgrid cimport Tile, is_open
from core_ext.grid.search cimport NO_LIMIT
from core_ext.numeric cimport clamp, squared
from core_ext.tinyhold.commands cimport MAX_GROUP
from core_ext.tinyhold.space cimport tile_of
from core_ext.tinyhold.state cimport Actor, Route, World


cdef enum:
    GOAL_SEARCH_TILES = 16  # how far from a blocked goal the group may stop
    POCKET_TILES = 16
    SPREAD = 31  # how far from the goal a unit's tile may be, so that a row of tiles fits a word

cdef int32_t[4] STEP_X = [1, 0, -1, 0]
cdef int32_t[4] STEP_Y = [0, 1, 0, -1]


cdef int32_t tiles_around(
    const World* w, Tile goal, int32_t facing, int32_t wanted, Tile* tiles
) noexcept nogil:
    """Collect tiles near the goal by flood fill, so that none of them lies behind a wall."""
    cdef uint64_t[2 * SPREAD + 1] taken
    cdef int32_t count = 1, done = 0, direction, x, y, column, row
    memset(taken, 0, sizeof(taken))
    taken[SPREAD] = <uint64_t>1 << SPREAD
    tiles[0] = goal
    while done < count < wanted:
        for direction in range(4):
            x = tiles[done].x + STEP_X[direction] * facing
            y = tiles[done].y + STEP_Y[direction] * facing
            column, row = x - goal.x + SPREAD, y - goal.y + SPREAD
            if not (0 <= column <= 2 * SPREAD and 0 <= row <= 2 * SPREAD) or count == wanted:
                continue
            if is_open(&w.passable, x, y) and not taken[row] >> column & 1:
                taken[row] |= <uint64_t>1 << column
                tiles[count] = Tile(x, y)
                count += 1
        done += 1
    return count


cdef bint is_pocket(const World* w, Tile tile) noexcept nogil:
    cdef Tile[POCKET_TILES] tiles
    return tiles_around(w, tile, 1, POCKET_TILES, tiles) < POCKET_TILES


cdef void assign_places(const World* w, Actor** units, int32_t count, Tile goal) noexcept nogil:
    """Set each unit's `post`, keeping the group's shape so that few paths cross."""
    cdef Tile[MAX_GROUP] tiles
    cdef int32_t left = tiles_around(w, goal, w.players[units[0].owner].facing, count, tiles)
    cdef int32_t radius = count // 8 + 2, sum_x = 0, sum_y = 0, i, j, best, x, y
    cdef int64_t distance, least
    for i in range(count):
        sum_x += tile_of(units[i]).x
        sum_y += tile_of(units[i]).y
    for i in range(count):
        units[i].post = goal
        x = goal.x + clamp((tile_of(units[i]).x * count - sum_x) // count, -radius, radius)
        y = goal.y + clamp((tile_of(units[i]).y * count - sum_y) // count, -radius, radius)
        best, least = 0, 0
        for j in range(left):
            distance = squared(tiles[j].x - x, tiles[j].y - y)
            if j == 0 or distance < least:
                best, least = j, distance
        if left:
            units[i].post = tiles[best]
            left -= 1
            tiles[best] = tiles[left]


cdef void send_group(World* w, Actor** units, int32_t count, Tile goal) noexcept nogil:
    """Start each unit's walk. A unit that cannot reach the goal is left standing."""
    cdef Route shared, route
    cdef Actor* a
    cdef int32_t i
    if not is_open(&w.passable, goal.x, goal.y) and not tile_near(
        w, units[0], goal, GOAL_SEARCH_TILES, &goal
    ):
        return
    assign_places(w, units, count, goal)
    shared.length = 0
    for i in range(count):
        a = units[i]
        if region_at(w, tile_of(a)) != region_at(w, goal):
            continue
        route = shared
        if line_is_clear(w, a.x, a.y, a.post):
            route.length = 0
        elif not join_route(w, a, &route):
            plan_route(w, a, a.post, NO_LIMIT, &route)
            shared = route
        follow_route(w, a, a.post, &route)
