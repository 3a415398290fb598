"""Plays a game: gives each bot its turns, times them, and samples the timeline."""
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memcpy

from core_ext.referee cimport BaseReferee
from core_ext.tinyhold.engine cimport Engine
from core_ext.tinyhold.rules cimport GOLD, PAWN, TICKS_PER_TURN, UNIT_TYPES, WOOD
from core_ext.tinyhold.sharing cimport Shared, adopt, publish, ticks_to_next_turn
from core_ext.tinyhold.state cimport MAX_PLAYERS, NEVER, NOBODY, RUNNING, TICK_LIMIT, Player, World
from core_ext.tinyhold.view cimport View

from core_ext.tinyhold.names import UNIT_NAMES

METRICS = ("gold", "wood", "gathered", "workers", "army", "buildings", *UNIT_NAMES)

cdef enum:
    SAMPLE_TICKS = 300
    CHECK_TICKS = 32  # from one call of `is_over` to the next
    ALL_SLOTS = (1 << MAX_PLAYERS) - 1


cdef class Referee(BaseReferee):
    """In the `relayed` slots, `bots` holds proxies for bots in other processes; see sharing.pxd."""
    cdef Engine engine
    cdef int32_t due[MAX_PLAYERS]  # the tick of each bot's next turn
    cdef uint32_t relayed
    cdef readonly bint is_torn  # a process died in mid-tick, so only the journals can be trusted
    cdef public object is_over  # None, or a function by which a drill ends its game early

    def __cinit__(self, Engine engine not None, bots, watch=None, relayed=()):
        cdef int32_t slot, tick = engine.ready().tick
        self.engine = engine
        self.seat(list(bots), tuple([View(engine, slot) for slot in range(engine.players)]), watch)
        tick += (TICKS_PER_TURN - tick % TICKS_PER_TURN) % TICKS_PER_TURN
        for slot in range(engine.world.player_count):
            self.due[slot] = NEVER if self.bots[slot] is None else tick
            self.relayed |= (slot in relayed) << slot

    cdef int after_turn(self, int32_t slot) except -1:
        self.due[slot] += ticks_to_next_turn(self.bots[slot])
        return 0

    cdef int sample(self) except -1:
        cdef const World* w = &self.engine.world
        cdef const Player* player
        cdef int32_t slot, code, units
        cdef int32_t[8 + UNIT_TYPES] row
        if self.sampled_at == w.tick:
            return 0
        self.sampled_at = w.tick
        for slot in range(w.player_count):
            player = &w.players[slot]
            units = 0
            for code in range(UNIT_TYPES):
                units += player.counts[code]
            row[:8] = [
                slot,
                w.tick,
                player.goods[GOLD],
                player.goods[WOOD],
                min(player.gathered[GOLD] + player.gathered[WOOD], <int64_t>NEVER),
                player.counts[PAWN],
                units - player.counts[PAWN],
                player.buildings,
            ]
            memcpy(&row[8], player.counts, UNIT_TYPES * sizeof(int32_t))
            self.timeline.frombytes((<char*>row)[:sizeof(row)])
        return PyErr_CheckSignals()

    cdef int32_t first_due(self) noexcept:
        cdef int32_t slot
        for slot in range(self.engine.world.player_count):
            if self.due[slot] <= self.engine.world.tick:
                return slot
        return NOBODY

    cdef int32_t next_stop(self, uint32_t slots) noexcept:
        """The tick of the next sample or check, or of an earlier turn of one of those slots."""
        cdef int32_t slot, tick = self.engine.world.tick
        cdef int32_t stop = tick - tick % SAMPLE_TICKS + SAMPLE_TICKS
        if self.is_over is not None:
            stop = min(stop, tick - tick % CHECK_TICKS + CHECK_TICKS)
        for slot in range(self.engine.world.player_count):
            if slots >> slot & 1:
                stop = min(stop, self.due[slot])
        return stop

    cdef int relay(self, int32_t first, int32_t until) except -1:
        """Hand the game to that slot's process, and wait until some process hands it back."""
        cdef int32_t slot
        for slot in range(self.engine.world.player_count):
            if (self.relayed & ~self.started) >> slot & 1:
                self.started |= 1U << slot
                try:
                    self.bots[slot].on_start(self.views[slot])
                except Exception as failure:
                    self.failures[slot], self.due[slot] = failure, NEVER
                    return 0
        cdef Shared* shared = publish(self.engine)
        shared.relayed, shared.due = self.relayed, self.due
        shared.holder, shared.until = first, until
        shared.host_due = shared.world.tick if self.failures else self.next_stop(~self.relayed)
        try:
            self.bots[first].relay()
        except Exception as failure:
            self.failures[shared.holder], shared.due[shared.holder] = failure, NEVER
            self.is_torn |= shared.is_stepping
        adopt(self.engine)
        self.due = shared.due
        for slot in range(self.engine.world.player_count):
            if self.relayed >> slot & 1:
                self.think_nanoseconds[slot] = shared.think_nanoseconds[slot]
        return 0

    cdef int end_if_over(self) except -1:
        cdef World* w = &self.engine.world
        if w.tick % CHECK_TICKS == 0 and w.outcome == RUNNING and self.is_over():
            w.max_ticks, w.outcome = w.tick, TICK_LIMIT
        return 0

    def run(self, long long until=NEVER):
        """Play up to that tick, the end of the game, or the first turn in which a bot raises."""
        cdef const World* w = self.engine.ready()
        cdef int32_t slot, before, last = max(0, min(until, NEVER))
        cdef bint has_failed = bool(self.failures)
        while w.tick < last and w.outcome == RUNNING and not has_failed:
            before = w.tick
            if w.tick % SAMPLE_TICKS == 0:
                self.sample()
            for slot in range(w.player_count):
                if self.due[slot] <= w.tick and not self.relayed >> slot & 1:
                    (<View>self.views[slot]).refresh(True)
                    self.call_bot(slot)
                    if self.due[slot] <= w.tick:  # it has failed
                        self.due[slot] = NEVER
            # All bots that are due get their turn, even once one has failed.
            if (slot := self.first_due()) != NOBODY:
                self.relay(slot, last)
            elif not (has_failed := bool(self.failures)):
                self.engine.advance(min(last, self.next_stop(ALL_SLOTS)))
            if self.is_over is not None and w.tick != before and not self.failures:
                self.end_if_over()
        if w.outcome != RUNNING or self.failures:
            self.sample()
        for slot in range(w.player_count):
            (<View>self.views[slot]).refresh(self.bots[slot] is None)

    def __reduce__(self):
        state = self.views, self.due, self.started, self.failures, self.timeline, self.sampled_at
        return Referee, (self.engine, self.bots), state

    def __setstate__(self, state):
        self.views, due, self.started, self.failures, self.timeline, self.sampled_at = state
        self.due = due
