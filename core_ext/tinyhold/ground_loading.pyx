"""Follows the map of a game that runs elsewhere, which may show only a part of it (section 3)."""
from libc.stdint cimport uint8_t

from core_ext.grid.bitgrid cimport BitGrid, is_open, set_open
from core_ext.grid.regions cimport forget_regions
from core_ext.tinyhold.rules cimport GOLDMINE, TREE
from core_ext.tinyhold.space cimport (
    Area,
    contains,
    deposit_area,
    deposit_type,
    footprint_at,
    footprint_of,
)
from core_ext.tinyhold.state cimport BUILDINGS, NOBODY, Deposit, Members, members_of, next_member


cdef int32_t find_deposit(World* w, int32_t code, Tile origin, int32_t* placed_mines) noexcept:
    """The id for the tree or mine there, or NOBODY. A new mine takes a spare id, if one is left."""
    cdef Area area = footprint_at(&w.rules.stats[GOLDMINE], origin.x, origin.y)
    cdef int32_t mine
    if code == TREE:
        return w.terrain.tree_at[origin.y * w.terrain.width + origin.x]
    for mine in range(placed_mines[0]):
        if contains(deposit_area(w, mine), origin):
            return mine
    mine = placed_mines[0]
    if mine == w.terrain.mine_count:
        return NOBODY
    if area.right > w.terrain.width or area.bottom > w.terrain.height:
        return NOBODY
    w.terrain.deposits[mine] = Deposit(origin.x, origin.y)
    placed_mines[0] += 1
    return mine


cdef void restock(World* w, int32_t deposit, int32_t amount) noexcept:
    """Set the amount. A deposit that was not on the map appears."""
    cdef Area area = deposit_area(w, deposit)
    cdef int32_t x, y
    if not w.amounts[deposit]:
        if deposit_type(w, deposit) == TREE:
            set_open(&w.trees, area.left, area.top, True)
        for y in range(area.top, area.bottom):
            for x in range(area.left, area.right):
                set_tile(w, x, y, False)
    w.amounts[deposit] = amount


cdef void set_tile(World* w, int32_t x, int32_t y, bint passable) noexcept:
    if is_open(&w.passable, x, y) != passable:
        set_open(&w.passable, x, y, passable)
        forget_regions(w.regions)
        w.grid_revision += 1


cdef int load_buildable(World* w, bytes passable, bytes buildable) except -1:
    """The grids reveal whether the ground is buildable only where nothing stands on it."""
    cdef const uint8_t* walk = passable
    cdef const uint8_t* build = buildable
    cdef int32_t x, y, tile
    for y in range(w.terrain.height):
        for x in range(w.terrain.width):
            tile = y * w.terrain.width + x
            if walk[tile]:
                set_open(<BitGrid*>&w.terrain.buildable_ground, x, y, build[tile] != 0)
    return 0


cdef int load_passable(World* w, bytes passable) except -1:
    """A tile is closed if the grid says so, or if an entity that we know of stands on it."""
    cdef bytearray copy = bytearray(passable)
    cdef uint8_t* walk = copy
    cdef Members buildings = members_of(BUILDINGS)
    cdef int32_t x, y, mine
    while next_member(w, &buildings):
        close_area(w, walk, footprint_of(w, buildings.actor))
    for mine in range(w.terrain.mine_count):
        if w.amounts[mine]:
            close_area(w, walk, deposit_area(w, mine))
    for y in range(w.terrain.height):
        for x in range(w.terrain.width):
            set_tile(w, x, y, walk[y * w.terrain.width + x] != 0 and not is_open(&w.trees, x, y))
    return 0


cdef void close_area(const World* w, uint8_t* tiles, Area area) noexcept:
    cdef int32_t x, y
    for y in range(area.top, area.bottom):
        for x in range(area.left, area.right):
            tiles[y * w.terrain.width + x] = 0
