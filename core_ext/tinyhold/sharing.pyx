"""A View for a bot in another process.

The game's block of memory moves into a mapping that the bot's process can read, so a turn copies
only the World's own fields. The bot's commands come back packed, and are validated again.
"""
cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memcpy, memset

from core_ext.grid.bitgrid cimport bind_grid, grid_words
from core_ext.grid.regions cimport forget_regions
from core_ext.tinyhold.commands cimport Command
from core_ext.tinyhold.engine cimport MAX_TICKS, Engine
from core_ext.tinyhold.journal cimport Journal, read_command
from core_ext.tinyhold.state cimport NEVER, World
from core_ext.tinyhold.view cimport View
from core_ext.tinyhold.world cimport block_bytes, copy_fields, move_block


cdef struct Summary:  # comes before a turn's commands
    int32_t every_turns, rejections


cdef size_t firm_words(const World* w) noexcept:
    return grid_words(w.terrain.width, w.terrain.height)


cdef size_t shared_bytes(const World* w) noexcept:
    """The mapping holds a World, the terrain's `firm` grid and the block, in that order."""
    return sizeof(World) + firm_words(w) * sizeof(uint64_t) + block_bytes(w)


cdef uint8_t* start_of(const World* w, memory) except NULL:
    cdef const uint8_t[::1] mapped = memory
    if <size_t>len(mapped) < shared_bytes(w):
        raise ValueError("the shared memory is too small for this game")
    return <uint8_t*>&mapped[0]


cdef int move_into(Engine engine, memory, bint with_content) except -1:
    cdef World* w = engine.ready()
    cdef uint64_t* firm = <uint64_t*>(start_of(w, memory) + sizeof(World))
    if with_content:
        memcpy(firm, engine.landscape.firm_words, firm_words(w) * sizeof(uint64_t))
    bind_grid(&engine.landscape.terrain.firm, w.terrain.width, w.terrain.height, firm)
    move_block(w, firm + firm_words(w), with_content)
    # Holding a view of the mapping keeps it from being closed.
    engine.memory = engine.landscape.memory = memoryview(memory)
    return 0


@cython.final
cdef class Lender:
    """In the engine's process. `allocate` gives shared memory, once for all seats of a game."""
    cdef View view
    cdef World* shown

    def __cinit__(self, View view not None, allocate):
        cdef Engine engine = view.engine
        if engine.memory is None:
            move_into(engine, allocate(shared_bytes(engine.ready())), True)
        self.view, self.shown = view, <World*>start_of(&engine.world, engine.memory)

    @property
    def memory(self):
        return self.view.engine.memory.obj

    def opening(self):
        """The arguments of a `Borrower`, but for the memory."""
        cdef Engine engine = self.view.engine
        return engine.rules, engine.landscape.layout, engine.seed, engine.delay > 0, self.view.slot

    def show(self):
        self.shown[0] = self.view.engine.ready()[0]
        return b""

    def take(self, bytes orders not None):
        cdef Engine engine = self.view.engine
        cdef Summary summary
        cdef Journal journal
        cdef Command command
        if <size_t>len(orders) < sizeof(Summary):
            raise ValueError("the bot's commands are damaged")
        memcpy(&summary, <char*>orders, sizeof(Summary))
        engine.rejections[self.view.slot] += summary.rejections
        memset(&journal, 0, sizeof(Journal))
        journal.data, journal.size, journal.cursor = orders, len(orders), sizeof(Summary)
        journal.base_id = engine.world.terrain.deposit_count
        while journal.cursor < journal.size:
            if not read_command(&journal, &command):
                raise ValueError("the bot's commands are damaged")
            engine.enter(self.view.slot, &command)
        return summary.every_turns


@cython.final
cdef class Borrower:
    """In the bot's process. Its engine is never stepped; it only answers and validates."""
    cdef Engine engine
    cdef const World* shown
    cdef readonly View view

    def __cinit__(self, rules, layout, seed, online, slot, memory):
        self.engine = Engine(rules, layout, seed, MAX_TICKS, online, bases=False)
        move_into(self.engine, memory, False)
        self.shown = <const World*>start_of(&self.engine.world, memory)
        self.view = View(self.engine, slot)

    def see(self, shown):
        cdef World* w = self.engine.ready()
        if w.grid_revision != self.shown.grid_revision:
            forget_regions(w.regions)
        copy_fields(w, self.shown)
        self.view.refresh()

    def orders(self, int32_t every_turns):
        """Hands over the commands of this turn."""
        cdef int32_t slot = self.view.slot
        cdef Journal* journal = &self.engine.journals[slot]
        cdef Summary summary = Summary(every_turns, self.engine.rejections[slot])
        cdef bytes packed = PyBytes_FromStringAndSize(NULL, sizeof(Summary) + journal.size)
        memcpy(<char*>packed, &summary, sizeof(Summary))
        if journal.size:
            memcpy(<char*>packed + sizeof(Summary), journal.data, journal.size)
        journal.size = journal.written_tick = self.engine.rejections[slot] = 0
        journal.due = NEVER
        return packed
