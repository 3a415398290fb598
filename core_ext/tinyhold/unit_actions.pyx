"""Turns the commands that a bot gave into actions. It is the inverse of unit_orders.pyx."""
cimport cython
from libc.stdint cimport int32_t, int64_t

from core_ext.grid.bitgrid cimport Tile
from core_ext.tinyhold cimport commands
from core_ext.tinyhold.command_json cimport parse_command
from core_ext.tinyhold.commands cimport ACCEPTED, Command, has_building
from core_ext.tinyhold.engine cimport Engine
from core_ext.tinyhold.journal cimport Journal, read_command
from core_ext.tinyhold.landscape cimport centred_on
from core_ext.tinyhold.rules cimport TICKS_PER_TURN, TILE
from core_ext.tinyhold.simulation cimport check_command, own_site_at
from core_ext.tinyhold.space cimport Area, on_map
from core_ext.tinyhold.state cimport NEVER, NOBODY, Actor, World, actor_with_id, id_of, is_deposit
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
    MOVE,
    ORDER,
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

from core_ext.tinyhold.names import TYPE_NAMES

# By the kind of a command. A surrender has no action.
cdef int32_t[commands.KIND_COUNT] ORDER_OF_KIND = [
    MOVE, STOP, HOLD, GATHER, MAKE, REPAIR, ATTACK, ATTACK_MOVE, HEAL, FOLLOW,
    MAKE, CANCEL_TRAIN, RALLY, CLEAR_RALLY, CARRY_ON, RETURN,
]

cdef list AROUND = [(dx, dy) for dx in (0, -1, 1) for dy in (0, -1, 1)]

cdef struct Action:
    int32_t order, target
    Tile tile
    bint is_exact  # `give_orders` makes the same command of it


@cython.final
cdef class Transcriber:
    """An *order* is one command to one unit or building. `actions` must come zeroed."""
    cdef Rows rows
    cdef Journal reader
    cdef readonly int64_t orders, expressed

    def __cinit__(self, Rows rows not None, int32_t skipped=0):
        """The journal's first `skipped` commands are not the bot's."""
        cdef Command command
        self.rows, self.reader = rows, rows.view.engine.journals[rows.view.slot]
        for _ in range(skipped):
            read_command(&self.reader, &command)

    def from_journal(self, int64_t[:, ::1] actions not None):
        """The commands that the slot is about to give in this turn of a stored game."""
        cdef Engine engine = self.rows.view.engine
        cdef int32_t next_turn = engine.ready().tick + TICKS_PER_TURN + engine.delay
        cdef Command command
        self.reader.data = engine.journals[self.rows.view.slot].data  # it may have moved
        while self.reader.due != NEVER and self.reader.due < next_turn:
            read_command(&self.reader, &command)
            self.transcribe(&command, actions)

    def from_messages(self, list messages not None, int64_t[:, ::1] actions not None):
        """Commands in the protocol's form."""
        cdef Command command
        for message in messages:
            if parse_command(message, self.rows.view.slot, &command) == ACCEPTED:
                self.transcribe(&command, actions)

    cdef int transcribe(self, Command* command, int64_t[:, ::1] actions) except -1:
        """A command that the game refuses is left out, so no number below is out of range."""
        cdef Rows rows = self.rows
        cdef const World* w = rows.view.engine.ready()
        cdef const Actor* a
        cdef int32_t i, row
        if actions.shape[0] != rows.per_side or actions.shape[1] != PARTS:
            raise ValueError(f"expected {PARTS} numbers for each of {rows.per_side} rows")
        if check_command(w, rows.view.slot, command) != ACCEPTED:
            return 0
        cdef Action action = action_of(rows, command)
        if has_building(command.kind):
            command.units[0], command.unit_count = command.subject, 1
        self.orders += max(command.unit_count, 1)
        if ATTACK <= action.order <= REPAIR:
            if action.target == NOBODY or not rows.may_target(action.order, action.target):
                return 0
        for i in range(command.unit_count):
            a, row = actor_with_id(w, command.units[i]), rows.row_of(w, command.units[i])
            if row == NOBODY or not rows.may_give(a, action.order):
                continue
            # A row's last order stands, so a row counts only once in a turn.
            self.expressed += action.is_exact and actions[row, ORDER] == CARRY_ON
            actions[row, ORDER], actions[row, TARGET] = action.order, action.target
            actions[row, X], actions[row, Y] = action.tile.x, action.tile.y
            if action.order >= MAKE:  # a second pawn would begin a site of its own
                break
        return 0


cdef Action action_of(Rows rows, const Command* command) except *:
    cdef const World* w = &rows.view.engine.world
    cdef Action action = Action(ORDER_OF_KIND[command.kind], 0, Tile(0, 0), True)
    cdef const Actor* subject = actor_with_id(w, command.subject)
    if command.kind == commands.BUILD:
        return build_action(rows, command)
    if command.kind == commands.GATHER and command.subject >= w.terrain.mine_count:
        return cut_action(rows, command.subject) if is_deposit(w, command.subject) else action
    if ATTACK <= action.order <= REPAIR:
        action.target = rows.row_of(w, command.subject)
    elif action.order == MOVE:
        action.tile = rows.turned(Tile(command.x // TILE, command.y // TILE))
    elif action.order == ATTACK_MOVE or action.order == RALLY:
        action.tile = rows.turned(Tile(command.x, command.y))
        action.is_exact = action.order == RALLY or command.detail
    elif action.order == MAKE:
        action.order += command.detail
    elif action.order == CANCEL_TRAIN:
        action.is_exact = subject and command.detail == subject.queue_length - 1
    elif action.order == RETURN:
        action.is_exact = command.subject == NOBODY
    return action


cdef Action cut_action(Rows rows, int32_t tree) except *:
    """The nearest tree is sought from open ground, so the right tile may be one beside the tree."""
    cdef int32_t x, y, dx, dy
    x, y = rows.view.entity(tree).tile
    for dx, dy in AROUND:
        if on_map(&rows.view.engine.world, x + dx, y + dy):
            found = rows.view.nearest_tree((x + dx, y + dy))
            if found is not None and found.id == tree:
                return Action(CUT, 0, rows.turned(Tile(x + dx, y + dy)), True)
    return Action(CUT, 0, rows.turned(Tile(x, y)), False)


cdef Action build_action(Rows rows, const Command* command) except *:
    cdef const World* w = &rows.view.engine.world
    cdef int32_t slot = rows.view.slot, code = command.detail
    cdef const Actor* site = own_site_at(w, slot, code, Tile(command.x, command.y))
    if site:
        return Action(REPAIR, rows.row_of(w, id_of(w, site)), Tile(0, 0), True)
    cdef Area offset = centred_on(&w.rules.stats[code], Tile(0, 0), w.players[slot].facing)
    cdef Tile middle = Tile(command.x - offset.left, command.y - offset.top)
    middle = Tile(min(middle.x, rows.view.width - 1), min(middle.y, rows.view.height - 1))
    found = rows.view.find_site(TYPE_NAMES[code], (middle.x, middle.y), SITE_TILES)
    return Action(MAKE + code, 0, rows.turned(middle), found == (command.x, command.y))
