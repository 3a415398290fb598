"""Writes down events and the fates of commands. Call these only if `World.notes` is set."""
from libc.stdint cimport int32_t

from core_ext.tinyhold.commands cimport ACCEPTED, MERGED, RALLY, RALLY_CLEAR, REPLACED, Command
from core_ext.tinyhold.notes cimport DIED, Applied, Event, Happening, add_row
from core_ext.tinyhold.rules cimport TILE_SHIFT
from core_ext.tinyhold.state cimport NOBODY, Actor, World, actor_with_id, is_unit


cdef void note_event(World* w, const Actor* a, Happening what) noexcept nogil:
    cdef Event* event = <Event*>add_row(&w.notes.events, sizeof(Event))
    if event:
        event.what, event.slot, event.type = what, a.owner, a.type
        event.uid, event.place = a.uid, a.index
        event.tx, event.ty = a.x >> TILE_SHIFT, a.y >> TILE_SHIFT
        event.killer = NOBODY
        if what == DIED and a.hp <= 0:
            event.killer = w.actors[a.struck_by].type
        event.is_finished = is_unit(a) or a.built


cdef void note_command(World* w, int32_t slot, const Command* command, int32_t fate) noexcept nogil:
    cdef Applied* applied
    cdef const Actor* a
    cdef int32_t i
    if not w.notes.taken_by:
        return
    applied = <Applied*>add_row(&w.notes.commands, sizeof(Applied))
    if not applied:
        return
    applied.tick, applied.slot, applied.fate = w.tick, slot, fate
    if fate != ACCEPTED and fate != MERGED:
        return
    if command.kind == RALLY or command.kind == RALLY_CLEAR:
        take_over(w, actor_with_id(w, command.subject), applied)
    for i in range(command.unit_count):
        a = actor_with_id(w, command.units[i])
        if is_unit(a) and obeys(w, a, command):
            take_over(w, a, applied)


cdef void take_over(World* w, const Actor* a, Applied* applied) noexcept nogil:
    """A command is replaced once other commands of its tick have taken all of its units."""
    cdef Applied* commands = <Applied*>w.notes.commands.data
    cdef int32_t number = w.notes.taken_by[a.index]
    cdef Applied* earlier = &commands[number - 1] if number else NULL
    if earlier == applied:  # it names the unit twice
        return
    if earlier and earlier.tick == w.tick:
        if applied.fate == MERGED and earlier.target == a.target:
            return  # it still builds the site that the earlier command placed
        earlier.followers -= 1
        if not earlier.followers:
            earlier.fate = REPLACED
    applied.followers += 1
    applied.target = a.target
    w.notes.taken_by[a.index] = applied - commands + 1
