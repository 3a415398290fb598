"""Builds the world at tick 0 from a map's Layout."""
from libc.stdint cimport uint8_t
from libc.stdlib cimport calloc, free, malloc

from core_ext.grid.bitgrid cimport bind_grid, grid_words, is_open, set_open
from core_ext.tinyhold.rules cimport CASTLE, GOLDMINE, GOODS, PAWN, TILE, TREE
from core_ext.tinyhold.simulation cimport (
    ANYWHERE,
    add_site,
    add_unit,
    finish_building,
    free_place,
    tile_beside,
)
from core_ext.tinyhold.space cimport deposit_area, middle
from core_ext.tinyhold.state cimport MAX_SIDE, NOBODY, Actor, Deposit, Player

from itertools import islice
from operator import index

from core_ext.tinyhold import layout as tile_kinds

cdef enum:
    MAX_MINES = 1024
    SPARE_MINES = 128  # in a PartialLayout

cdef uint8_t GROUND_TILE = tile_kinds.GROUND, TREE_TILE = tile_kinds.TREE
cdef uint8_t WATER_TILE = tile_kinds.WATER, ROUGH_TILE = tile_kinds.ROUGH


cdef int32_t facing_at(const Terrain* terrain, Tile tile) noexcept nogil:
    """1 for a tile in the first half of the map, counting row by row, and -1 in the second half."""
    return 1 if 2 * (tile.y * terrain.width + tile.x) < terrain.width * terrain.height else -1


cdef list tiles_in(places):
    """Read at most one place more than is allowed, so that even an endless iterator is refused."""
    return [(index(x), index(y)) for x, y in islice(places, MAX_MINES + 1)]


cdef Area clear_footprint(
    const Terrain* terrain, uint8_t* tiles, const Stats* stats, str what, centre
) except *:
    """Clear the ground for a castle or a mine, whose size the rules may have raised."""
    x, y = centre
    if not (0 <= x < terrain.width and 0 <= y < terrain.height):
        raise ValueError(f"the {what} at {centre} is off the map")
    cdef Tile tile = Tile(x, y)
    cdef Area area = centred_on(stats, tile, facing_at(terrain, tile))
    cdef int32_t column, row
    if min(area.left, area.top, terrain.width - area.right, terrain.height - area.bottom) < 0:
        raise ValueError(f"the {what} at {centre} reaches off the map")
    for row in range(area.top, area.bottom):
        for column in range(area.left, area.right):
            tiles[row * terrain.width + column] = GROUND_TILE
    return area


