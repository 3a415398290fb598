"""Works out, from one snapshot to the next, what a simulation would have noted as it happened."""
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport int32_t

from core_ext.tinyhold.engine cimport Engine
from core_ext.tinyhold.rules cimport GOODS
from core_ext.tinyhold.state cimport MAX_PLAYERS, Actor, Player, World, is_unit, stats_of


# What one place in World.actors held at the last snapshot.
cdef struct Seen:
    int32_t uid, ready_at
    int32_t load[GOODS]


cdef class Hindsight:
    """For an engine that follows snapshots. Call `catch_up` after each one."""
    cdef Engine engine
    cdef Seen* seen
    cdef bint was_sound[MAX_PLAYERS]  # it had units, and a building with most of its hit points

    def __cinit__(self, Engine engine not None):
        self.engine = engine
        self.seen = <Seen*>PyMem_Calloc(engine.ready().capacity, sizeof(Seen))
        if not self.seen:
            raise MemoryError

    def __dealloc__(self):
        PyMem_Free(self.seen)

    def catch_up(self):
        cdef World* w = self.engine.ready()
        cdef int32_t place, i
        cdef Actor* a
        cdef Seen* seen
        cdef Player* player
        for i in range(w.player_count):
            player = &w.players[i]
            # No attack takes everything at once from a sound player.
            player.surrendered |= self.was_sound[i] and not player.buildings and not player.pop
            self.was_sound[i] = False
        for place in range(w.actor_end):
            a, seen = &w.actors[place], &self.seen[place]
            if a.uid and a.uid == seen.uid:
                for i in range(GOODS):
                    if not a.load[i]:
                        w.players[a.owner].gathered[i] += seen.load[i]
                if a.ready_at <= w.tick:  # a cooldown of 0 is no new blow
                    a.ready_at = min(seen.ready_at, w.tick)
            if a.uid and not is_unit(a) and 2 * a.hp > stats_of(w, a).max_hp:
                self.was_sound[a.owner] = w.players[a.owner].pop > 0
            seen.uid, seen.ready_at, seen.load = a.uid, a.ready_at, a.load
