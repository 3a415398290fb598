"""Writes what players see into NumPy arrays. It reads only what an `Entity` shows."""
cimport cython
from libc.stdint cimport int32_t, uint8_t, uint16_t
from libc.string cimport memset

from core_ext.grid.bitgrid cimport Tile, is_open
from core_ext.tinyhold.rules cimport GOLD, GOLDMINE, MANA_ONE, TILE, WOOD, Stats
from core_ext.tinyhold.shown cimport cooldown_left, shown_target, shows_goal, train_progress
from core_ext.tinyhold.simulation cimport mana_now
from core_ext.tinyhold.space cimport Area, deposit_area, footprint_of
from core_ext.tinyhold.state cimport (
    ATTACKING,
    GATHERING,
    NOBODY,
    ON_FIELD,
    Actor,
    Members,
    Player,
    World,
    actor_with_id,
    is_deposit,
    is_unit,
    members_of,
    next_member,
    pop_cap,
    stats_of,
)
from core_ext.tinyhold.unit_rows cimport (
    ATTACK,
    CARRY_ON,
    MINE_ROWS,
    ORDER_COUNT,
    TARGETING_COUNT,
    Rows,
)

import numpy as np

from core_ext.tinyhold.unit_names import GAME, PLANES

# In the order of COLUMNS in unit_names.py.
cdef enum:
    PRESENT, TYPE, X, Y, HP, MAX_HP, AMOUNT, GOAL_X, GOAL_Y
    ORDER, TARGET, TARGET_X, TARGET_Y, SWEEP, WALKING
    DESTINATION_X, DESTINATION_Y, STALLED_TICKS, COOLDOWN, AIM_LEFT, RECOVERY_LEFT
    MANA, GATHERED_TYPE, PHASE, GOLD_CARRIED, WOOD_CARRIED, HIDDEN
    BUILT, BUILD_PROGRESS, TRAINING, TRAIN_PROGRESS, QUEUED, QUEUED_OF_TYPE
    COLUMN_COUNT = 37

# In the order of PLANES.
cdef enum:
    PASSABLE, BUILDABLE, WOOD_LEFT, GOLD_LEFT, OWN, ENEMY


