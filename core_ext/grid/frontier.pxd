# The tiles that a search has reached but not yet left, as a binary heap.
from libc.stdint cimport int8_t, int32_t, int64_t, uint16_t, uint32_t


cdef struct Node:
    int64_t cost  # of the best way here so far
    uint32_t generation  # the other fields count only if this is the current search's
    int32_t place  # in the heap
    uint16_t parent_x  # the way from the parent runs diagonally first, then straight
    uint16_t parent_y
    int8_t dx  # the last step of that way
    int8_t dy


cdef struct Entry:
    int64_t rank  # the lowest leaves first
    int32_t node
    uint16_t x
    uint16_t y


cdef struct Frontier:
    Node* nodes  # one for each tile, row by row
    Entry* heap
    int32_t size


cdef inline void lift(Frontier* frontier, int32_t place, Entry entry) noexcept nogil:
    """Put the entry at this place of the heap, or as far above it as its rank deserves."""
    cdef Entry* heap = frontier.heap
    cdef int32_t above
    while place > 0:
        above = (place - 1) >> 1
        if heap[above].rank <= entry.rank:
            break
        heap[place] = heap[above]
        frontier.nodes[heap[place].node].place = place
        place = above
    heap[place] = entry
    frontier.nodes[entry.node].place = place


cdef inline Entry take_first(Frontier* frontier) noexcept nogil:
    cdef Entry* heap = frontier.heap
    cdef Entry first = heap[0]
    cdef int32_t last = frontier.size - 1, place = 0, below = 1
    # Sinking the gap to the bottom takes no branch on the ranks; the last entry seldom rises far.
    while below < last:
        below += heap[below + 1].rank < heap[below].rank
        heap[place] = heap[below]
        frontier.nodes[heap[place].node].place = place
        place = below
        below = 2 * place + 1
    frontier.size = last
    if place < last:
        lift(frontier, place, heap[last])
    return first
