"""A duel in which each process simulates its own copy of the game, and only orders are shared.

A tick costs far less than a switch between processes. A process that has the other side's orders
can finish the tick and take its next turn as well, so there is only one switch for each tick.
"""
cimport cython
from cpython.time cimport PyTime_PerfCounterRaw
from libc.stdint cimport int32_t, int64_t, uint8_t

from core_ext.tuxanci.referee cimport Referee
from core_ext.tuxanci.sharing cimport (
    Borrower,
    Lender,
    Orders,
    give_orders,
    orders_of,
    transfer_world,
)
from core_ext.tuxanci.state cimport NOBODY, RUNNING, World
from core_ext.tuxanci.view cimport View


cdef enum:
    SLOTS = 2
    KEPT_TICKS = 512  # how far two bots' processes may run ahead of the referee

cdef struct Seat:
    bint has_bot  # if not, its orders come from a record
    bint is_relayed  # its bot is in a process of its own, and has not failed
    int32_t turns  # how many it has finished
    int64_t think_nanoseconds

cdef struct Shared:
    int32_t until  # no turn is given at this tick or later
    int32_t holder  # the slot whose process is at work, or was last
    Seat seats[SLOTS]
    Orders orders[KEPT_TICKS][SLOTS]


cdef Shared* shared_in(uint8_t[::1] memory) except NULL:
    if <size_t>len(memory) < sizeof(Shared):
        raise ValueError("the shared memory is too small for this game")
    return <Shared*>&memory[0]


cdef inline void post_orders(Shared* shared, const World* w, int32_t slot) noexcept:
    shared.orders[w.tick % KEPT_TICKS][slot] = orders_of(&w.tuxes[slot])


cdef inline void fetch_orders(const Shared* shared, World* w, int32_t slot) noexcept:
    give_orders(&w.tuxes[slot], shared.orders[w.tick % KEPT_TICKS][slot])


@cython.final
cdef class LockstepReferee(Referee):
    """Call `relay_to` before `run`."""
    cdef object memory  # holding a view of the mapping keeps it from being closed
    cdef Shared* shared
    cdef uint8_t proxies  # a bit for each slot in which `bots` holds a proxy
    cdef dict failures_ahead  # by slot; each counts once the referee reaches its tick

    def relay_to(self, slots, allocate):
        """The bots in those slots are `Relayed` proxies. `allocate` gives shared memory."""
        cdef int32_t slot
        if len(self.bots) != SLOTS or self.engine.world.tick:
            raise ValueError("only a duel can be played in lockstep, and only from its start")
        self.memory, self.failures_ahead = memoryview(allocate(sizeof(Shared))), {}
        self.shared = shared_in(self.memory)
        for slot in range(SLOTS):
            self.proxies |= (slot in slots) << slot
            self.shared.seats[slot].has_bot = self.bots[slot] is not None
            self.shared.seats[slot].is_relayed = slot in slots

    cdef int give_turns(self, long long until) except -1:
        cdef World* w = self.engine.world
        cdef int32_t slot
        if not self.shared:
            raise RuntimeError("this game is not shared")
        for slot in range(SLOTS):
            if self.proxies >> slot & 1:
                if not self.started >> slot & 1:
                    self.start(slot)
            elif self.bots[slot] is not None:
                (<View>self.views[slot]).refresh()
                self.call_bot(slot)
                post_orders(self.shared, w, slot)
                self.shared.seats[slot].turns += slot not in self.failures
        for slot in range(SLOTS):
            if self.proxies >> slot & 1:
                self.collect(slot, min(until, <long long>w.tick + KEPT_TICKS))
        return 0

    cdef int start(self, int32_t slot) except -1:
        self.started |= 1U << slot
        try:
            self.bots[slot].on_start(LockstepLender(self.views[slot], self.memory))
        except Exception as failure:
            self.note_failure(slot, failure)
        return 0

    cdef int collect(self, int32_t slot, int32_t until) except -1:
        """Get the slot's orders for this tick, which its process may have posted already."""
        cdef World* w = self.engine.world
        cdef const Seat* seat = &self.shared.seats[slot]
        if seat.turns <= w.tick and seat.is_relayed:
            self.shared.holder, self.shared.until = slot, until
            try:
                self.bots[slot].relay()
            except Exception as failure:
                self.note_failure(self.shared.holder % SLOTS, failure)
        fetch_orders(self.shared, w, slot)
        self.think_nanoseconds[slot] = seat.think_nanoseconds
        if seat.turns <= w.tick:
            self.failures[slot] = self.failures_ahead.get(slot, RuntimeError("It gave no orders."))
        return 0

    cdef int note_failure(self, int32_t slot, failure) except -1:
        self.failures_ahead[slot], self.shared.seats[slot].is_relayed = failure, False
        return 0


@cython.final
cdef class LockstepLender(Lender):
    """What a `LockstepReferee` gives to a proxy in place of a view."""
    cdef const Shared* shared
    cdef object mapped

    def __init__(self, View view not None, mapped):
        self.view, self.mapped, self.memory = view, mapped, mapped.obj
        self.shared = shared_in(mapped)

    def opening(self):
        """The arguments of a `LockstepBorrower`, except for the memory."""
        engine = self.view.engine
        return (*Lender.opening(self), self.show(), engine.record(), engine.free_slot)

    def holder(self):
        cdef int32_t slot = self.shared.holder % SLOTS
        return slot, self.shared.seats[slot].turns


@cython.final
cdef class LockstepBorrower(Borrower):
    cdef object memory
    cdef Shared* shared

    def __init__(self, memory, layout, seed, slot, bytes start not None, record, free_slot):
        Borrower.__init__(self, layout, seed, slot)
        transfer_world(self.engine.world, start, True)
        self.engine.is_duel = True
        self.engine.load_record(record, free_slot)
        self.memory = memoryview(memory)
        self.shared = shared_in(self.memory)

    def play(self, bot, shown):
        """Play until the other side's orders are missing. Returns the slot to run next, or -1."""
        cdef Shared* shared = self.shared
        cdef World* w = self.engine.world
        cdef int32_t other = 1 - self.slot
        while w.tick < shared.until and w.outcome == RUNNING:
            if shared.seats[self.slot].turns <= w.tick:
                self.take_timed_turn(bot)
            if shared.seats[other].has_bot:
                if shared.seats[other].turns <= w.tick:
                    if not shared.seats[other].is_relayed:
                        break
                    shared.holder = other
                    return other
                fetch_orders(shared, w, other)
            fetch_orders(shared, w, self.slot)  # a thread of the bot may have given more since
            self.engine.run_one()
        return NOBODY

    def orders(self):
        return b""

    cdef int take_timed_turn(self, bot) except -1:
        cdef Seat* seat = &self.shared.seats[self.slot]
        cdef int64_t began = PyTime_PerfCounterRaw()
        post_orders(self.shared, self.engine.world, self.slot)  # in case the process dies
        try:
            self.take_turn(bot)
        finally:
            seat.think_nanoseconds += PyTime_PerfCounterRaw() - began
            post_orders(self.shared, self.engine.world, self.slot)
        seat.turns += 1
        return 0