@cython.final
cdef class Buffers:
    """The observations of `count` players. `size` is the planes' height and width, if any."""
    cdef float[:, :, ::1] entities
    cdef float[:, ::1] game
    cdef uint8_t[:, :, ::1] orders, targets
    cdef uint16_t[:, :, :, ::1] planes
    cdef int32_t[:, ::1] written  # the `ends` of the rows that hold something
    cdef int32_t per_side
    cdef bint has_planes
    cdef readonly dict arrays

    def __cinit__(self, int32_t count, int32_t per_side, size=None):
        rows = 2 * per_side + MINE_ROWS
        self.per_side, self.has_planes = per_side, size is not None
        self.arrays = arrays = {
            "entities": np.zeros((count, rows, COLUMN_COUNT), np.float32),
            "game": np.zeros((count, len(GAME)), np.float32),
            "order_mask": np.zeros((count, per_side, ORDER_COUNT), np.int8),
            "target_mask": np.zeros((count, TARGETING_COUNT, rows), np.int8),
        }
        arrays["order_mask"][:, :, CARRY_ON] = 1
        self.entities, self.game = arrays["entities"], arrays["game"]
        self.orders = arrays["order_mask"].view(np.uint8)
        self.targets = arrays["target_mask"].view(np.uint8)
        self.written = np.zeros((count, 3), np.int32)
        if self.has_planes:
            self.planes = arrays["planes"] = np.zeros((count, len(PLANES), *size), np.uint16)

    def write(self, list players not None, Py_ssize_t first=0):
        """`players` are `Rows`, one for each observation from the `first` on."""
        cdef Rows rows
        cdef Py_ssize_t i
        if not 0 <= first <= self.game.shape[0] - len(players):
            raise ValueError(f"these buffers are for {self.game.shape[0]} players")
        for i, rows in enumerate(players, first):
            if rows is None or rows.per_side != self.per_side:
                raise ValueError(f"these buffers are for {self.per_side} rows a side")
            rows.update()
            self.clear(i)
            self.write_rows(i, rows)
            write_game(rows, &self.game[i, 0])
            if self.has_planes:
                self.write_planes(i, rows)

    cdef void clear(self, Py_ssize_t i) noexcept:
        """Most rows are never used, so this leaves them alone."""
        cdef int32_t part, first, count, order, row
        for part in range(3):
            first = part * self.per_side
            if (count := self.written[i, part] - first) > 0:
                memset(&self.entities[i, first, 0], 0, count * COLUMN_COUNT * sizeof(float))
                for order in range(TARGETING_COUNT):
                    memset(&self.targets[i, order, first], 0, count)
        for row in range(self.written[i, 0]):
            memset(&self.orders[i, row, CARRY_ON + 1], 0, ORDER_COUNT - 1)

    cdef int write_rows(self, Py_ssize_t i, Rows rows) except -1:
        cdef const World* w = &rows.view.engine.world
        cdef const Actor* a
        cdef int32_t part, row, order
        cdef float* out
        for part in range(3):
            self.written[i, part] = rows.ends[part]
            for row in range(part * self.per_side, rows.ends[part]):
                out = &self.entities[i, row, 0]
                if part == 2 and is_deposit(w, rows.ids[row]):
                    write_common(rows, out, GOLDMINE, rows.ids[row])
                    out[AMOUNT] = w.amounts[rows.ids[row]]
                elif a := rows.actor_in(row):
                    write_common(rows, out, a.type, rows.ids[row])
                    write_actor(rows, a, out)
                    if part == 0:
                        rows.write_orders(a, &self.orders[i, row, 0])
                else:
                    continue
                for order in range(TARGETING_COUNT):
                    self.targets[i, order, row] = rows.may_target(ATTACK + order, row)
        return 0

    cdef int write_planes(self, Py_ssize_t i, Rows rows) except -1:
        cdef const World* w = &rows.view.engine.world
        cdef uint16_t[:, :, ::1] planes = self.planes[i]
        cdef int32_t x, y, mine, width = w.terrain.width, height = w.terrain.height
        cdef Members on_field = members_of(ON_FIELD)
        cdef const Actor* a
        cdef Tile tile
        if height > planes.shape[1] or width > planes.shape[2]:
            raise ValueError(f"the planes are too small for a map of {width} by {height} tiles")
        memset(&planes[0, 0, 0], 0, planes.shape[0] * planes.strides[0])
        for y in range(height):
            for x in range(width):
                tile = Tile(width - 1 - x, height - 1 - y) if rows.is_turned else Tile(x, y)
                if is_open(&w.passable, x, y):
                    planes[PASSABLE, tile.y, tile.x] = True
                    planes[BUILDABLE, tile.y, tile.x] = is_open(&w.terrain.buildable_ground, x, y)
                elif is_open(&w.trees, x, y):
                    planes[WOOD_LEFT, tile.y, tile.x] = w.amounts[w.terrain.tree_at[y * width + x]]
        for mine in range(w.terrain.mine_count):
            paint(rows, planes[GOLD_LEFT], deposit_area(w, mine), w.amounts[mine])
        while next_member(w, &on_field):
            a = on_field.actor
            x, y = (a.x - rows.is_turned) // TILE, (a.y - rows.is_turned) // TILE
            paint(
                rows,
                planes[OWN if a.owner == rows.view.slot else ENEMY],
                Area(x, y, x + 1, y + 1) if is_unit(a) else footprint_of(w, a),
                a.type + 1,
            )
        return 0


cdef void paint(Rows rows, uint16_t[:, ::1] plane, Area area, uint16_t value) noexcept:
    """Of several values on a tile the greatest stays, so the order of painting does not matter."""
    cdef int32_t x, y
    cdef Tile tile
    for y in range(area.top, area.bottom):
        for x in range(area.left, area.right):
            tile = rows.turned(Tile(x, y))
            plane[tile.y, tile.x] = max(plane[tile.y, tile.x], value)


