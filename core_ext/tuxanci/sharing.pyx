"""A View for a bot in another process, one turn at a time. The World is small, so it is copied.

This serves games on a clock or a server. lockstep.pyx is faster for the others.
"""
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.string cimport memcpy

from core_ext.tuxanci.field cimport Field
from core_ext.tuxanci.rules cimport FIRE, STAY, SWITCH, is_direction
from core_ext.tuxanci.state cimport NOBODY, ItemList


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


cdef void give_orders(Tux* tux, Orders given) noexcept:
    """They come from another process, so they are checked."""
    tux.move = given.move if is_direction(given.move) else STAY
    tux.trigger = given.trigger if given.trigger == FIRE or given.trigger == SWITCH else NOBODY
    tux.rejected = given.rejected


cdef class Lender:
    """The end of the View in the engine's process."""

    def __init__(self, View view not None):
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
        cdef Orders given
        if <size_t>len(orders) != sizeof(Orders):
            raise ValueError("the bot's commands are damaged")
        memcpy(&given, <char*>orders, sizeof(Orders))
        give_orders(self.view.own, given)
        return 1

    def holder(self):
        return self.view.slot, self.view.world.tick


cdef class Borrower:
    """The end in the bot's process. It trusts its input, which must come from `Lender.show`."""

    def __init__(self, layout, seed, slot):
        self.engine, self.slot = Engine(Field(layout), seed), slot

    def play(self, bot, bytes shown not None):
        transfer_world(self.engine.world, shown, True)
        self.take_turn(bot)
        return NOBODY

    cdef int take_turn(self, bot) except -1:
        if self.view is None:
            self.view = View(self.engine, self.slot)
            bot.on_start(self.view)
        else:
            self.view.refresh()
        bot.on_turn(self.view)
        return 0

    def finish(self):
        return [] if self.view is None else self.view.logs

    def orders(self):
        cdef Orders orders = orders_of(self.view.own)
        return PyBytes_FromStringAndSize(<char*>&orders, sizeof(Orders))
