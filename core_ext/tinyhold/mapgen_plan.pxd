from libc.stdint cimport int32_t, uint8_t, uint64_t

from core_ext.grid.bitgrid cimport Tile


cdef enum:  # what a tile is reserved for; where two claims overlap, the later in this list wins
    WILD
    CLEARING
    GROVE  # the trees next to a base
    YARD  # around a mine or a castle
    LANE

cdef enum:
    MIN_SIZE = 32
    MAX_SIZE = 256
    MAX_SITES = 100  # enough for the lattice of the largest map


cdef class Plan:
    cdef int32_t size
    cdef uint64_t random
    cdef bytearray claim_bytes
    cdef uint8_t* claims  # row by row; the twin of tile i is the i-th tile from the end
    cdef int32_t cleared  # how many tiles are claimed for anything but trees
    cdef list mines
    cdef list spawns

    # Sites are the points where lanes meet. They lie on a square lattice, each moved a little at
    # random. As with tiles, the twin of site i is the i-th site from the end.
    cdef int32_t lattice
    cdef Tile[MAX_SITES] sites
    cdef bint[MAX_SITES] is_linked

    # A plan has slot 0 at the top left. These three mirror or rotate it onto the map; see `index`.
    cdef int32_t origin, step_x, step_y

    cdef int32_t roll(self, int32_t low, int32_t high) noexcept
    cdef int32_t index(self, int32_t x, int32_t y) noexcept
    cdef void claim(self, Tile centre, int32_t radius_squared, uint8_t purpose) noexcept
    cdef void lay_lane(self, Tile start, Tile end) noexcept
