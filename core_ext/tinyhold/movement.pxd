from libc.stdint cimport int32_t

from core_ext.grid.bitgrid cimport Tile, is_open
from core_ext.tinyhold.rules cimport TILE, TILE_SHIFT
from core_ext.tinyhold.space cimport Area, reindex_step, same_tile, tile_of
from core_ext.tinyhold.state cimport Actor, Route, World


cdef enum:
    STALL_TICKS = 400


cdef void follow_route(World* w, Actor* a, Tile destination, const Route* route) noexcept nogil
cdef bint start_walk(World* w, Actor* a, Tile destination, int32_t max_tiles) noexcept nogil
cdef void stop_walk(World* w, Actor* a) noexcept nogil
cdef void reroute_around(World* w, Area area) noexcept nogil
cdef void move_walkers(World* w) noexcept nogil


cdef inline int32_t off_the_edge(int32_t position, int32_t step) noexcept nogil:
    """Lengthen a step that would end on a tile's edge, where mirrored units would round apart."""
    return step if (position + step) & (TILE - 1) else step + (1 if step > 0 else -1)


cdef inline bint shift(World* w, Actor* a, int32_t dx, int32_t dy) noexcept nogil:
    """Move by less than a tile, sliding along walls. Returns False if a wall was in the way."""
    dx, dy = off_the_edge(a.x, dx), off_the_edge(a.y, dy)
    cdef Tile old = tile_of(a)
    cdef Tile new = Tile((a.x + dx) >> TILE_SHIFT, (a.y + dy) >> TILE_SHIFT)
    if same_tile(old, new):
        a.x += dx
        a.y += dy
        return True
    cdef bint across = is_open(&w.passable, new.x, old.y)
    cdef bint along = is_open(&w.passable, new.x if across else old.x, new.y)
    a.x += dx if across else 0
    a.y += dy if along else 0
    reindex_step(w, a, old, tile_of(a))
    return across and along
