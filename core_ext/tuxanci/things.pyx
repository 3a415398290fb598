"""What a view shows: tuxes, items and shots."""
cimport cython

from core_ext.tuxanci.rules cimport GUNS

from core_ext.tuxanci.names import KIND_NAMES


cdef class Thing:
    cdef void put(self, int32_t thing_id, Box box) noexcept:
        self.id, self.width, self.height = thing_id, box.width, box.height
        self.x, self.y = box.x + box.width // 2, box.y + box.height // 2

    def __repr__(self):
        return f"<{type(self).__name__} {self.id} at {self.x}, {self.y}>"


@cython.final
cdef class Tux(Thing):
    cdef void learn(self, const state.Status* status, bint with_place) noexcept:
        cdef Box box = status.box if with_place else self.known.box
        self.known = status[0]
        self.known.box = box
        self.put(status.id, box)
        self.facing, self.gun, self.rounds = status.facing, status.gun, status.ammo[status.gun]
        self.bonus, self.bonus_ticks = status.bonus, status.bonus_ticks
        self.alive, self.score = not status.dead, status.score

    cpdef int32_t ammo(self, int32_t gun) except -1:
        if not 0 <= gun < GUNS:
            raise ValueError(f"a gun is from 0 to {GUNS - 1}, not {gun}")
        return self.known.ammo[gun]


@cython.final
cdef class Item(Thing):
    def __repr__(self):
        return f"<Item {self.id}, {KIND_NAMES[self.kind]}, at {self.x}, {self.y}>"


@cython.final
cdef class Shot(Thing):
    pass
