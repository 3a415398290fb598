cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.playbook.profiles cimport Profile


cdef int RECENT_TICKS


@cython.final
cdef class Fighter:
    cdef readonly th.Entity entity
    cdef readonly Profile profile
    cdef double x, y, step_x, step_y, hp_left, exposure, gap
    cdef int seen_x, seen_y, seen_at, in_reach_of, safe_until, ready_in
    cdef int goal_x, goal_y, ordered_at, deposit_id, charges_until
    cdef public tuple refuge
    cdef public bint avoids_towers, is_engaged, is_holding, is_levied, is_in_line, is_spare
    cdef list targets
    cdef Fighter nearest
    cdef th.Entity target, site

    @cython.locals(elapsed=double)
    cdef void follow(self, int tick, int delay)

    cdef bint is_dangerous(self) noexcept

    @cython.locals(dx=double, dy=double)
    cdef double squared_distance(self, double x, double y) noexcept


@cython.final
cdef class Fighters:
    cdef th.View view
    cdef readonly dict profiles
    cdef dict known
    cdef readonly list own, allies, enemies
    cdef bint has_allies
    cdef int updated_at

    @cython.locals(fighter=Fighter)
    cpdef Fighter of(self, th.Entity entity)

    @cython.locals(fighter=Fighter)
    cpdef update(self)

    @cython.locals(fighter=Fighter, i=int)
    cdef int drop_the_dead(self, list fighters) except -1
