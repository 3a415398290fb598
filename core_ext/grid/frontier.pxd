# The tiles that a search has reached but not yet expanded, as a binary heap.
from libc.stdint cimport int16_t, int32_t, int64_t


cdef struct Node:
    int64_t cost  # the length of the best path to this tile so far
    int32_t place  # its index in the heap
    int32_t parent  # the previous node; the path from there runs diagonally first, then straight
    int16_t x
    int16_t y
    int16_t dx  # the direction of that path's last step
    int16_t dy


cdef struct Entry:
    int64_t rank  # the entry with the lowest rank is taken first
    int32_t node


cdef struct Frontier:
    Node* nodes  # in the order of their discovery, so that they take up few cache lines
    Entry* heap
    int32_t size


cdef inline void lift(Frontier* frontier, int32_t place, Entry entry) noexcept nogil:
    """Put the entry at this index of the heap, and sift it up to where its rank belongs."""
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


cdef inline int32_t take_first(Frontier* frontier) noexcept nogil:
    cdef Entry* heap = frontier.heap
    cdef int32_t first = heap[0].node
    cdef int32_t last = frontier.size - 1, place = 0, below = 1
    # Move the gap all the way down, then sift the last entry up from there. This needs no branch
    # on the ranks on the way down, and the last entry seldom rises far.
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
