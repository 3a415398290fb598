"""The Snapshot of section 6.2 as JSON, whole or as the changes since the last one."""
from libc.stdint cimport int32_t, uint16_t
from libc.string cimport memcmp, memcpy, strcmp, strncmp, strstr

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
    Actor,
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
    MAX_STEP_BYTES = 36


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


cdef struct Written:  # an actor's text; an empty one if its place is free
    int32_t size
    char text[MAX_ACTOR_BYTES + 1]


cdef bint differ_only_in_position(const char* one, const char* other) noexcept nogil:
    """Both are actors' texts, in which `pos` and `tile` come just before `hp`."""
    if strcmp(strstr(one, ',"hp":'), strstr(other, ',"hp":')):
        return False
    return not strncmp(one, other, strstr(one, ',"pos":') - one + 1)


cdef class DeltaWriter:
    """Writes what has changed since it was made, or since it last wrote.

    With `steps`, a unit that has only moved is written as three numbers.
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
        cdef const Actor* a
        cdef int32_t place
        for place in range(w.actor_end):
            a, before = &w.actors[place], <Written*><char*>self.actors + place
            now.size = put_actor(now.text, w, a) - &now.text[0] if a.uid else 0
            now.text[now.size] = 0
            if now.size == before.size and not memcmp(now.text, before.text, now.size):
                continue
            if not a.uid:
                removed.append(b"%d" % (w.first_actor_id + place))
            elif self.has_steps and before.size and differ_only_in_position(now.text, before.text):
                out = put_number(out, ",", w.first_actor_id + place)
                out = put_number(put_number(out, ",", a.x), ",", a.y)
            else:
                changed.append(now.text[:now.size])
            before.size = now.size
            memcpy(before.text, now.text, now.size + 1)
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
