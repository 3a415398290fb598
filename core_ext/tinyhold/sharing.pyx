"""The two ends of a View whose bot is in another process. sharing.pxd explains the scheme."""
cimport cython
from cpython.time cimport PyTime_PerfCounterRaw
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy

from core_ext.grid.bitgrid cimport BitGrid, bind_grid, grid_words, is_open, load_word
from core_ext.grid.regions cimport area_closed, area_opened, forget_regions
from core_ext.numeric cimport lowest_bit
from core_ext.tinyhold.engine cimport MAX_TICKS
from core_ext.tinyhold.journal cimport move_journal
from core_ext.tinyhold.rules cimport RuleBook
from core_ext.tinyhold.state cimport NOBODY, RUNNING
from core_ext.tinyhold.view cimport View
from core_ext.tinyhold.world cimport block_bytes, copy_fields, move_block

from msgspec.json import encode


cdef enum:
    JOURNAL_BYTES = 256 << 20  # for each slot; only the pages in use take memory


cdef size_t ground_words(const World* w) noexcept:
    return grid_words(w.terrain.width, w.terrain.height)


cdef size_t mine_bytes(const World* w) noexcept:
    return w.terrain.mine_count * sizeof(w.terrain.deposits[0])


cdef size_t shared_bytes(const World* w) noexcept:
    cdef size_t journals = <size_t>w.player_count * JOURNAL_BYTES
    return sizeof(Shared) + ground_words(w) * sizeof(uint64_t) + block_bytes(w) + journals


@cython.final
cdef class Attachment:
    """What one process keeps for a game in shared memory.

    Region labels are a private cache. To spare labelling the whole map whenever another process
    fells a tree, it keeps the rows of `passable` as this process last saw them.
    """
    cdef object mapped  # holding a view of the mapping keeps it from being closed
    cdef bytearray rows
    cdef int64_t revision  # of those rows, or -1

    def __cinit__(self, memory, size_t words):
        self.mapped, self.revision = memoryview(memory), -1
        self.rows = bytearray(words * sizeof(uint64_t))

    cdef void remember_grid(self, const World* w) noexcept:
        if self.revision != w.grid_revision:
            self.revision = w.grid_revision
            memcpy(<char*>self.rows, w.passable.rows, w.passable.row_bytes * w.passable.height)

    cdef void update_regions(self, World* w) noexcept:
        cdef const BitGrid* grid = &w.passable
        cdef const uint8_t* before = self.rows
        cdef int32_t x, y, offset, size = grid.row_bytes * grid.height
        cdef uint64_t changed
        if self.revision == w.grid_revision:
            return
        if self.revision < 0:
            forget_regions(w.regions)
        for offset in range(0, size, sizeof(uint64_t)):
            changed = load_word(grid.rows + offset) ^ load_word(before + offset)
            while changed and w.regions.is_fresh:
                x = (8 * offset + lowest_bit(changed)) % (8 * grid.row_bytes)
                y = (8 * offset + lowest_bit(changed)) // (8 * grid.row_bytes)
                changed &= changed - 1
                if is_open(grid, x, y):
                    area_opened(w.regions, grid, x, y, 1, 1)
                else:
                    area_closed(w.regions, grid, x, y, 1, 1)
        self.remember_grid(w)


cdef int move_into(Engine engine, memory, bint with_content) except -1:
    cdef World* w = engine.ready()
    cdef uint8_t[::1] mapped = memory
    cdef int32_t slot
    if <size_t>len(mapped) < shared_bytes(w):
        raise ValueError("the shared memory is too small for this game")
    engine.memory = engine.landscape.memory = Attachment(memory, ground_words(w))
    engine.shared = &mapped[0]
    cdef uint64_t* ground = <uint64_t*>(&mapped[0] + sizeof(Shared))
    if with_content:
        memcpy(ground, engine.landscape.ground_words, ground_words(w) * sizeof(uint64_t))
    bind_grid(&engine.landscape.terrain.buildable_ground, w.terrain.width, w.terrain.height, ground)
    move_block(w, ground + ground_words(w), with_content)
    cdef uint8_t* journals = <uint8_t*>(ground + ground_words(w)) + block_bytes(w)
    for slot in range(w.player_count):
        move_journal(&engine.journals[slot], journals + <size_t>slot * JOURNAL_BYTES, JOURNAL_BYTES)
    return 0


cdef Shared* publish(Engine engine) except NULL:
    cdef Shared* shared = <Shared*>engine.shared
    if not shared:
        raise RuntimeError("this game is not shared")
    (<Attachment>engine.memory).remember_grid(&engine.world)
    shared.world, shared.journals = engine.world, engine.journals
    shared.rejections = engine.rejections
    shared.budget, shared.budget_due = engine.budget, engine.budget_due
    return shared


