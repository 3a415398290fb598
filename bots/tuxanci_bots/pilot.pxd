cimport cython

cimport orchestrator.tuxanci as tx

cdef int BOMBBALL, HORIZON, LASER, MINE, MINES, PISTOL, SPEED, STAY
cdef int RETHINK_TICKS, PATIENCE_TICKS, FAR
cdef tuple DIRECTIONS, GUN_RANKS, SHOT_PACES, WORTH


cdef class Pilot:
    cdef tx.View view
    cdef tx.Tux me, enemy
    cdef tx.Item item
    cdef set given_up
    cdef object random
    cdef int fire_range, keep_away, detour, lead_percent
    cdef int enemy_x, enemy_y, enemy_dx, enemy_dy, post_x, post_y
    cdef int rethink_at, item_since, wander_until, wander_direction, search_x, search_y

    @cython.locals(aim=int, turn=int, direction=int)
    cpdef play(self)

    @cython.locals(enemy=tx.Tux, dx=int, dy=int)
    cdef watch_enemy(self)

    @cython.locals(enemy=tx.Tux, distance=int, pace=int, ticks=int)
    cdef int take_aim(self)

    @cython.locals(gun=int, rank=int, other=int)
    cdef bint has_better_gun(self)

    @cython.locals(item=tx.Item, best=tx.Item, cost=int, least=int, worth=int)
    cdef choose_item(self)

    @cython.locals(enemy=tx.Tux, dx=int, dy=int, away=int)
    cdef choose_post(self)

    @cython.locals(direction=int)
    cdef int travel(self)

    @cython.locals(direction=int)
    cdef int go(self, int x, int y)

    @cython.locals(best=int, longest=int, direction=int, safe=int)
    cdef int dodge(self, int wanted)
