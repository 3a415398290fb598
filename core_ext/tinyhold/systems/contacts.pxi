"""Finds the pairs of units that overlap.

Two units that have both stood still since the last search cannot have come to overlap, so only the
others, which are *restless*, look for neighbours.

In a crowd, the processor cannot predict whether a unit has neighbours or touches one, so the code
avoids such branches. It always writes an entry, and then adds 0 or 1 to the end of the list.
"""
from libc.stdint cimport int32_t, uint32_t, uint64_t

from core_ext.numeric cimport lowest_bit
from core_ext.tinyhold.cells cimport search_cells
from core_ext.tinyhold.contacts cimport Pair, PairHandler, overlaps
from core_ext.tinyhold.rules cimport Rules
from core_ext.tinyhold.space cimport Area, area_around, inside
from core_ext.tinyhold.state cimport (
    JOSTLED,
    MAX_PAGES,
    PAGE_SIZE,
    UNITS,
    WALKING,
    Actor,
    Page,
    World,
)


cdef enum:
    # Asking each page is quickest up to here. Beyond it, sorting the units into cells is.
    FEW_PAGES = 4
    MAX_ENTRIES = FEW_PAGES * FEW_PAGES * PAGE_SIZE  # one for each unit and page

# The units of one page that stand near a unit, and that it has yet to be tested against.
cdef struct Neighbours:
    Actor* unit
    Actor* page_start
    uint64_t bits


cdef void test_entries(
    World* w, Neighbours* entries, Neighbours* end, PairHandler handle
) noexcept nogil:
    """Each round takes one unit out of every entry, and keeps the entries that have more."""
    cdef Pair[2 * MAX_ENTRIES] pairs
    cdef Pair* pair = pairs
    cdef Neighbours* entry
    cdef Neighbours* kept
    cdef Neighbours rest
    cdef Actor* other
    cdef const Rules* rules = w.rules
    while end != entries:
        entry = kept = entries
        while entry != end:
            other = entry.page_start + <uint32_t>lowest_bit(entry.bits)
            rest = Neighbours(entry.unit, entry.page_start, entry.bits & (entry.bits - 1))
            pair[0], kept[0] = Pair(rest.unit, other), rest
            pair += overlaps(rules, rest.unit, other)
            kept += rest.bits != 0
            entry += 1
        end = kept
        if end == entries or pair - pairs > MAX_ENTRIES:
            handle(w, pairs, pair)
            pair = pairs


cdef void search_pages(World* w, const uint64_t* restless, PairHandler handle) noexcept nogil:
    cdef Py_ssize_t number, other, page_count = w.page_count
    cdef uint64_t[FEW_PAGES] untested  # a unit that has had its turn has met all its neighbours
    cdef Neighbours[MAX_ENTRIES] entries
    cdef Neighbours* end = entries
    cdef Actor* a
    cdef Actor* actors = w.actors
    cdef const Page* pages = w.pages
    cdef uint64_t waiting, near
    cdef Area area
    for number in range(page_count):
        untested[number] = pages[number].sets[UNITS]
    for number in range(page_count):
        waiting = restless[number]
        while waiting:
            a = &actors[number * PAGE_SIZE + lowest_bit(waiting)]
            untested[number] ^= waiting & -waiting
            waiting &= waiting - 1
            area = area_around(w, a.x, a.y, w.rules.overlap_reach[a.type])
            for other in range(page_count):
                near = untested[other] & inside(&pages[other], area)
                end[0] = Neighbours(a, &actors[other * PAGE_SIZE], near)
                end += near != 0
    test_entries(w, entries, end, handle)


cdef void find_contacts(World* w, PairHandler handle) noexcept nogil:
    """It empties JOSTLED before it hands over the first pair."""
    cdef uint64_t[MAX_PAGES] restless
    cdef uint64_t* sets
    cdef int32_t number
    for number in range(w.page_count):
        sets = w.pages[number].sets
        restless[number] = (sets[WALKING] | sets[JOSTLED]) & sets[UNITS]
        sets[JOSTLED] = 0
    if w.page_count <= FEW_PAGES:
        search_pages(w, restless, handle)
    else:
        search_cells(w, restless, handle)
