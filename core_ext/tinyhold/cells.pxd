# The search of contacts.pxi for large armies, at a cost per unit that does not grow with them.
#
# This is a spatial hash. Units are added to square cells one by one, and each restless one is
# paired with the nearby units that were added before it.
from libc.stdint cimport int16_t, int32_t, uint64_t
from libc.string cimport memset

from core_ext.tinyhold.contacts cimport Pair, PairHandler, overlaps
from core_ext.tinyhold.rules cimport UNIT_TYPES, Rules
from core_ext.tinyhold.state cimport NOBODY, UNITS, Actor, World, take_highest, take_lowest


cdef enum:
    SIDE_BITS = 6  # the table has 2**6 cells a side, and repeats across the map
    SCALE_BITS = 24
    MAX_CANDIDATES = 256
    CELLS_AROUND = 4

# A unit, and the place of the next unit of one cell to test it against.
cdef struct Candidate:
    Actor* unit
    Py_ssize_t other

cdef struct Cells:
    int32_t reach  # units farther apart than this do not touch
    uint64_t scale  # converts world units to cells; a fixed-point factor with SCALE_BITS
    int16_t first[1 << 2 * SIDE_BITS]  # each cell is a list linked by `next_in_cell`


cdef inline void clear_cells(const Rules* rules, Cells* cells) noexcept nogil:
    cdef int32_t code
    cells.reach = 1
    for code in range(UNIT_TYPES):
        cells.reach = max(cells.reach, rules.overlap_reach[code] + 1)
    # A cell is at least twice `reach` wide, so 2x2 cells cover everything that a unit can touch.
    cells.scale = (1 << SCALE_BITS) // (2 * cells.reach)
    memset(cells.first, NOBODY, sizeof(cells.first))


cdef inline int32_t band_of(const Cells* cells, int32_t position) noexcept nogil:
    return position * cells.scale >> SCALE_BITS


cdef inline int16_t* cell_at(Cells* cells, int32_t column, int32_t row) noexcept nogil:
    cdef int32_t mask = (1 << SIDE_BITS) - 1
    return &cells.first[(row & mask) << SIDE_BITS | column & mask]


cdef inline void add_to_cell(Cells* cells, Actor* a) noexcept nogil:
    """Cells are offset by `reach`, so that `add_candidates` needs no negative coordinates."""
    cdef int16_t* cell = cell_at(
        cells, band_of(cells, a.x + cells.reach), band_of(cells, a.y + cells.reach)
    )
    a.next_in_cell = cell[0]
    cell[0] = a.index


cdef inline Candidate* add_candidates(Cells* cells, Actor* a, Candidate* end) noexcept nogil:
    cdef int32_t left = band_of(cells, a.x), top = band_of(cells, a.y), corner, other
    for corner in range(CELLS_AROUND):
        other = cell_at(cells, left + (corner & 1), top + (corner >> 1))[0]
        end[0] = Candidate(a, other)
        end += other != NOBODY
    return end


cdef inline void test_candidates(
    World* w, Candidate* candidates, Candidate* end, PairHandler handle
) noexcept nogil:
    """Each round moves every candidate on to its cell's next unit."""
    cdef Pair[MAX_CANDIDATES] pairs
    cdef Pair* pair
    cdef Candidate* candidate
    cdef Candidate* kept
    cdef Actor* unit
    cdef Actor* other
    cdef Actor* actors = w.actors
    cdef const Rules* rules = w.rules
    while end != candidates:
        candidate, kept, pair = candidates, candidates, pairs
        while candidate != end:
            unit, other = candidate.unit, &actors[candidate.other]
            pair[0], kept[0] = Pair(unit, other), Candidate(unit, other.next_in_cell)
            pair += overlaps(rules, unit, other)
            kept += other.next_in_cell != NOBODY
            candidate += 1
        end = kept
        handle(w, pairs, pair)


cdef inline void search_cells(
    World* w, const uint64_t* restless, PairHandler handle
) noexcept nogil:
    cdef Cells cells
    cdef Candidate[MAX_CANDIDATES] candidates
    cdef Candidate* end = candidates
    cdef int32_t number
    cdef uint64_t waiting
    cdef Actor* a
    clear_cells(w.rules, &cells)
    for number in range(w.page_count):
        waiting = w.pages[number].sets[UNITS] & ~restless[number]
        while waiting:
            add_to_cell(&cells, take_lowest(w, number, &waiting))
    for number in reversed(range(w.page_count)):
        waiting = restless[number]
        while waiting:
            a = take_highest(w, number, &waiting)
            end = add_candidates(&cells, a, end)
            add_to_cell(&cells, a)
            if end - candidates > MAX_CANDIDATES - CELLS_AROUND:
                test_candidates(w, candidates, end, handle)
                end = candidates
    test_candidates(w, candidates, end, handle)
