from libc.stdint cimport int32_t

from core_ext.pen cimport Pen
from core_ext.tinyhold.commands cimport Command
from core_ext.tinyhold.fight_queries cimport FightQueries


cdef class View(FightQueries):
    cdef int32_t commands_left  # how many more commands the bot may give in this turn
    cdef object generator
    cdef readonly Pen draw

    cdef bint give(self, Command* command) except -1
    cdef bint give_to(self, units, Command* command) except -1
    cdef bint give_at(self, units, int32_t kind, target) except -1
    cdef void spend(self, int32_t code) noexcept
    cpdef bint can_afford(self, what) except -1
    cpdef bint move(self, units, to) except -1
    cpdef bint stop(self, units) except -1
    cpdef bint hold(self, units) except -1
    cpdef bint gather(self, units, target) except -1
    cpdef bint build(self, units, what, at) except -1
    cpdef bint repair(self, units, target) except -1
    cpdef bint attack(self, units, target) except -1
    cpdef bint attack_move(self, units, to, bint sweep=*) except -1
    cpdef bint heal(self, units, target) except -1
    cpdef bint follow(self, units, target) except -1
    cpdef bint train(self, building, what) except -1
    cpdef bint rally(self, building, to) except -1
