"""Connected regions. Paths never cut corners, so tiles connect only through their four sides."""

from libc.stdint cimport int32_t, uint64_t
from libc.stdlib cimport calloc, free, malloc
from libc.string cimport memcpy, memset

from core_ext.grid.bitgrid cimport ROW_BITS, BitGrid, is_open, row_bits
from core_ext.numeric cimport lowest_bit


cdef Regions* new_regions(int32_t width, int32_t height) noexcept nogil:
    cdef Regions* regions = <Regions*>calloc(1, sizeof(Regions))
    if regions == NULL:
        return NULL
    regions.stride = width + 2
    regions.labels = <int32_t*>malloc(sizeof(int32_t) * regions.stride * (height + 2))
    regions.runs = <Run*>malloc(sizeof(Run) * (width // 2 + 1) * height)
    if regions.labels == NULL or regions.runs == NULL:
        free_regions(regions)
        return NULL
    return regions


cdef void free_regions(Regions* regions) noexcept nogil:
    if regions != NULL:
        free(regions.labels)
        free(regions.runs)
        free(regions)


cdef void copy_regions(Regions* copy, const Regions* original, int32_t height) noexcept nogil:
    copy.last_label, copy.is_fresh = original.last_label, original.is_fresh
    if original.is_fresh:
        memcpy(copy.labels, original.labels, sizeof(int32_t) * original.stride * (height + 2))


cdef inline int32_t add_runs(
    Run* runs, int32_t count, const BitGrid* grid, int32_t y
) noexcept nogil:
    cdef int32_t x = 0, edge
    cdef uint64_t bits, edges, inside = 0
    while x <= grid.width:
        bits = row_bits(grid, x, y)
        edges = (bits ^ (bits << 1 | inside)) & ((1ULL << ROW_BITS) - 1)
        while edges:
            edge = x + lowest_bit(edges)
            edges &= edges - 1
            if inside:
                runs[count - 1].end = edge
            else:
                runs[count] = Run(edge, edge, y, count)
                count += 1
            inside ^= 1
        x += ROW_BITS
    return count


cdef inline int32_t earliest(Run* runs, int32_t run) noexcept nogil:
    while runs[run].joined != run:
        runs[run].joined = runs[runs[run].joined].joined
        run = runs[run].joined
    return run


cdef void label_regions(Regions* regions, const BitGrid* grid) noexcept nogil:
    cdef Run* runs = regions.runs
    cdef int32_t count = 0, row_start = 0, above, run, one, other, x, y, label
    cdef int32_t* row
    for y in range(grid.height):
        above, row_start = row_start, count
        count = add_runs(runs, count, grid, y)
        run = row_start
        while above < row_start and run < count:
            if runs[above].first < runs[run].end and runs[run].first < runs[above].end:
                one, other = earliest(runs, above), earliest(runs, run)
                runs[max(one, other)].joined = min(one, other)
            if runs[above].end < runs[run].end:
                above += 1
            else:
                run += 1

    memset(regions.labels, 0, sizeof(int32_t) * regions.stride * (grid.height + 2))
    for run in range(count):
        label = earliest(runs, run) + 1
        row = label_at(regions, 0, runs[run].y)
        for x in range(runs[run].first, runs[run].end):
            row[x] = label
    regions.last_label = count
    regions.is_fresh = True


cdef void label_area(
    Regions* regions, const BitGrid* grid, int32_t x, int32_t y, int32_t width, int32_t height,
    int32_t label,
) noexcept nogil:
    cdef int32_t column, row
    for row in range(y, y + height):
        for column in range(x, x + width):
            label_at(regions, column, row)[0] = label
            if is_open(grid, column, row) != (label != 0):  # only part of the area has changed
                forget_regions(regions)


cdef void area_opened(
    Regions* regions, const BitGrid* grid, int32_t x, int32_t y, int32_t width, int32_t height
) noexcept nogil:
    if not regions.is_fresh:
        return
    cdef int32_t label = 0, column, row, found
    for row in range(y - 1, y + height + 1):
        for column in range(x - 1, x + width + 1):
            found = label_at(regions, column, row)[0]
            if found and (x <= column < x + width or y <= row < y + height):
                if label and found != label:  # the area joins two regions, so label them anew
                    forget_regions(regions)
                    return
                label = found
    if not label:
        regions.last_label += 1
        label = regions.last_label
    label_area(regions, grid, x, y, width, height, label)


cdef void area_closed(
    Regions* regions, const BitGrid* grid, int32_t x, int32_t y, int32_t width, int32_t height
) noexcept nogil:
    if not regions.is_fresh:
        return
    # If the open tiles in the ring around the area form a single arc, then any path through the
    # area can go around it instead, so no region is split.
    cdef int32_t[4] steps = [1, regions.stride, -1, -regions.stride]
    cdef const int32_t* at = label_at(regions, x - 1, y - 1)
    cdef int32_t arcs = 0, side, _
    for side in range(4):
        for _ in range((height if side & 1 else width) + 1):
            arcs += at[0] == 0 and at[steps[side]] != 0
            at += steps[side]
    if arcs > 1:
        forget_regions(regions)
    else:
        label_area(regions, grid, x, y, width, height, 0)
