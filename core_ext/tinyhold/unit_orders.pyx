"""Gives the orders in an array of actions, through each player's view."""
from libc.stdint cimport int32_t, int64_t

from core_ext.grid.bitgrid cimport Tile
from core_ext.tinyhold.rules cimport UNIT_TYPES
from core_ext.tinyhold.state cimport Actor
from core_ext.tinyhold.unit_rows cimport (
    ATTACK,
    ATTACK_MOVE,
    CANCEL_TRAIN,
    CARRY_ON,
    CLEAR_RALLY,
    CUT,
    FOLLOW,
    GATHER,
    HEAL,
    HOLD,
    MAKE,
    MINE_ROWS,
    MOVE,
    ORDER,
    ORDER_COUNT,
    PARTS,
    RALLY,
    REPAIR,
    RETURN,
    SITE_TILES,
    STOP,
    TARGET,
    Rows,
    X,
    Y,
)
from core_ext.tinyhold.view cimport View

from core_ext.tinyhold.names import TYPE_NAMES


def give_orders(list players not None, const int64_t[:, :, ::1] actions not None):
    """`players` are `Rows`, or None for one that sits this step out.

    An order that the masks rule out is passed over. If a number is out of range, nothing is given.
    """
    cdef Rows rows
    cdef Py_ssize_t i, row, per_side = actions.shape[1]
    cdef const int64_t* action
    if actions.shape[0] != len(players) or actions.shape[2] != PARTS:
        raise ValueError(f"expected {PARTS} numbers for each row of {len(players)} players")
    for i in range(len(players)):
        rows = players[i]
        if rows is not None and rows.per_side != per_side:
            raise ValueError(f"expected {rows.per_side} rows, not {per_side}")
        for row in range(0 if rows is None else rows.ends[0]):
            action = &actions[i, row, 0]
            if not 0 <= action[ORDER] < ORDER_COUNT:
                raise ValueError(f"row {row} has the order {action[ORDER]}, which does not exist")
            if not 0 <= action[TARGET] < 2 * per_side + MINE_ROWS:
                raise ValueError(f"row {row} has the target {action[TARGET]}, which is no row")
    for i in range(len(players)):
        rows = players[i]
        for row in range(0 if rows is None else rows.ends[0]):
            if actions[i, row, ORDER] != CARRY_ON:
                give_order(rows, row, &actions[i, row, 0])


cdef int give_order(Rows rows, int32_t row, const int64_t* action) except -1:
    cdef View view = rows.view
    cdef const Actor* a = rows.actor_in(row)
    cdef int32_t order = action[ORDER]
    if not a or not rows.may_give(a, order):
        return 0
    actor = view.wrap(a)
    if ATTACK <= order <= REPAIR:
        if rows.may_target(order, action[TARGET]):
            give_with_target(view, actor, order, view.entity(rows.ids[action[TARGET]]))
        return 0
    cdef Tile turned = rows.turned(
        Tile(max(0, min(action[X], view.width - 1)), max(0, min(action[Y], view.height - 1)))
    )
    tile = turned.x, turned.y
    if order == STOP:
        view.stop(actor)
    elif order == HOLD:
        view.hold(actor)
    elif order == MOVE:
        view.move(actor, tile)
    elif order == ATTACK_MOVE:
        view.attack_move(actor, tile)
    elif order == CUT:
        view.gather(actor, view.nearest_tree(tile))
    elif order == RETURN:
        view.return_resources(actor)
    elif order == RALLY or order == CLEAR_RALLY:
        view.rally(actor, tile if order == RALLY else None)
    elif order == CANCEL_TRAIN:
        view.cancel_train(actor, a.queue_length - 1)
    elif order < MAKE + UNIT_TYPES:
        view.train(actor, TYPE_NAMES[order - MAKE])
    else:
        what = TYPE_NAMES[order - MAKE]
        view.build(actor, what, view.find_site(what, tile, SITE_TILES))
    return 0


cdef int give_with_target(View view, actor, int32_t order, target) except -1:
    if order == ATTACK:
        view.attack(actor, target)
    elif order == HEAL:
        view.heal(actor, target)
    elif order == FOLLOW:
        view.follow(actor, target)
    elif order == GATHER:
        view.gather(actor, target)
    elif target.built:
        view.repair(actor, target)
    else:
        view.build(actor, target.type, target.origin)
    return 0
