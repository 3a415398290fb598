from libc.stdint cimport int32_t, uint8_t, uint64_t

from core_ext.grid.bitgrid cimport Tile


cdef enum:  # what a tile is set aside for; where two claims meet, the later of these holds
    WILD
    CLEARING
    GROVE  # a base's first wood
    YARD  # around a mine or a castle
    LANE

cdef enum:
    MIN_SIZE = 32
    MAX_SIZE = 256
    MAX_SITES = 100  # the lattice of the largest map


cdef class Plan:
    cdef int32_t size
    cdef uint64_t random
    cdef bytearray claim_bytes
    cdef uint8_t* claims  # row by row; the half turn takes tile i to the i-th from the end
    cdef int32_t cleared  # tiles that are claimed for anything but trees
    cdef list mines
    cdef list spawns

    # Sites, where lanes meet, lie on a shaken square lattice. They too pair off from both ends.
    cdef int32_t lattice
    cdef Tile[MAX_SITES] sites
    cdef bint[MAX_SITES] is_linked

    # A plan is drawn with slot 0 at the top left, and lands on the map mirrored or turned.
    cdef int32_t origin, step_x, step_y

    cdef int32_t roll(self, int32_t low, int32_t high) noexcept
    cdef int32_t index(self, int32_t x, int32_t y) noexcept
    cdef void claim(self, Tile centre, int32_t radius_squared, uint8_t purpose) noexcept
    cdef void lay_lane(self, Tile start, Tile end) noexcept
