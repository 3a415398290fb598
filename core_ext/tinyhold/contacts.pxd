# Finds the pairs of units that overlap, at a cost per unit that does not grow with the army.
#
# This is a spatial hash. Units are added to square cells one by one, and each is paired with the
# nearby units that were added before it.
#
# In a crowd, the processor cannot predict whether a cell is empty or a neighbour is near, so the
# code avoids such branches. It always writes an entry, and then adds 0 or 1 to the list's length.
from libc.stdint cimport int16_t, int32_t, uint64_t
from libc.string cimport memset

from core_ext.numeric cimport squared
from core_ext.tinyhold.state cimport NOBODY, Actor, World, stats_of


cdef enum:
    FEWEST_CELL_BITS = 4  # the table has at least 2**4 cells a side, and repeats across the map
    MOST_CELL_BITS = 7
    CELLS_PER_ACTOR = 16
    SCALE_BITS = 24
    MAX_CANDIDATES = 256
    CELLS_AROUND = 4
    TOLERANCE = 6  # an overlap this small is left alone, so that a crowd comes to rest

# Two places in World.actors, named by the order in which the units were added to the cells.
cdef struct Pair:
    int32_t later, earlier

cdef struct Contacts:
    int32_t reach  # units farther apart than this do not touch
    int32_t side_bits
    uint64_t scale  # converts world units to cells; a fixed-point factor with SCALE_BITS
    int32_t candidate_count, pair_count
    Pair candidates[MAX_CANDIDATES]  # a unit, and the next unit of one cell to test it against
    Pair pairs[MAX_CANDIDATES]
    int16_t first_in_cell[1 << 2 * MOST_CELL_BITS]  # each cell is a list linked by `next_in_cell`


cdef inline void clear_contacts(const World* w, Contacts* contacts) noexcept nogil:
    cdef int32_t bits = FEWEST_CELL_BITS
    while bits < MOST_CELL_BITS and 1 << 2 * bits < CELLS_PER_ACTOR * w.actor_count:
        bits += 1
    contacts.reach = max(2 * w.rules.max_radius - TOLERANCE, 1)
    # A cell is at least twice `reach` wide, so 2x2 cells cover everything that a unit can touch.
    contacts.scale = (1 << SCALE_BITS) // (2 * contacts.reach)
    contacts.side_bits, contacts.candidate_count = bits, 0
    memset(contacts.first_in_cell, NOBODY, sizeof(int16_t) << 2 * bits)


cdef inline int32_t band_of(const Contacts* contacts, int32_t position) noexcept nogil:
    return position * contacts.scale >> SCALE_BITS


cdef inline int16_t* cell_at(Contacts* contacts, int32_t column, int32_t row) noexcept nogil:
    cdef int32_t mask = (1 << contacts.side_bits) - 1
    return &contacts.first_in_cell[(row & mask) << contacts.side_bits | column & mask]


cdef inline void add_to_cell(Contacts* contacts, Actor* a) noexcept nogil:
    """Cells are offset by `reach`, so that `add_candidates` needs no negative coordinates."""
    cdef int16_t* cell = cell_at(
        contacts, band_of(contacts, a.x + contacts.reach), band_of(contacts, a.y + contacts.reach)
    )
    a.next_in_cell = cell[0]
    cell[0] = a.index


cdef inline bint has_room_for_candidates(const Contacts* contacts) noexcept nogil:
    return contacts.candidate_count <= MAX_CANDIDATES - CELLS_AROUND


cdef inline void add_candidates(Contacts* contacts, const Actor* a) noexcept nogil:
    cdef int32_t left = band_of(contacts, a.x), top = band_of(contacts, a.y)
    cdef int32_t count = contacts.candidate_count, place = a.index, corner, other
    for corner in range(CELLS_AROUND):
        other = cell_at(contacts, left + (corner & 1), top + (corner >> 1))[0]
        contacts.candidates[count] = Pair(place, other)
        count += other != NOBODY
    contacts.candidate_count = count


cdef inline bint overlaps(const World* w, const Actor* a, const Actor* b) noexcept nogil:
    cdef int32_t limit = max(stats_of(w, a).radius + stats_of(w, b).radius - TOLERANCE, 0)
    return squared(a.x - b.x, a.y - b.y) < limit * limit


cdef inline void check_candidates(const World* w, Contacts* contacts) noexcept nogil:
    """Copy the candidates that overlap to `pairs`, and move all on to their cell's next unit."""
    cdef int32_t candidates = 0, pairs = 0, i
    cdef Pair candidate
    for i in range(contacts.candidate_count):
        candidate = contacts.pairs[pairs] = contacts.candidates[i]
        pairs += overlaps(w, &w.actors[candidate.later], &w.actors[candidate.earlier])
        candidate.earlier = w.actors[candidate.earlier].next_in_cell
        contacts.candidates[candidates] = candidate
        candidates += candidate.earlier != NOBODY
    contacts.candidate_count, contacts.pair_count = candidates, pairs
