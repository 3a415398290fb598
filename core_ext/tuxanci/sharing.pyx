"""A View for a bot in another process. The part of a World in use is small, so it is copied."""
cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int32_t
from libc.string cimport memcpy

from core_ext.tuxanci.engine cimport Engine
from core_ext.tuxanci.field cimport Field
from core_ext.tuxanci.rules cimport FIRE, STAY, SWITCH, is_direction
from core_ext.tuxanci.state cimport NOBODY, ItemList, Tux, World
from core_ext.tuxanci.view cimport View


cdef struct Orders:
    int32_t move, trigger, rejected

cdef struct Cursor:
    char* data  # if NULL, nothing is copied and only the size is counted
    size_t size
    bint reading


cdef inline void transfer(Cursor* cursor, void* first, void* end) noexcept:
    cdef size_t size = <char*>end - <char*>first
    if cursor.reading:
        memcpy(first, cursor.data + cursor.size, size)
    elif cursor.data:
        memcpy(cursor.data + cursor.size, first, size)
    cursor.size += size


cdef inline void transfer_items(Cursor* cursor, ItemList* item_list) noexcept:
    transfer(cursor, item_list, item_list.items)
    transfer(cursor, item_list.items, item_list.items + item_list.count)


cdef size_t transfer_world(World* w, char* data, bint reading) noexcept:
    """Write or read the World. One function can do both, since each count precedes its array."""
    cdef Cursor cursor = Cursor(data, 0, reading)
    transfer(&cursor, &w.random, w.tuxes)
    transfer(&cursor, w.tuxes, w.tuxes + w.tux_end)
    transfer_items(&cursor, &w.pickups)
    transfer_items(&cursor, &w.hazards)
    transfer(&cursor, &w.shot_count, w.shots)
    transfer(&cursor, w.shots, w.shots + w.shot_count)
    return cursor.size


@cython.final
cdef class Lender:
    """The end of the View in the engine's process."""
    cdef View view
    cdef readonly object memory  # always None

    def __cinit__(self, View view not None):
        self.view = view

    def opening(self):
        """The arguments of a `Borrower`."""
        return self.view.layout, self.view.engine.seed, self.view.slot

    def show(self):
        cdef size_t size = transfer_world(self.view.world, NULL, False)
        cdef bytes shown = PyBytes_FromStringAndSize(NULL, size)
        transfer_world(self.view.world, shown, False)
        return shown

    def take(self, bytes orders not None):
        cdef Tux* tux = self.view.own
        cdef Orders given
        if <size_t>len(orders) != sizeof(Orders):
            raise ValueError("the bot's commands are damaged")
        memcpy(&given, <char*>orders, sizeof(Orders))
        tux.move, tux.rejected = given.move if is_direction(given.move) else STAY, given.rejected
        if given.trigger == FIRE or given.trigger == SWITCH:
            tux.trigger = given.trigger
        return 1

    def holder(self):
        return self.view.slot, self.view.world.tick


@cython.final
cdef class Borrower:
    """The end in the bot's process. It trusts its input, which must come from `Lender.show`."""
    cdef Engine engine
    cdef int32_t slot
    cdef View view  # None until the first turn

    def __cinit__(self, layout, seed, slot):
        self.engine, self.slot = Engine(Field(layout), seed), slot

    def play(self, bot, bytes shown not None):
        transfer_world(self.engine.world, shown, True)
        if self.view is None:
            self.view = View(self.engine, self.slot)
            bot.on_start(self.view)
        else:
            self.view.refresh()
        bot.on_turn(self.view)
        return NOBODY

    def finish(self):
        return [] if self.view is None else self.view.logs

    def orders(self):
        cdef const Tux* tux = self.view.own
        cdef Orders orders = Orders(tux.move, tux.trigger, tux.rejected)
        return PyBytes_FromStringAndSize(<char*>&orders, sizeof(Orders))
