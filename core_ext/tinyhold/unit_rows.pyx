"""Gives each entity its row, and says which orders and targets are open."""
cimport cython

from core_ext.tinyhold.rules cimport GOLD, PAWN, UNIT_TYPES, WOOD, Stats
from core_ext.tinyhold.simulation cimport can_enqueue, carries
from core_ext.tinyhold.state cimport (
    LIVING,
    MAX_ACTORS,
    NOBODY,
    Members,
    actor_with_id,
    id_of,
    is_deposit,
    is_unit,
    members_of,
    next_member,
    stats_of,
)

import numpy as np


@cython.final
cdef class Rows:
    def __cinit__(self, View view not None, int32_t per_side):
        cdef const World* w = view.engine.ready()
        if w.player_count != 2:
            raise ValueError("rows are for a game of two players")
        if not 1 <= per_side <= MAX_ACTORS:
            raise ValueError(f"a side has from 1 to {MAX_ACTORS} rows, not {per_side}")
        self.view, self.per_side = view, per_side
        self.is_turned = w.players[view.slot].facing < 0
        self.ids = np.zeros(2 * per_side + MINE_ROWS, np.int32)
        self.uids = np.zeros(2 * per_side + MINE_ROWS, np.int32)
        self.row_at = np.zeros(1, np.int32)
        self.ends = [0, per_side, 2 * per_side]
        facing, home = w.players[view.slot].facing, view.home
        mines = [(view.distance(m, home), facing * m.y, facing * m.x, m.id) for m in view.mines()]
        for mine in sorted(mines)[:MINE_ROWS]:
            self.ids[self.ends[2]], self.uids[self.ends[2]] = mine[3], 1
            self.ends[2] += 1

    cdef int update(self) except -1:
        cdef const World* w = self.view.engine.ready()
        cdef Members living = members_of(LIVING)
        cdef const Actor* a
        cdef int32_t side, row, place, kept = 0
        for side in range(2):
            for row in range(side * self.per_side, self.ends[side]):
                if self.actor_in(row):
                    kept += 1
                else:
                    self.uids[row] = 0
        self.omitted = 0
        if kept == w.actor_count:
            return 0
        if self.row_at.shape[0] < w.actor_end:
            self.row_at = np.pad(self.row_at, (0, w.actor_end))
        newcomers = []
        while next_member(w, &living):
            if self.uids[self.row_at[living.actor.index]] != living.actor.uid:
                newcomers.append((living.actor.uid, living.actor.index))
        # By age, since the order of the places is not the same for both sides.
        for _, place in sorted(newcomers):
            a = &w.actors[place]
            side = a.owner != self.view.slot
            for row in range(side * self.per_side, (side + 1) * self.per_side):
                if not self.uids[row]:
                    self.ids[row], self.uids[row], self.row_at[place] = id_of(w, a), a.uid, row
                    self.ends[side] = max(self.ends[side], row + 1)
                    break
            else:
                self.omitted += 1
        return 0

    cdef int32_t row_of(self, const World* w, int32_t entity_id) noexcept:
        cdef const Actor* a = actor_with_id(w, entity_id)
        cdef int32_t row
        if a and a.index < self.row_at.shape[0]:  # or else it is newer than the last `update`
            row = self.row_at[a.index]
            return row if self.uids[row] == a.uid else NOBODY
        if 0 <= entity_id < w.terrain.mine_count:
            for row in range(2 * self.per_side, self.ends[2]):
                if self.ids[row] == entity_id:
                    return row
        return NOBODY

    cdef const Actor* actor_in(self, int32_t row) noexcept:
        cdef const Actor* a = actor_with_id(&self.view.engine.world, self.ids[row])
        return a if a and a.uid == self.uids[row] else NULL

    cdef Tile turned(self, Tile tile) noexcept:
        if self.is_turned:
            return Tile(self.view.width - 1 - tile.x, self.view.height - 1 - tile.y)
        return tile

    cdef bint may_give(self, const Actor* a, int32_t order) noexcept:
        cdef uint8_t[ORDER_COUNT] mask
        cdef int32_t i
        for i in range(ORDER_COUNT):
            mask[i] = False
        self.write_orders(a, mask)
        return mask[order]

    cdef void write_orders(self, const Actor* a, uint8_t* mask) noexcept:
        """The mask must come cleared."""
        cdef const World* w = &self.view.engine.world
        cdef const Stats* stats = stats_of(w, a)
        cdef int32_t code
        if is_unit(a):
            mask[STOP] = mask[HOLD] = mask[MOVE] = mask[ATTACK_MOVE] = mask[FOLLOW] = True
            mask[ATTACK], mask[HEAL] = stats.attacks, stats.heals
            if a.type == PAWN:
                mask[GATHER] = mask[CUT] = mask[REPAIR] = True
                mask[RETURN] = carries(a)
                for code in range(UNIT_TYPES, ORDER_COUNT - MAKE):
                    mask[MAKE + code] = can_pay(self.view, &w.rules.stats[code])
        elif stats.trains:
            mask[RALLY], mask[CLEAR_RALLY] = True, a.has_goal
            mask[CANCEL_TRAIN] = a.queue_length > 0
            for code in range(UNIT_TYPES if self.view.pop < self.view.pop_cap else 0):
                if can_pay(self.view, &w.rules.stats[code]):
                    mask[MAKE + code] = can_enqueue(w, a, code) != 0

    cdef bint may_target(self, int32_t order, int32_t row) noexcept:
        cdef const World* w = &self.view.engine.world
        if row >= 2 * self.per_side:
            return order == GATHER and self.uids[row] and is_deposit(w, self.ids[row])
        cdef const Actor* a = self.actor_in(row)
        cdef bint is_own = row < self.per_side
        if not a or order == GATHER:
            return False
        if order == ATTACK:
            return not is_own and not a.hidden
        if order == REPAIR:
            return is_own and not is_unit(a) and (not a.built or a.hp < stats_of(w, a).max_hp)
        return is_unit(a) and (is_own or order == FOLLOW)


cdef inline bint can_pay(View view, const Stats* stats) noexcept:
    return view.gold >= stats.cost[GOLD] and view.wood >= stats.cost[WOOD]
