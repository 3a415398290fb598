"""The Snapshot of section 6.2 as JSON."""
from libc.stdint cimport int32_t, uint16_t
from libc.string cimport memcmp, memcpy

from core_ext.tinyhold.engine cimport Engine
from core_ext.tinyhold.entity_json cimport (
    MAX_ACTOR_BYTES,
    MAX_DEPOSIT_BYTES,
    put_actor,
    put_deposit,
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
    CHUNK = 64  # deposits whose text is kept together
    MAX_HEAD_BYTES = 1024


cdef bytes head_text(const World* w):
    cdef char[MAX_HEAD_BYTES] text
    cdef char* out = put_number(text, '{"tick":', w.tick)
    cdef const Player* player
    cdef int32_t slot
    out = put(put_number(out, ',"turn":', w.tick // TICKS_PER_TURN), ',"players":[')
    for slot in range(w.player_count):
        player = &w.players[slot]
        out = put_number(put(out, ",") if slot else out, '{"slot":', slot)
        out = put_number(out, ',"team":', team_of(slot))
        out = put_number(out, ',"gold":', player.goods[GOLD])
        out = put_number(out, ',"wood":', player.goods[WOOD])
        out = put_number(put_number(out, ',"pop":', player.pop), ',"popCap":', pop_cap(w, player))
        out = put(put_flag(out, ',"alive":', player.buildings > 0), "}")
    out = put(out, '],"entities":[')
    return text[:out - text]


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
    """Keeps the text of the trees, and writes again only the chunks whose amounts changed."""
    cdef Engine engine
    cdef list chunks
    cdef bytearray written_amounts

    def __cinit__(self, Engine engine not None):
        cdef int32_t deposits = engine.ready().terrain.deposit_count
        self.engine = engine
        self.chunks = [b""] * ((deposits + CHUNK - 1) // CHUNK)
        self.written_amounts = bytearray(deposits * sizeof(uint16_t))

    def encode(self):
        cdef const World* w = self.engine.ready()
        cdef uint16_t* written = <uint16_t*><char*>self.written_amounts
        cdef int32_t chunk, first, count
        for chunk in range(len(self.chunks)):
            first = chunk * CHUNK
            count = min(w.terrain.deposit_count - first, CHUNK)
            if memcmp(written + first, w.amounts + first, count * sizeof(uint16_t)):
                memcpy(written + first, w.amounts + first, count * sizeof(uint16_t))
                self.chunks[chunk] = deposits_text(w, first, first + count)
        parts = [head_text(w), *filter(None, self.chunks), *filter(None, [actors_text(w)])]
        parts[len(parts) - 1] = parts[len(parts) - 1].removesuffix(b",")
        return b"".join([*parts, b"]}"])