cdef void adopt(Engine engine) noexcept:
    cdef const Shared* shared = <Shared*>engine.shared
    cdef World* w = &engine.world
    cdef uint8_t* data
    cdef int32_t slot
    copy_fields(w, &shared.world)
    (<Attachment>engine.memory).update_regions(w)
    for slot in range(w.player_count):
        data = engine.journals[slot].data
        engine.journals[slot] = shared.journals[slot]
        engine.journals[slot].data = data
        engine.rejections[slot] = shared.rejections[slot]
        engine.budget[slot], engine.budget_due[slot] = shared.budget[slot], shared.budget_due[slot]


@cython.final
cdef class Lender:
    """The end in the process that began the game. `allocate` is called once a game, for memory."""
    cdef Engine engine
    cdef int32_t slot
    cdef RuleBook known_rules

    def __cinit__(self, View view not None, allocate, RuleBook known_rules not None):
        self.engine, self.slot, self.known_rules = view.engine, view.slot, known_rules
        if self.engine.memory is None:
            move_into(self.engine, allocate(shared_bytes(self.engine.ready())), True)

    @property
    def memory(self):
        return (<Attachment>self.engine.memory).mapped.obj

    def opening(self):
        """The arguments for a `Borrower`, except for the memory. None stands for `known_rules`."""
        cdef Engine engine = self.engine
        is_known = encode(engine.rules.source) == encode(self.known_rules.source)
        rules = None if is_known else engine.rules
        return rules, engine.landscape.layout, engine.seed, engine.delay > 0, self.slot

    def show(self):
        """Lend the game for a single turn. (A `Referee` lends it for longer, without this.)"""
        cdef Shared* shared = publish(self.engine)
        shared.relayed, shared.holder = 1 << self.slot, self.slot
        shared.due[self.slot] = shared.host_due = shared.world.tick
        shared.until = shared.world.tick + 1
        # The terrain is not shared, and a game that follows snapshots may find more mines.
        return (<char*>shared.world.terrain.deposits)[:mine_bytes(&shared.world)]

    def take(self, orders):
        cdef const Shared* shared = <Shared*>self.engine.shared
        adopt(self.engine)
        return (shared.due[self.slot] - shared.world.tick) // TICKS_PER_TURN

    def holder(self):
        cdef const Shared* shared = <Shared*>self.engine.shared
        return shared.holder, shared.calls


@cython.final
cdef class Borrower:
    """The end in the bot's process."""
    cdef Engine engine
    cdef View view
    cdef bint has_started

    def __cinit__(self, rules, layout, seed, online, slot, memory):
        self.engine = Engine(rules, layout, seed, MAX_TICKS, online, bases=False)
        self.view = View(self.engine, slot)
        move_into(self.engine, memory, False)

    def play(self, bot, shown):
        """Hold the game for as long as possible. Returns the slot that gets it next, or -1."""
        cdef Engine engine = self.engine
        cdef Shared* shared = <Shared*>engine.shared
        cdef const World* w = &engine.world
        cdef int32_t slot, stop
        engine.running = False
        adopt(engine)
        if shown and <size_t>len(shown) == mine_bytes(w):
            memcpy(engine.landscape.terrain.deposits, <const char*>shown, mine_bytes(w))
        try:
            while w.tick < shared.until and w.outcome == RUNNING:
                if shared.due[self.view.slot] <= w.tick:
                    self.take_turn(bot, shared)
                stop = min(shared.until, shared.host_due)
                for slot in range(w.player_count):
                    if shared.relayed >> slot & 1:
                        if shared.due[slot] <= w.tick:
                            shared.holder = slot
                            return slot
                        stop = min(stop, shared.due[slot])
                if stop <= w.tick:
                    break
                shared.is_stepping = True
                engine.advance(stop)
                publish(engine).is_stepping = False
            return NOBODY
        finally:
            engine.running = True  # so that the bot's other threads leave the game alone

    def orders(self):
        return b""

    def finish(self):
        """Call this when the game is over. Returns what the bot has logged."""
        self.engine.running = False
        adopt(self.engine)
        return self.view.logs

    cdef int take_turn(self, bot, Shared* shared) except -1:
        cdef int32_t slot = self.view.slot
        self.view.refresh(True)
        shared.calls += 1
        cdef int64_t began = PyTime_PerfCounterRaw()
        try:
            if not self.has_started:
                self.has_started = True
                bot.on_start(self.view)
            bot.on_turn(self.view)
            shared.due[slot] += ticks_to_next_turn(bot)
        finally:
            shared.think_nanoseconds[slot] += PyTime_PerfCounterRaw() - began
            publish(self.engine)
        return 0
