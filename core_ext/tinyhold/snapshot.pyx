"""The Snapshot of section 6.2 as JSON, whole or as the changes since the last one."""
from libc.stdint cimport int32_t, uint16_t
from libc.string cimport memcmp, memcpy, memset

from core_ext.tinyhold.engine cimport Engine
from core_ext.tinyhold.entity_json cimport (
    MAX_ACTOR_BYTES,
    MAX_DEPOSIT_BYTES,
    put_actor,
    put_deposit,
    put_lasting,
)
from core_ext.tinyhold.rules cimport GOLD, TICKS_PER_TURN, WOOD
from core_ext.tinyhold.shown cimport cooldown_left, train_progress
from core_ext.tinyhold.state cimport (
    LIVING,
    Actor,
    Members,
    Player,
    World,
    is_unit,
    members_of,
    next_member,
    pop_cap,
    team_of,
)
from core_ext.tinyhold.text cimport put, put_flag, put_number


cdef enum:
    CHUNK = 64  # how many deposits share one cached piece of text
    MAX_HEAD_BYTES = 1024
    STEP = 5  # numbers
    MAX_STEP_BYTES = 12 * STEP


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
        cdef int32_t chunk, first, count
        for chunk in range(len(self.chunks)):
            first = chunk * CHUNK
            count = min(w.terrain.deposit_count - first, CHUNK)
            if memcmp(written + first, w.amounts + first, count * sizeof(uint16_t)):
                memcpy(written + first, w.amounts + first, count * sizeof(uint16_t))
                self.chunks[chunk] = deposits_text(w, first, first + count)
        parts = [head_text(w), *filter(None, self.chunks), *filter(None, [actors_text(w)])]
        parts[len(parts) - 1] = parts[len(parts) - 1].removesuffix(b",")
        return [*parts, b"]}"]


cdef struct Written:  # what a bot knows of an actor; all zeros if its place is free
    int32_t[STEP] step
    int32_t size
    char[MAX_ACTOR_BYTES] lasting


cdef void describe(Written* out, const World* w, int32_t place) noexcept nogil:
    cdef const Actor* a = &w.actors[place]
    memset(out.step, 0, sizeof(out.step))
    out.size = 0
    if a.uid:
        out.size = put_lasting(out.lasting, w, a) - &out.lasting[0]
        out.step[0], out.step[1] = w.first_actor_id + place, a.hp
        if is_unit(a):
            out.step[2], out.step[3], out.step[4] = a.x, a.y, cooldown_left(w, a)
        else:
            out.step[2], out.step[3] = a.progress, train_progress(w, a)


cdef class DeltaWriter:
    """Writes what has changed since it was made, or since it last wrote.

    With `steps`, an actor is written as five numbers if nothing else in it has changed.
    """
    cdef Engine engine
    cdef bint has_steps
    cdef bytearray actors  # a `Written` for each place
    cdef bytearray amounts

    def __cinit__(self, Engine engine not None, bint steps=False):
        cdef const World* w = engine.ready()
        self.engine, self.has_steps, self.actors = engine, steps, bytearray()
        self.amounts = bytearray((<char*>w.amounts)[:w.first_actor_id * sizeof(uint16_t)])
        self.compare_actors(w, [], [])

    cdef int compare_deposits(self, const World* w, list changed, list removed) except -1:
        cdef uint16_t* written = <uint16_t*><char*>self.amounts
        cdef char[MAX_DEPOSIT_BYTES] text
        cdef int32_t chunk, first, end, deposit
        for chunk in range((w.first_actor_id + CHUNK - 1) // CHUNK):
            first, end = chunk * CHUNK, min((chunk + 1) * CHUNK, w.first_actor_id)
            if not memcmp(written + first, w.amounts + first, (end - first) * sizeof(uint16_t)):
                continue
            for deposit in range(first, end):
                if written[deposit] != w.amounts[deposit]:
                    written[deposit] = w.amounts[deposit]
                    if written[deposit]:
                        changed.append(text[:put_deposit(text, w, deposit) - text])
                    else:
                        removed.append(b"%d" % deposit)
        return 0

    cdef bytes compare_actors(self, const World* w, list changed, list removed):
        """Returns the steps, each number after a comma."""
        cdef Py_ssize_t missing = w.actor_end * <Py_ssize_t>sizeof(Written) - len(self.actors)
        if missing > 0:
            self.actors.extend(bytes(missing))
        cdef bytearray buffer = bytearray(w.actor_end * MAX_STEP_BYTES + 1)
        cdef char* steps = buffer
        cdef char* out = steps
        cdef Written now
        cdef Written* before
        cdef char[MAX_ACTOR_BYTES] text
        cdef int32_t place, index
        cdef bint lasts
        for place in range(w.actor_end):
            before = <Written*><char*>self.actors + place
            describe(&now, w, place)
            lasts = now.size == before.size and not memcmp(now.lasting, before.lasting, now.size)
            if lasts and not memcmp(now.step, before.step, sizeof(now.step)):
                continue
            if not now.size:
                removed.append(b"%d" % (w.first_actor_id + place))
            elif lasts and self.has_steps:
                for index in range(STEP):
                    out = put_number(out, ",", now.step[index])
            else:
                changed.append(text[:put_actor(text, w, &w.actors[place]) - text])
            memcpy(before, &now, sizeof(Written) - MAX_ACTOR_BYTES + now.size)
        return steps[:out - steps]

    def encode(self):
        cdef const World* w = self.engine.ready()
        changed, removed = [], []
        self.compare_deposits(w, changed, removed)
        steps = self.compare_actors(w, changed, removed)
        parts = [head_text(w), b",".join(changed), b'],"removed":[', b",".join(removed)]
        if self.has_steps:
            parts += [b'],"steps":[', steps[1:]]
        return b"".join([*parts, b"]}"])
