"""Plays a game: gives each bot a turn before each tick, and samples a duel's timeline."""
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t

from core_ext.tuxanci.rules cimport GUNS
from core_ext.tuxanci.state cimport NEVER, RUNNING, Tux, World
from core_ext.tuxanci.view cimport View

METRICS = ("points", "kills", "deaths", "fired", "pickups", "ammo")

cdef enum:
    SAMPLE_TICKS = 100


cdef class Referee(BaseReferee):
    """The bots take the first slots, which must hold tuxes."""

    def __cinit__(self, Engine engine not None, bots, watch=None):
        bots = list(bots)
        self.seat(bots, tuple([View(engine, slot) for slot in range(len(bots))]), watch)
        self.engine = engine

    def unseat(self, int32_t slot):
        """Stop calling that slot's bot. Its tux stays in the game."""
        self.bots = [None if seat == slot else bot for seat, bot in enumerate(self.bots)]

    cdef int sample(self) except -1:
        cdef const World* w = self.engine.world
        cdef const Tux* tux
        cdef int32_t slot
        if self.engine.is_duel and self.sampled_at != w.tick:
            self.sampled_at = w.tick
            for slot in range(len(self.views)):
                tux = &w.tuxes[slot]
                ammo = sum([tux.now.ammo[gun] for gun in range(GUNS)])
                self.timeline.fromlist([slot, w.tick, tux.now.score, tux.kills, tux.deaths])
                self.timeline.fromlist([tux.fired, tux.pickups, ammo])
        return PyErr_CheckSignals()

    cdef int give_turns(self, long long until) except -1:
        cdef int32_t slot
        for slot in range(len(self.views)):
            if self.bots[slot] is not None:
                (<View>self.views[slot]).refresh()
                self.call_bot(slot)
        return 0

    def run(self, long long until=NEVER):
        """Play up to that tick, the end of the game, or the first turn in which a bot raises."""
        cdef const World* w = self.engine.world
        while w.tick < until and w.outcome == RUNNING and not self.failures:
            if w.tick % SAMPLE_TICKS == 0:
                self.sample()
            self.give_turns(until)
            if not self.failures:
                self.engine.run_one()
        if w.outcome != RUNNING or self.failures:
            self.sample()
        for view in self.views:
            (<View>view).refresh()
