"""Plays a game: gives each bot its turns, times them, and samples the timeline."""
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t

from core_ext.referee cimport BaseReferee
from core_ext.tinyhold.engine cimport Engine
from core_ext.tinyhold.rules cimport GOLD, PAWN, TICKS_PER_TURN, UNIT_TYPES, WOOD
from core_ext.tinyhold.state cimport MAX_PLAYERS, NEVER, RUNNING, Player, World
from core_ext.tinyhold.view cimport View

from core_ext.tinyhold.names import UNIT_NAMES

METRICS = ("gold", "wood", "gathered", "workers", "army", "buildings", *UNIT_NAMES)

cdef enum:
    SAMPLE_TICKS = 300
    MAX_EVERY_TURNS = 30  # as `snapshotEveryTurns` (section 5.2)


cdef class Referee(BaseReferee):
    cdef Engine engine
    cdef int32_t due[MAX_PLAYERS]  # the tick of each bot's next turn

    def __cinit__(self, Engine engine not None, bots, watch=None):
        cdef int32_t slot, tick = engine.ready().tick
        self.engine = engine
        self.seat(list(bots), tuple([View(engine, slot) for slot in range(engine.players)]), watch)
        tick += (TICKS_PER_TURN - tick % TICKS_PER_TURN) % TICKS_PER_TURN
        for slot in range(engine.world.player_count):
            self.due[slot] = NEVER if self.bots[slot] is None else tick

    cdef int after_turn(self, int32_t slot) except -1:
        cdef int32_t turns = self.bots[slot].every_turns
        if not 1 <= turns <= MAX_EVERY_TURNS:
            raise ValueError(f"every_turns must be from 1 to {MAX_EVERY_TURNS}, not {turns}")
        self.due[slot] += turns * TICKS_PER_TURN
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
                    (<View>self.views[slot]).refresh()
                    self.call_bot(slot)
                stop = min(stop, self.due[slot])
            if not self.failures:
                self.engine.advance(stop)
        if w.outcome != RUNNING or self.failures:
            self.sample()
        for view in self.views:
            (<View>view).refresh()
