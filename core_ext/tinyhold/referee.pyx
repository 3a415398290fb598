"""Plays a game: gives each bot its turns, times them, and samples the timeline."""
from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.exc cimport PyErr_CheckSignals
from cpython.time cimport PyTime_PerfCounterRaw
from libc.stdint cimport int32_t, int64_t

from core_ext.tinyhold.engine cimport Engine
from core_ext.tinyhold.rules cimport GOLD, PAWN, TICKS_PER_TURN, UNIT_TYPES, WOOD
from core_ext.tinyhold.state cimport MAX_PLAYERS, NEVER, RUNNING, Player, World
from core_ext.tinyhold.view cimport View

from array import array

from core_ext.tinyhold.names import UNIT_NAMES

METRICS = ("gold", "wood", "gathered", "workers", "army", "buildings", *UNIT_NAMES)

cdef enum:
    SAMPLE_TICKS = 300
    MAX_EVERY_TURNS = 30  # as `snapshotEveryTurns` (section 5.2)
    WATCH_SLOT = 0
    WATCH_CALLS = 1


cdef class Referee:
    """`watch` is two int64 words for a supervisor: the running slot or -1, and a count of calls."""
    cdef Engine engine
    cdef list bots
    cdef Py_buffer watch[1]  # Cython lets the collector clear a bare one without releasing it
    cdef int32_t due[MAX_PLAYERS]  # the tick of each bot's next turn
    cdef bint started[MAX_PLAYERS]
    cdef int64_t think_nanoseconds[MAX_PLAYERS]
    cdef int32_t sampled_at
    cdef readonly tuple views
    cdef readonly dict failures  # what a bot raised, by its slot
    cdef readonly object timeline

    def __cinit__(self, Engine engine not None, bots, watch=None):
        cdef int32_t slot, tick = engine.ready().tick
        self.engine, self.bots = engine, list(bots)
        if len(self.bots) != engine.players:
            raise ValueError(f"a game of {engine.players} cannot seat {len(self.bots)} bots")
        PyObject_GetBuffer(bytearray(16) if watch is None else watch, self.watch, PyBUF_WRITABLE)
        if self.watch[0].len < 16:
            raise ValueError("a watch has two int64 words")
        self.views = tuple([View(engine, slot) for slot in range(engine.world.player_count)])
        self.failures, self.timeline, self.sampled_at = {}, array("i"), -1
        tick += (TICKS_PER_TURN - tick % TICKS_PER_TURN) % TICKS_PER_TURN
        for slot in range(engine.world.player_count):
            self.due[slot] = NEVER if self.bots[slot] is None else tick

    def __dealloc__(self):
        PyBuffer_Release(self.watch)

    def think_seconds(self, slot):
        return self.think_nanoseconds[self.engine.checked_slot(slot)] / 1e9

    cdef int take_turn(self, int32_t slot) except -1:
        cdef int64_t* watch = <int64_t*>self.watch[0].buf
        cdef View view = <View>self.views[slot]
        cdef int32_t turns
        bot = self.bots[slot]
        view.refresh()
        watch[WATCH_SLOT] = slot
        watch[WATCH_CALLS] += 1
        cdef int64_t began = PyTime_PerfCounterRaw()
        try:
            if not self.started[slot]:
                self.started[slot] = True
                bot.on_start(view)
            bot.on_turn(view)
            turns = bot.every_turns
            if not 1 <= turns <= MAX_EVERY_TURNS:
                raise ValueError(f"every_turns must be from 1 to {MAX_EVERY_TURNS}, not {turns}")
            self.due[slot] += turns * TICKS_PER_TURN
        except KeyboardInterrupt:
            raise
        except BaseException as failure:
            self.failures[slot] = failure
        self.think_nanoseconds[slot] += PyTime_PerfCounterRaw() - began
        watch[WATCH_SLOT] = -1
        return 0

    cdef int sample(self) except -1:
        cdef const World* w = &self.engine.world
        cdef const Player* player
        cdef int32_t slot, code, units
        if self.sampled_at == w.tick:
            return 0
        self.sampled_at = w.tick
        for slot in range(w.player_count):
            player = &w.players[slot]
            units = 0
            for code in range(UNIT_TYPES):
                units += player.counts[code]
            self.timeline.fromlist([
                slot,
                w.tick,
                player.goods[GOLD],
                player.goods[WOOD],
                min(player.gathered[GOLD] + player.gathered[WOOD], <int64_t>NEVER),
                player.counts[PAWN],
                units - player.counts[PAWN],
                player.buildings,
                *[player.counts[code] for code in range(UNIT_TYPES)],
            ])
        return PyErr_CheckSignals()

    def run(self, long long until=NEVER):
        """Play up to that tick, the end of the game, or the first turn in which a bot raises."""
        cdef const World* w = self.engine.ready()
        cdef int32_t slot
        cdef long long stop
        while w.tick < until and w.outcome == RUNNING and not self.failures:
            if w.tick % SAMPLE_TICKS == 0:
                self.sample()
            stop = min(until, w.tick - w.tick % SAMPLE_TICKS + SAMPLE_TICKS)
            for slot in range(w.player_count):
                if self.due[slot] <= w.tick:
                    self.take_turn(slot)
                stop = min(stop, self.due[slot])
            if not self.failures:
                self.engine.advance(stop)
        if w.outcome != RUNNING or self.failures:
            self.sample()
        for view in self.views:
            (<View>view).refresh()
