from libc.stdint cimport int32_t, uint32_t

from core_ext.pen cimport Pen
from core_ext.tuxanci cimport state
from core_ext.tuxanci.engine cimport Engine
from core_ext.tuxanci.routing cimport Router
from core_ext.tuxanci.things cimport Item, Tux


cdef class View:
    cdef Engine engine
    cdef state.World* world
    cdef state.Tux* own
    cdef Router router
    cdef list others  # by slot: a Tux or None
    cdef list item_list
    cdef uint32_t items_version
    cdef object generator
    cdef readonly int32_t slot, tick, width, height
    cdef readonly int32_t cooldown  # ticks until the gun can fire
    cdef readonly Tux me
    cdef readonly tuple enemies
    cdef readonly Pen draw

    cdef int refresh(self) except -1
    cdef void follow(self, Tux other, const state.Tux* tux) noexcept
    cdef int32_t id_in(self, int32_t slot) noexcept
    cdef bint refuse(self, int32_t action) except -1
    cdef bint set_trigger(self, int32_t trigger) except -1
    cpdef list items(self)
    cpdef list shots(self)
    cpdef Tux nearest_enemy(self)
    cpdef bint can_step(self, int32_t direction) except -1
    cpdef int32_t way_to(self, int32_t x, int32_t y) except -1
    cpdef int32_t line_of_fire(self, int32_t x, int32_t y) except -1
    cpdef int32_t safe_ticks(self, int32_t direction=*, int32_t moves=*) except -1
    cpdef bint move(self, int32_t direction) except -1
    cpdef bint fire(self) except -1
    cpdef bint switch(self) except -1