cdef class Landscape:
    """Owns a Terrain, for as long as any clone of a game needs it."""

    def __dealloc__(self):
        free(self.terrain.deposits)
        free(self.terrain.tree_at)
        free(self.ground_words)

    cdef int read(self, layout, const Rules* rules) except -1:
        cdef Terrain* terrain = &self.terrain
        width, height = index(layout.width), index(layout.height)
        if not (1 <= width <= MAX_SIDE and 1 <= height <= MAX_SIDE):
            raise ValueError(f"a map's sides must be from 1 to {MAX_SIDE} tiles")
        terrain.width, terrain.height = width, height
        cdef int32_t area = terrain.width * terrain.height, x, y, tile
        cdef bytearray cleared = bytearray(memoryview(layout.tiles))
        mines, spawns = tiles_in(layout.mines), tiles_in(layout.spawns)
        if len(cleared) != area:
            raise ValueError(f"the map has {len(cleared)} tiles, not {area}")
        if cleared.translate(None, bytes([GROUND_TILE, TREE_TILE, WATER_TILE, ROUGH_TILE])):
            raise ValueError("a map's tiles must be GROUND, TREE, WATER or ROUGH")
        if len(spawns) not in (2, 4) or len(mines) > MAX_MINES:
            raise ValueError(f"a map needs 2 or 4 spawns, and at most {MAX_MINES} mines")
        terrain.deposits = <Deposit*>malloc((area + MAX_MINES) * sizeof(Deposit))
        terrain.tree_at = <int32_t*>malloc(area * sizeof(int32_t))
        self.ground_words = <uint64_t*>calloc(grid_words(terrain.width, terrain.height), 8)
        if not (terrain.deposits and terrain.tree_at and self.ground_words):
            raise MemoryError

        cdef uint8_t* tiles = cleared
        cdef Area mine
        cdef bint is_partial = isinstance(layout, tile_kinds.PartialLayout)
        for slot, spawn in enumerate(spawns):
            if not (is_partial and 0 <= spawn[0] < width and 0 <= spawn[1] < height):
                clear_footprint(terrain, tiles, &rules.stats[CASTLE], "castle", spawn)
            terrain.spawns[slot] = Tile(spawn[0], spawn[1])
        for centre in mines:
            mine = clear_footprint(terrain, tiles, &rules.stats[GOLDMINE], "mine", centre)
            terrain.deposits[terrain.mine_count] = Deposit(mine.left, mine.top)
            terrain.mine_count += 1
        while is_partial and terrain.mine_count < min(len(mines) + SPARE_MINES, MAX_MINES):
            terrain.deposits[terrain.mine_count] = Deposit(0, 0)
            terrain.mine_count += 1

        terrain.deposit_count = terrain.mine_count
        bind_grid(&terrain.buildable_ground, terrain.width, terrain.height, self.ground_words)
        for y in range(terrain.height):
            for x in range(terrain.width):
                tile = y * terrain.width + x
                terrain.tree_at[tile] = NOBODY
                if tiles[tile] != WATER_TILE and tiles[tile] != ROUGH_TILE:
                    set_open(&terrain.buildable_ground, x, y, True)
                if tiles[tile] == TREE_TILE or is_partial:
                    terrain.tree_at[tile] = terrain.deposit_count
                    terrain.deposits[terrain.deposit_count] = Deposit(x, y)
                    terrain.deposit_count += 1
        self.tiles, self.layout = bytes(cleared), layout
        return len(spawns)

    cdef int fill_world(self, World* w) except -1:
        """Fill an empty world's grids and deposits."""
        cdef const uint8_t* tile = self.tiles
        cdef int32_t x, y, deposit
        cdef const int32_t* tree = self.terrain.tree_at
        cdef Area mine
        for y in range(self.terrain.height):
            for x in range(self.terrain.width):
                if tile[0] != WATER_TILE:
                    set_open(&w.trees if tile[0] == TREE_TILE else &w.passable, x, y, True)
                if tile[0] == TREE_TILE:
                    w.amounts[tree[0]] = w.rules.stats[TREE].amount
                tile += 1
                tree += 1
        for deposit in range(min(len(self.layout.mines), self.terrain.mine_count)):
            w.amounts[deposit] = w.rules.stats[GOLDMINE].amount
            mine = deposit_area(w, deposit)
            require_room(w, mine, "mine")
            for y in range(mine.top, mine.bottom):
                for x in range(mine.left, mine.right):
                    set_open(&w.passable, x, y, False)
        w.next_uid = self.terrain.deposit_count + 1
        return 0


cdef int require_room(const World* w, Area area, str what) except -1:
    cdef int32_t x, y
    for y in range(area.top, area.bottom):
        for x in range(area.left, area.right):
            if not is_open(&w.passable, x, y):
                raise ValueError(f"a {what} overlaps a mine or a castle at {(x, y)}")
    return 0


cdef int place_bases(World* w) except -1:
    cdef const Stats* stats = &w.rules.stats[CASTLE]
    cdef Area[4] yards
    cdef Player* player
    cdef Actor* castle
    cdef Tile tile
    cdef int32_t slot, i, x, y
    for slot in range(w.player_count):
        player = &w.players[slot]
        player.facing = facing_at(w.terrain, w.terrain.spawns[slot])
        player.housing = w.rules.start_pop_cap - stats.pop_cap
        for i in range(GOODS):
            player.goods[i] = w.rules.start_goods[i]
        yards[slot] = centred_on(stats, w.terrain.spawns[slot], player.facing)
        require_room(w, yards[slot], "castle")
        castle = add_site(w, slot, CASTLE, slot, Tile(yards[slot].left, yards[slot].top))
        castle.hp = stats.max_hp
        finish_building(w, castle)
    for slot in range(w.player_count):
        castle = &w.actors[slot]
        for i in range(w.rules.start_pawns):
            # The pawns stand in a row in front of the castle.
            x = (i % (stats.width + 2)) * TILE - (stats.width + 1) * (TILE // 2)
            y = (stats.height + 1) * (TILE // 2)
            x, y = castle.x + x * w.players[slot].facing, castle.y + y * w.players[slot].facing
            if not tile_beside(w, yards[slot], ANYWHERE, x, y, &tile):
                raise ValueError(f"there is no room for pawns round the castle of slot {slot}")
            add_unit(w, free_place(w), PAWN, slot, middle(tile.x), middle(tile.y))
    return 0
