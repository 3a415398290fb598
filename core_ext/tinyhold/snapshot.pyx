"""The Snapshot of section 6.2 as JSON, whole or as the changes since the last one."""
from cpython.mem cimport PyMem_Free
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memcmp, memcpy

from core_ext.buffer cimport Buffer, room_in
from core_ext.grid.bitgrid cimport load_word
from core_ext.tinyhold.engine cimport Engine
from core_ext.tinyhold.entity_json cimport (
    MAX_ACTOR_BYTES,
    MAX_DEPOSIT_BYTES,
    STEP,
    Lasting,
    Shown,
    put_actor,
    put_deposit,
    show_actor,
)
from core_ext.tinyhold.rules cimport GOLD, TICKS_PER_TURN, WOOD
from core_ext.tinyhold.state cimport (
    LIVING,
    Members,
    Player,
    World,
    members_of,
    next_member,
    pop_cap,
    team_of,
)
from core_ext.tinyhold.text cimport put, put_flag, put_number


cdef enum:
    CHUNK = 64  # how many deposits share one cached piece of text
    MAX_HEAD_BYTES = 1024
    MAX_NUMBER_BYTES = 12  # with its comma
    BLOCK = 256  # how many deposits a delta compares at once


cdef char* put_head(char* out, const World* w) noexcept nogil:
    cdef const Player* player
    cdef int32_t slot
    out = put_number(out, '{"tick":', w.tick)
    out = put(put_number(out, ',"turn":', w.tick // TICKS_PER_TURN), ',"players":[')
    for slot in range(w.player_count):
        player = &w.players[slot]
        out = put_number(put(out, ",") if slot else out, '{"slot":', slot)
        out = put_number(out, ',"team":', team_of(slot))
        out = put_number(out, ',"gold":', player.goods[GOLD])
        out = put_number(out, ',"wood":', player.goods[WOOD])
        out = put_number(put_number(out, ',"pop":', player.pop), ',"popCap":', pop_cap(w, player))
        out = put(put_flag(out, ',"alive":', player.buildings > 0), "}")
    return put(out, '],"entities":[')


cdef bytes deposits_text(const World* w, int32_t first, int32_t end):
    cdef char[CHUNK * MAX_DEPOSIT_BYTES] text
    cdef char* out = text
    cdef int32_t deposit
    for deposit in range(first, end):
        if w.amounts[deposit]:
            out = put(put_deposit(out, w, deposit), ",")
    return text[:out - text]


cdef bytes actors_text(const World* w):
    cdef bytearray buffer = bytearray(w.actor_count * MAX_ACTOR_BYTES + 1)
    cdef char* text = buffer
    cdef char* out = text
    cdef Members living = members_of(LIVING)
    while next_member(w, &living):
        out = put(put_actor(out, w, living.actor), ",")
    return text[:out - text]


cdef class SnapshotWriter:
    """Caches the deposits' JSON in chunks, and rewrites only the chunks whose amounts changed."""
    cdef Engine engine
    cdef list chunks
    cdef bytearray written_amounts

    def __cinit__(self, Engine engine not None):
        cdef int32_t deposits = engine.ready().terrain.deposit_count
        self.engine = engine
        self.chunks = [b""] * ((deposits + CHUNK - 1) // CHUNK)
        self.written_amounts = bytearray(deposits * sizeof(uint16_t))

    def encode(self):
        return b"".join(self.pieces())

    def pieces(self):
        """The text, not yet joined, so that it can go to a socket without being copied."""
        cdef const World* w = self.engine.ready()
        cdef uint16_t* written = <uint16_t*><char*>self.written_amounts
        cdef char[MAX_HEAD_BYTES] text
        cdef int32_t chunk, first, count
        for chunk in range(len(self.chunks)):
            first = chunk * CHUNK
            count = min(w.terrain.deposit_count - first, CHUNK)
            if memcmp(written + first, w.amounts + first, count * sizeof(uint16_t)):
                memcpy(written + first, w.amounts + first, count * sizeof(uint16_t))
                self.chunks[chunk] = deposits_text(w, first, first + count)
        head = text[:put_head(text, w) - text]
        parts = [head, *filter(None, self.chunks), *filter(None, [actors_text(w)])]
        parts[len(parts) - 1] = parts[len(parts) - 1].removesuffix(b",")
        return [*parts, b"]}"]


cdef inline bint differ(const void* one, const void* other, size_t size) noexcept nogil:
    """For eight bytes or a few more, where a call of memcmp would cost more than the comparing."""
    cdef const uint8_t* a = <const uint8_t*>one
    cdef const uint8_t* b = <const uint8_t*>other
    cdef uint64_t bits = load_word(a + size - 8) ^ load_word(b + size - 8)
    cdef size_t i
    for i in range((size - 1) // 8):
        bits |= load_word(a + 8 * i) ^ load_word(b + 8 * i)
    return bits != 0


cdef inline int add_number(Buffer* items, int32_t number) except -1:
    return end_item(items, put_number(room_in(items, MAX_NUMBER_BYTES), "", number))


cdef inline int end_item(Buffer* items, char* end) noexcept:
    items.end = put(end, ",") - items.data
    return 0


cdef char* put_items(char* out, const char* label, Buffer* items) noexcept:
    """Write them without the last comma, and empty the buffer."""
    out = put(out, label)
    if items.end:
        memcpy(out, items.data, items.end - 1)
        out += items.end - 1
    items.end = 0
    return put(out, "]")


cdef class DeltaWriter:
    """Writes what has changed since it was made, or since it last wrote.

    With `steps`, an actor is written as five numbers if nothing else in it has changed.
    """
    cdef Engine engine
    cdef bint has_steps
    cdef bytearray actors  # the last `Shown` of each place
    cdef bytearray amounts
    cdef Buffer changed, removed, steps  # the items of each list, each followed by a comma
    cdef Buffer text

    def __cinit__(self, Engine engine not None, bint steps=False):
        cdef const World* w = engine.ready()
        self.engine, self.has_steps, self.actors = engine, steps, bytearray()
        self.amounts = bytearray((<char*>w.amounts)[:w.first_actor_id * sizeof(uint16_t)])
        self.encode()

    def __dealloc__(self):
        PyMem_Free(self.changed.data)
        PyMem_Free(self.removed.data)
        PyMem_Free(self.steps.data)
        PyMem_Free(self.text.data)

    cdef int compare_deposits(self, const World* w) except -1:
        cdef uint16_t* written = <uint16_t*><char*>self.amounts
        cdef int32_t block, first, end, deposit
        cdef char* out
        for block in range((w.first_actor_id + BLOCK - 1) // BLOCK):
            first, end = block * BLOCK, min((block + 1) * BLOCK, w.first_actor_id)
            if not memcmp(written + first, w.amounts + first, (end - first) * sizeof(uint16_t)):
                continue
            for deposit in range(first, end):
                if written[deposit] == w.amounts[deposit]:
                    continue
                written[deposit] = w.amounts[deposit]
                if written[deposit]:
                    out = room_in(&self.changed, MAX_DEPOSIT_BYTES)
                    end_item(&self.changed, put_deposit(out, w, deposit))
                else:
                    add_number(&self.removed, deposit)
        return 0

    cdef int compare_actors(self, const World* w) except -1:
        cdef Py_ssize_t missing = w.actor_end * <Py_ssize_t>sizeof(Shown) - len(self.actors)
        if missing > 0:
            self.actors.extend(bytes(missing))
        cdef Shown* before = <Shown*><char*>self.actors
        cdef Shown now
        cdef int32_t place, i
        cdef bint lasts
        cdef char* out
        for place in range(w.actor_end):
            show_actor(&now, w, &w.actors[place])
            lasts = not differ(&now.lasting, &before[place].lasting, sizeof(Lasting))
            if lasts and not differ(now.step, before[place].step, sizeof(now.step)):
                continue
            if not now.lasting.uid:
                add_number(&self.removed, w.first_actor_id + place)
            elif lasts and self.has_steps:
                out = put_number(room_in(&self.steps, STEP * MAX_NUMBER_BYTES), "", now.step[0])
                for i in range(1, STEP):
                    out = put_number(out, ",", now.step[i])
                end_item(&self.steps, out)
            else:
                out = room_in(&self.changed, MAX_ACTOR_BYTES)
                end_item(&self.changed, put_actor(out, w, &w.actors[place]))
            memcpy(&before[place], &now, sizeof(Shown))
        return 0

    def encode(self):
        cdef const World* w = self.engine.ready()
        self.compare_deposits(w)
        self.compare_actors(w)
        cdef Py_ssize_t size = self.changed.end + self.removed.end + self.steps.end
        cdef char* text = room_in(&self.text, MAX_HEAD_BYTES + size)
        cdef char* out = put_items(put_head(text, w), "", &self.changed)
        out = put_items(out, ',"removed":[', &self.removed)
        if self.has_steps:
            out = put_items(out, ',"steps":[', &self.steps)
        return text[:put(out, "}") - text]
