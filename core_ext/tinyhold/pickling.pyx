"""Pickles an Engine as a copy of its memory, which only the same build of the core can read."""
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memcpy

from core_ext.grid.bitgrid cimport grid_words
from core_ext.grid.regions cimport forget_regions
from core_ext.tinyhold.engine cimport MAX_TICKS, Engine
from core_ext.tinyhold.journal cimport Journal, append
from core_ext.tinyhold.state cimport MAX_PLAYERS, SIM_VERSION, Actor, Page, World
from core_ext.tinyhold.world cimport copy_fields, used_bytes

import copyreg
from types import MappingProxyType

cdef tuple BUILD = (SIM_VERSION, sizeof(World), sizeof(Page), sizeof(Actor), sizeof(Journal))


cdef bytes copy_of(const void* memory, size_t size):
    return (<const char*>memory)[:size] if size else b""


cdef int restore(void* memory, size_t size, bytes copy) except -1:
    if <size_t>len(copy) != size:
        raise ValueError("this pickled game is damaged")
    memcpy(memory, <const char*>copy, size)
    return 0


cdef size_t ground_bytes(const World* w) noexcept:
    return 8 * grid_words(w.terrain.width, w.terrain.height)


cdef uint8_t* ground_of(const World* w) noexcept:
    """The first word of the grid, wherever it is bound; `serve` changes this grid as it learns."""
    return w.terrain.buildable_ground.rows - w.terrain.buildable_ground.row_bytes - 8


def reduce_engine(Engine engine not None):
    cdef const World* w = engine.ready()
    cdef int32_t slot
    journals = [
        (copy_of(&engine.journals[slot], sizeof(Journal)), engine.record(slot))
        for slot in range(w.player_count)
    ]
    opening = engine.rules, engine.landscape.layout, engine.seed, MAX_TICKS, engine.delay > 0
    memory = (
        copy_of(w, sizeof(World)),
        copy_of(w.amounts, used_bytes(w)),
        copy_of(w.actors, w.actor_end * sizeof(Actor)),
        copy_of(ground_of(w), ground_bytes(w)),
    )
    counts = engine.rejections, engine.budget, engine.budget_due
    return rebuild_engine, (BUILD, opening, memory, journals, counts)


def rebuild_engine(build, opening, memory, journals, counts):
    if build != BUILD:
        raise ValueError("this game was pickled by another version of the arena")
    cdef Engine engine = Engine(*opening, bases=False)
    cdef World* w = engine.ready()
    cdef World fields
    cdef Journal* journal
    cdef bytes record
    restore(&fields, sizeof(World), memory[0])
    copy_fields(w, &fields)
    w.owns_block = True
    restore(w.amounts, used_bytes(w), memory[1])
    restore(w.actors, w.actor_end * sizeof(Actor), memory[2])
    restore(ground_of(w), ground_bytes(w), memory[3])
    forget_regions(w.regions)
    for slot, (cursors, record) in enumerate(journals[:MAX_PLAYERS]):
        journal = &engine.journals[slot]
        restore(journal, sizeof(Journal), cursors)
        journal.data, journal.size, journal.capacity, journal.is_shared = NULL, 0, 0, False
        append(journal, record, len(record))
    engine.rejections = counts[0]
    engine.budget = counts[1]
    engine.budget_due = counts[2]
    return engine


def read_only(table):
    return MappingProxyType(table)


# Bots keep parts of `view.rules`, which Python cannot pickle by itself.
copyreg.pickle(MappingProxyType, lambda table: (read_only, (dict(table),)))
