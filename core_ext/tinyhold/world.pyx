"""A World's memory: laying it out, copying, hashing and freeing it."""
from libc.stdint cimport uint16_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from core_ext.grid.bitgrid cimport bind_grid, grid_words
from core_ext.grid.regions cimport Regions, copy_regions, forget_regions, free_regions, new_regions
from core_ext.grid.search cimport Search, free_search, new_search
from core_ext.rng cimport scramble
from core_ext.tinyhold.rules cimport GOLD, WOOD
from core_ext.tinyhold.state cimport (
    LIVING,
    PAGE_SHIFT,
    Actor,
    Members,
    Page,
    members_of,
    next_member,
)


cdef enum:
    CACHE_LINE = 64  # bytes; the actors begin at a multiple of it, in every process

cdef struct Caches:
    Search* search
    Regions* regions
    int32_t width, height

# The caches of the last World that was freed, kept for the next one. Allocating them anew would
# take longer than the rest of a clone.
cdef Caches spare


cdef size_t amount_words(const World* w) noexcept nogil:
    return (w.terrain.deposit_count + 3) // 4


cdef size_t map_bytes(const World* w) noexcept nogil:
    return (amount_words(w) + 2 * grid_words(w.terrain.width, w.terrain.height)) * sizeof(uint64_t)


cdef size_t page_bytes(const World* w) noexcept nogil:
    return ((w.capacity >> PAGE_SHIFT) + 1) * sizeof(Page)


cdef size_t block_bytes(const World* w) noexcept nogil:
    return map_bytes(w) + page_bytes(w) + CACHE_LINE + w.capacity * sizeof(Actor)


cdef size_t used_bytes(const World* w) noexcept nogil:
    """Of the block, up to the end of the last page in use."""
    return map_bytes(w) + w.page_count * sizeof(Page)


cdef void lay_out(World* w, uint64_t* words) noexcept:
    """The block holds the amounts, the two grids, the pages and the actors, in that order."""
    cdef int32_t width = w.terrain.width, height = w.terrain.height
    w.amounts = <uint16_t*>words
    words += amount_words(w)
    bind_grid(&w.passable, width, height, words)
    words += grid_words(width, height)
    bind_grid(&w.trees, width, height, words)
    w.pages = <Page*>(words + grid_words(width, height))
    w.actors = <Actor*>((<size_t>w.pages + page_bytes(w) + CACHE_LINE - 1) & -CACHE_LINE)


cdef int allocate_block(World* w) except -1:
    """The block is left uninitialised."""
    cdef uint64_t* words = <uint64_t*>malloc(block_bytes(w))
    w.amounts, w.owns_block = NULL, True
    if not words:
        raise MemoryError
    lay_out(w, words)
    return 0


cdef void copy_block(World* copy, const World* original) noexcept:
    memcpy(copy.amounts, original.amounts, used_bytes(copy))
    memcpy(copy.actors, original.actors, copy.actor_end * sizeof(Actor))


cdef void move_block(World* w, uint64_t* words, bint with_content) noexcept:
    """Move the block from the World's own memory into memory that the caller keeps alive."""
    cdef World before = w[0]
    lay_out(w, words)
    if with_content:
        copy_block(w, &before)
    free(before.amounts)
    w.owns_block = False


cdef void copy_fields(World* w, const World* original) noexcept:
    """Copy all but the pointers, from a World in another process that shares the block."""
    cdef World own = w[0]
    w[0] = original[0]
    w.rules, w.terrain, w.search, w.regions = own.rules, own.terrain, own.search, own.regions
    w.amounts, w.passable, w.trees = own.amounts, own.passable, own.trees
    w.pages, w.actors, w.notes = own.pages, own.actors, own.notes


cdef int allocate_world(World* w) except -1:
    """Give memory to a zeroed World that has its rules, terrain and number of players."""
    w.capacity = w.player_count * (w.rules.max_pop_cap + w.rules.max_buildings)
    w.first_actor_id = w.terrain.deposit_count
    allocate_block(w)
    memset(w.amounts, 0, map_bytes(w))
    return 0


cdef int copy_world(World* copy, const World* original) except -1:
    copy[0] = original[0]
    copy.search = NULL
    copy.regions = NULL
    copy.notes, copy.keeps_refusals = NULL, False
    allocate_block(copy)
    copy_block(copy, original)
    ensure_caches(copy)
    copy_regions(copy.regions, original.regions, copy.terrain.height)
    return 0


cdef int ensure_caches(World* w) except -1:
    if spare.width == w.terrain.width and spare.height == w.terrain.height:
        w.search, w.regions = spare.search, spare.regions
        spare.search, spare.regions, spare.width = NULL, NULL, 0
        forget_regions(w.regions)
        return 0
    w.search = new_search(w.terrain.width, w.terrain.height)
    w.regions = new_regions(w.terrain.width, w.terrain.height)
    if not w.search or not w.regions:
        drop_caches(w)
        raise MemoryError
    return 0


cdef void drop_caches(World* w) noexcept nogil:
    free_search(w.search)
    free_regions(w.regions)
    w.search = NULL
    w.regions = NULL


cdef void free_world(World* w) noexcept:
    if w.regions:
        w.search, spare.search = spare.search, w.search
        w.regions, spare.regions = spare.regions, w.regions
        spare.width, spare.height = w.passable.width, w.passable.height
    drop_caches(w)
    if w.owns_block:
        free(w.amounts)
    w.amounts = NULL


cdef void use_places_up_to(World* w, int32_t index) noexcept nogil:
    """Memory is cleared only when it comes into use, so that a clone need not copy the rest."""
    while w.actor_end <= index:
        memset(&w.actors[w.actor_end], 0, sizeof(Actor))
        w.actor_end += 1
    while w.page_count <= index >> PAGE_SHIFT:
        memset(&w.pages[w.page_count], 0, sizeof(Page))
        w.page_count += 1


cdef inline uint64_t mix(uint64_t hash_so_far, int32_t first, int32_t second) noexcept nogil:
    return scramble(hash_so_far + (<uint64_t>first << 32) + <uint64_t>second + 1)


cdef uint64_t hash_world(const World* w) noexcept nogil:
    """Hash the game's situation and not how it is stored, so that a speed-up keeps the hash."""
    cdef uint64_t hash_so_far = mix(w.random, w.tick, w.next_uid)
    cdef Members living = members_of(LIVING)
    cdef const Actor* a
    cdef int32_t i
    for i in range(w.player_count):
        hash_so_far = mix(hash_so_far, w.players[i].goods[GOLD], w.players[i].goods[WOOD])
    for i in range(w.terrain.deposit_count):
        hash_so_far = hash_so_far * 0x100000001B3ULL + w.amounts[i]
    while next_member(w, &living):
        a = living.actor
        hash_so_far = mix(mix(hash_so_far, a.index, a.uid), a.type, a.owner)
        hash_so_far = mix(mix(hash_so_far, a.x, a.y), a.hp, a.ready_at)
        hash_so_far = mix(mix(hash_so_far, a.order, a.phase), a.target, a.mana)
        hash_so_far = mix(mix(hash_so_far, a.load[GOLD], a.load[WOOD]), a.progress, a.done_at)
        hash_so_far = mix(hash_so_far, a.goal.x, a.goal.y)
        if a.walking:
            hash_so_far = mix(hash_so_far, a.destination.x, a.destination.y)
        for i in range(a.queue_length):
            hash_so_far = mix(hash_so_far, i, a.queue[i])
    return hash_so_far