cdef inline void write_tile(Rows rows, float* out, Tile tile) noexcept:
    tile = rows.turned(tile)
    out[0], out[1] = tile.x + 0.5, tile.y + 0.5


cdef inline void write_place(Rows rows, float* out, int32_t entity_id) noexcept:
    """The centre of a living entity, in tiles."""
    cdef const World* w = &rows.view.engine.world
    cdef const Actor* a = actor_with_id(w, entity_id)
    cdef int32_t x, y
    cdef Area area
    if a:
        x, y = a.x, a.y
    else:
        area = deposit_area(w, entity_id)
        x, y = (area.left + area.right) * (TILE // 2), (area.top + area.bottom) * (TILE // 2)
    if rows.is_turned:
        x, y = w.terrain.width * TILE - x, w.terrain.height * TILE - y
    out[0], out[1] = <float>x / TILE, <float>y / TILE


cdef inline void write_common(Rows rows, float* out, int32_t code, int32_t entity_id) noexcept:
    out[PRESENT], out[TYPE] = True, code
    write_place(rows, out + X, entity_id)
    out[GOAL_X] = out[GOAL_Y] = out[DESTINATION_X] = out[DESTINATION_Y] = NOBODY
    out[TARGET] = out[TARGET_X] = out[TARGET_Y] = NOBODY
    out[ORDER] = out[GATHERED_TYPE] = out[PHASE] = out[TRAINING] = NOBODY


cdef int write_actor(Rows rows, const Actor* a, float* out) except -1:
    cdef const World* w = &rows.view.engine.world
    cdef const Stats* stats = stats_of(w, a)
    cdef int32_t i, target = shown_target(w, a), cooldown = cooldown_left(w, a)
    out[HP], out[MAX_HP] = a.hp, stats.max_hp
    if shows_goal(a):
        write_tile(rows, out + GOAL_X, a.goal)
    if not is_unit(a):
        out[BUILT], out[BUILD_PROGRESS], out[QUEUED] = a.built, a.progress, a.queue_length
        if a.queue_length:
            out[TRAINING], out[TRAIN_PROGRESS] = a.queue[0], train_progress(w, a)
        for i in range(a.queue_length):
            out[QUEUED_OF_TYPE + a.queue[i]] += 1
        return 0
    out[ORDER], out[HIDDEN], out[SWEEP] = a.order, a.hidden, a.order == ATTACKING and a.sweep != 0
    if actor_with_id(w, target) or is_deposit(w, target):
        out[TARGET] = rows.row_of(w, target)
        write_place(rows, out + TARGET_X, target)
    if a.walking:
        out[WALKING], out[STALLED_TICKS] = True, a.stalled
        write_tile(rows, out + DESTINATION_X, a.destination)
    if cooldown:
        out[COOLDOWN] = cooldown
        out[RECOVERY_LEFT] = max(stats.recovery - (stats.cooldown - cooldown), 0)
    if stats.aim:
        out[AIM_LEFT] = rows.view.wrap(a).aim_left  # the view's estimate, not the hidden truth
    if stats.heals:
        out[MANA] = mana_now(w, a) // MANA_ONE
    if a.order == GATHERING:
        out[GATHERED_TYPE], out[PHASE] = a.deposit_type, a.phase
    out[GOLD_CARRIED], out[WOOD_CARRIED] = a.load[GOLD], a.load[WOOD]
    return 0


cdef void write_game(Rows rows, float* out) noexcept:
    cdef const World* w = &rows.view.engine.world
    cdef const Player* player
    cdef int32_t side
    out[0], out[1], out[2], out[3] = w.tick, w.terrain.width, w.terrain.height, rows.omitted
    out += 4
    for side in range(2):
        player = &w.players[rows.view.slot ^ side]
        out[0], out[1] = player.goods[GOLD], player.goods[WOOD]
        out[2], out[3] = player.pop, pop_cap(w, player)
        write_tile(rows, out + 4, w.terrain.spawns[rows.view.slot ^ side])
        out += 6
