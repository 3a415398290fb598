"""One game as Python sees it. An Engine owns the World, queues commands and runs the ticks."""
from libc.stdint cimport uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from core_ext.grid.bitgrid cimport BitGrid, Tile
from core_ext.rng cimport scramble
from core_ext.tinyhold.command_json cimport command_text, parse_command
from core_ext.tinyhold.commands cimport ACCEPTED, TURN_BUDGET
from core_ext.tinyhold.journal cimport copy_pending, load_journal, read_command, write_command
from core_ext.tinyhold.landscape cimport place_bases
from core_ext.tinyhold.rules cimport ACTOR_TYPES, GOLD, TICKS_PER_TURN, UNIT_TYPES, WOOD
from core_ext.tinyhold.simulation cimport check_command, placement_problem, run_until
from core_ext.tinyhold.state cimport DECIDED, NEVER, SIM_VERSION, Player, pop_cap, team_of
from core_ext.tinyhold.world cimport (
    allocate_world,
    copy_world,
    drop_caches,
    ensure_caches,
    free_world,
    hash_world,
)

from msgspec.json import decode, encode

from core_ext.pen import MAX_REFUSALS, REFUSAL
from core_ext.tinyhold.names import (
    ERROR_NAMES,
    OUTCOME_NAMES,
    PROBLEM_NAMES,
    TYPE_CODES,
    TYPE_NAMES,
)

LATEST_VERSION = SIM_VERSION

cdef enum:
    ONLINE_DELAY = 2 * TICKS_PER_TURN
    ONLINE_BUDGET = 8192  # bytes of commands, as JSON, in one turn (section 5.2)

cdef tuple NAMES = TYPE_NAMES


cdef int32_t type_code(name, int32_t first, int32_t end) except -1:
    cdef int32_t code
    for code in range(first, end):
        if name is NAMES[code]:  # Python interns string literals, and this is faster than a dict
            return code
    code = TYPE_CODES.get(name, -1)
    if not first <= code < end:
        raise ValueError(f"{name!r} is none of {', '.join(TYPE_NAMES[first:end])}")
    return code


