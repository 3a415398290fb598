"""Packs commands into variable-length integers, and unpacks them without trusting the bytes."""
from libc.stdint cimport int64_t, uint32_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy

from core_ext.tinyhold.commands cimport (
    BUILD,
    KIND_COUNT,
    MAX_GROUP,
    TRAIN,
    has_building,
    has_detail,
    has_place,
    has_target,
    has_units,
)
from core_ext.tinyhold.rules cimport ACTOR_TYPES
from core_ext.tinyhold.state cimport NEVER


cdef enum:
    MAX_NUMBER_BYTES = 5
    MAX_COMMAND_BYTES = (7 + MAX_GROUP) * MAX_NUMBER_BYTES


cdef int reserve(Journal* journal, size_t more) except -1:
    cdef size_t capacity = 2 * (journal.size + more)
    cdef void* data
    if journal.size + more > journal.capacity:
        if journal.is_shared:
            raise MemoryError(f"a bot's commands may take {journal.capacity >> 20} MB in a game")
        data = realloc(journal.data, capacity)
        if not data:
            raise MemoryError
        journal.data, journal.capacity = <uint8_t*>data, capacity
    return 0


cdef inline void put(Journal* journal, uint32_t number) noexcept nogil:
    while number > 0x7F:
        journal.data[journal.size] = number & 0x7F | 0x80
        journal.size += 1
        number >>= 7
    journal.data[journal.size] = number
    journal.size += 1


cdef inline uint32_t take(Journal* journal) noexcept nogil:
    """Read one number.

    Bytes past the end read as 0. The cursor still moves, so the caller can detect the overrun.
    """
    cdef uint32_t number = 0, byte
    cdef int32_t i
    for i in range(MAX_NUMBER_BYTES):
        byte = journal.data[journal.cursor] if journal.cursor < journal.size else 0
        journal.cursor += 1
        number |= (byte & 0x7F) << (7 * i)
        if byte <= 0x7F:
            break
    return number


cdef inline void put_id(Journal* journal, int32_t entity_id) noexcept nogil:
    # Zigzag encoding keeps negative offsets short; deposits have ids below `base_id`.
    cdef uint32_t offset = <uint32_t>entity_id - <uint32_t>journal.base_id
    put(journal, offset << 1 ^ -(offset >> 31))


cdef inline int32_t take_id(Journal* journal) noexcept nogil:
    cdef uint32_t zigzag = take(journal)
    return <int32_t>((zigzag >> 1 ^ -(zigzag & 1)) + <uint32_t>journal.base_id)


cdef void find_due(Journal* journal) noexcept nogil:
    cdef size_t cursor = journal.cursor
    journal.due = NEVER
    if cursor < journal.size:
        journal.due = min(journal.read_tick + <int64_t>take(journal), <int64_t>NEVER)
        journal.cursor = cursor


cdef int write_command(Journal* journal, int32_t tick, const Command* command) except -1:
    """Append a command that has been validated. It is applied when `World.tick` reaches `tick`."""
    cdef int32_t kind = command.kind, i
    reserve(journal, MAX_COMMAND_BYTES)
    put(journal, tick - journal.written_tick)
    journal.written_tick = tick
    put(journal, kind)
    if has_target(kind) or has_building(kind):
        put_id(journal, command.subject)
    if has_detail(kind):
        put(journal, command.detail)
    if has_place(kind):
        put(journal, command.x)
        put(journal, command.y)
    if has_units(kind):
        put(journal, command.unit_count)
        for i in range(command.unit_count):
            put_id(journal, command.units[i])
    find_due(journal)
    return 0


cdef bint read_command(Journal* journal, Command* command) noexcept nogil:
    """Read the next command. Returns False if the bytes are not a valid command."""
    cdef uint32_t kind, count, i
    take(journal)
    journal.read_tick = journal.due
    kind = take(journal)
    command.kind = kind
    command.subject = take_id(journal) if has_target(kind) or has_building(kind) else 0
    command.detail = take(journal) if has_detail(kind) else 0
    command.x = take(journal) if has_place(kind) else 0
    command.y = take(journal) if has_place(kind) else 0
    count = take(journal) if has_units(kind) else 0
    command.unit_count = min(count, <uint32_t>MAX_GROUP)
    for i in range(<uint32_t>command.unit_count):
        command.units[i] = take_id(journal)
    find_due(journal)
    if command.kind in (BUILD, TRAIN) and not 0 <= command.detail < ACTOR_TYPES:
        return False
    return kind < <uint32_t>KIND_COUNT and count <= MAX_GROUP and journal.cursor <= journal.size


cdef int append(Journal* journal, const uint8_t* data, size_t size) except -1:
    if size:
        reserve(journal, size)
        memcpy(journal.data + journal.size, data, size)
        journal.size += size
    find_due(journal)
    return 0


cdef int load_journal(Journal* journal, const uint8_t* data, size_t size) except -1:
    """Fill an empty journal with a stored one."""
    cdef Command command
    append(journal, data, size)
    cdef Journal reader = journal[0]
    while reader.cursor < reader.size:
        if reader.due == NEVER or not read_command(&reader, &command):
            journal.size, journal.due = 0, NEVER
            raise ValueError("the recorded commands are damaged")
    journal.written_tick = reader.read_tick
    return 0


cdef int move_journal(Journal* journal, uint8_t* data, size_t capacity) except -1:
    """Move the journal's bytes into shared memory, which the caller keeps alive."""
    if journal.size > capacity:
        raise MemoryError
    if journal.size:
        memcpy(data, journal.data, journal.size)
    free(journal.data)
    journal.data, journal.capacity, journal.is_shared = data, capacity, True
    return 0


cdef int copy_pending(Journal* copy, const Journal* original) except -1:
    """Copy only the commands that have not been applied, since a clone needs no others."""
    copy[0] = original[0]
    copy.data, copy.is_shared = NULL, False
    copy.size = copy.capacity = copy.cursor = 0
    if original.cursor < original.size:
        append(copy, original.data + original.cursor, original.size - original.cursor)
    return 0
