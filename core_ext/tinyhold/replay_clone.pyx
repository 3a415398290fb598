"""Copies a game in the middle of its replay, so that the copy can be played on differently."""
from libc.stdint cimport int32_t
from libc.stdlib cimport free
from libc.string cimport memset

from core_ext.tinyhold.commands cimport Command
from core_ext.tinyhold.engine cimport Engine
from core_ext.tinyhold.journal cimport Journal, read_command, write_command
from core_ext.tinyhold.state cimport NEVER


def clone_without_future_commands(Engine engine not None):
    """Online, commands that were given by now but are still waiting out their delay are kept."""
    cdef Engine copy = engine.clone()
    cdef Journal recorded
    cdef Journal* journal
    cdef Command command
    cdef int32_t slot, due
    for slot in range(copy.world.player_count):
        recorded = engine.journals[slot]
        journal = &copy.journals[slot]
        free(journal.data)
        memset(journal, 0, sizeof(Journal))
        journal.base_id, journal.due = recorded.base_id, NEVER
        while recorded.due < copy.world.tick + copy.delay:
            due = recorded.due
            read_command(&recorded, &command)
            write_command(journal, due, &command)
    return copy