cdef bytes tile_bytes(const BitGrid* one, const BitGrid* other):
    """For each tile, row by row, 1 if it is open in both grids and otherwise 0."""
    cdef bytearray buffer = bytearray(one.width * one.height + 8)
    cdef char* tiles = buffer
    cdef uint64_t eight
    cdef int32_t x, y
    for y in range(one.height):
        for x in range((one.width + 7) // 8):
            eight = one.rows[y * one.row_bytes + x] & other.rows[y * other.row_bytes + x]
            # This moves bit i to the bottom of byte i. The next row overwrites what is too much.
            eight = (eight & 0x7F) * 0x2040810204081ULL & 0x101010101010101ULL | eight >> 7 << 56
            memcpy(tiles + y * one.width + 8 * x, &eight, 8)
    return tiles[:one.width * one.height]


cdef class Engine:
    def __cinit__(self):
        self.refusals = []

    def __init__(
        self,
        RuleBook rules not None,
        layout,
        seed,
        max_ticks,
        bint online=False,
        bint bases=True,
        sim_version=None,
    ):
        cdef World* w = &self.world
        if self.rules is not None:
            raise RuntimeError("an Engine is set up only once")
        if not 1 <= max_ticks <= MAX_TICKS:
            raise ValueError(f"the tick limit must be from 1 to {MAX_TICKS:,}, not {max_ticks}")
        self.rules, self.landscape, self.seed = rules, Landscape(), seed
        self.delay = ONLINE_DELAY if online else 0
        w.rules, w.terrain = &rules.rules, &self.landscape.terrain
        w.sim_version = SIM_VERSION if sim_version is None else sim_version
        w.max_ticks, w.random = max_ticks, scramble(self.seed)
        w.player_count = self.landscape.read(layout, w.rules)
        for slot in range(MAX_PLAYERS):
            self.journals[slot].base_id = w.terrain.deposit_count
            self.journals[slot].due = NEVER
        try:
            allocate_world(w)
            self.landscape.fill_world(w)
            if bases:
                place_bases(self.ready())
        except BaseException:
            free_world(w)
            raise

    def __dealloc__(self):
        free_world(&self.world)
        for slot in range(MAX_PLAYERS):
            if not self.journals[slot].is_shared:
                free(self.journals[slot].data)

    cdef World* ready(self) except NULL:
        """The World, after checking that it is safe to use and that its caches exist."""
        if not self.world.amounts or self.running:
            raise RuntimeError("this game is not set up, or is running in another thread")
        if not self.world.regions:
            ensure_caches(&self.world)
        return &self.world

    cdef int32_t checked_slot(self, slot) except -1:
        if not 0 <= slot < self.world.player_count:
            raise ValueError(f"a game of {self.world.player_count} has no slot {slot}")
        return slot

    def __reduce__(self):
        from core_ext.tinyhold.pickling import reduce_engine  # which builds on this module

        return reduce_engine(self)

    def clone(self):
        """An independent copy. Its journals hold only the commands that are not yet applied."""
        cdef Engine copy = Engine.__new__(Engine)
        cdef int32_t slot
        copy_world(&copy.world, self.ready())
        for slot in range(MAX_PLAYERS):
            copy_pending(&copy.journals[slot], &self.journals[slot])
            copy.budget[slot], copy.budget_due[slot] = self.budget[slot], self.budget_due[slot]
        copy.rules, copy.landscape = self.rules, self.landscape
        copy.seed, copy.delay = self.seed, self.delay
        return copy

    cpdef int advance(self, long long tick) except -1:
        """Simulate up to that tick, or to the end of the game."""
        cdef World* w = self.ready()
        cdef int32_t last = max(0, min(tick, MAX_TICKS))
        self.running = True
        if last - w.tick <= TICKS_PER_TURN:  # too short for another thread to gain anything
            run_until(w, self.journals, last)
        else:
            with nogil:
                run_until(w, self.journals, last)
        self.running = False
        return 0

    cdef int32_t due_tick(self) noexcept:
        """When a command given now is due. Online, its delay starts with a turn (section 4)."""
        cdef int32_t tick = self.world.tick
        if self.delay:
            tick += (TICKS_PER_TURN - tick % TICKS_PER_TURN) % TICKS_PER_TURN
        return tick + self.delay

    def budget_left(self, slot):
        """Online, the bytes of commands that the slot may still send in this turn."""
        cdef int32_t seat = self.checked_slot(slot)
        return self.budget[seat] if self.budget_due[seat] == self.due_tick() else ONLINE_BUDGET

    cdef int queue_command(self, int32_t slot, const Command* command) except -1:
        """Validate a command and queue it. Returns ACCEPTED, or the reason for refusing it."""
        cdef Journal* journal = &self.journals[slot]
        cdef int refusal = check_command(self.ready(), slot, command)
        cdef int32_t size, left, due = self.due_tick()
        if refusal == ACCEPTED and self.delay:
            size = len(command_text(command))
            left = self.budget_left(slot)
            if size > left:
                refusal = TURN_BUDGET
            else:
                self.budget[slot], self.budget_due[slot] = left - size, due
        if refusal != ACCEPTED:
            return self.refuse(slot, refusal, command, None)
        write_command(journal, max(due, journal.written_tick), command)
        return ACCEPTED

    cdef int refuse(self, int32_t slot, int refusal, const Command* command, message) except -1:
        """Count the refusal, and return it. `command` is NULL if the message is no command."""
        self.rejections[slot] += 1
        if self.world.keeps_refusals and len(self.refusals) < MAX_REFUSALS:
            text = (command_text(command) if command else encode(message)).decode()
            self.refusals.append((slot, self.world.tick, REFUSAL, f"{ERROR_NAMES[refusal]} {text}"))
        return refusal

    def keep_refusals(self):
        """From now on, each view's `logs` lists the commands that are refused to its slot."""
        self.world.keeps_refusals = True

    def submit(self, slot, message):
        """Queue a command in the protocol's form; returns None or the error code."""
        cdef Command command
        cdef int32_t seat = self.checked_slot(slot)
        cdef int refusal = parse_command(message, seat, &command)
        if refusal != ACCEPTED:
            return ERROR_NAMES[self.refuse(seat, refusal, NULL, message)]
        return ERROR_NAMES[self.queue_command(seat, &command)]

    def take_commands(self, slot):
        """Remove the slot's queued commands, and return them in the protocol's form."""
        cdef Journal* journal = &self.journals[self.checked_slot(slot)]
        cdef Command command
        self.ready()
        commands = []
        while journal.due != NEVER:
            read_command(journal, &command)
            commands.append(decode(command_text(&command)))
        return commands

    def record(self, slot):
        """The slot's accepted commands, packed."""
        cdef Journal* journal = &self.journals[self.checked_slot(slot)]
        return journal.data[:journal.size] if journal.size else b""

    def load_record(self, slot, bytes record not None):
        cdef Journal* journal = &self.journals[self.checked_slot(slot)]
        if journal.size or self.ready().tick:
            raise ValueError("a record is loaded into a game that has not begun")
        load_journal(journal, record, len(record))

    def build_problem(self, what, tx, ty):
        """The answer to `queryBuild` (section 8): None, or the problem."""
        cdef int32_t code = type_code(what, UNIT_TYPES, ACTOR_TYPES)
        cdef Tile origin = Tile(max(-1, min(tx, NEVER)), max(-1, min(ty, NEVER)))
        return PROBLEM_NAMES[placement_problem(self.ready(), code, origin)]

    def grids(self):
        """`passable` and `buildable` (section 6.3), a byte for each tile."""
        cdef World* w = self.ready()
        passable = tile_bytes(&w.passable, &w.passable)
        return passable, tile_bytes(&w.passable, &w.terrain.buildable_ground)

    def player(self, slot):
        """A player as a snapshot shows it."""
        cdef const Player* player = &self.world.players[self.checked_slot(slot)]
        return {
            "slot": slot,
            "team": team_of(slot),
            "gold": player.goods[GOLD],
            "wood": player.goods[WOOD],
            "pop": player.pop,
            "popCap": pop_cap(self.ready(), player),
            "alive": player.buildings > 0,
        }

    def totals(self, slot):
        cdef const Player* player = &self.world.players[self.checked_slot(slot)]
        return {
            "gold_gathered": player.gathered[GOLD],
            "wood_gathered": player.gathered[WOOD],
            "gold_spent": player.spent[GOLD],
            "wood_spent": player.spent[WOOD],
            "gold_dropped": player.dropped[GOLD],
            "wood_dropped": player.dropped[WOOD],
            "trained": player.trained,
            "built": player.built,
            "lost": player.lost,
            "killed": player.killed,
            "rejected_commands": self.rejections[slot],
        }

    def drop_caches(self):
        drop_caches(self.ready())

    @property
    def tick(self):
        return self.world.tick

    @property
    def players(self):
        return self.world.player_count

    @property
    def outcome(self):
        return OUTCOME_NAMES[self.world.outcome]

    @property
    def winner(self):
        return self.world.winner if self.world.outcome == DECIDED else None

    @property
    def unit_ticks(self):
        return self.world.unit_ticks

    @property
    def grid_revision(self):
        return self.world.grid_revision

    @property
    def state_hash(self):
        return f"{hash_world(self.ready()):016x}"
