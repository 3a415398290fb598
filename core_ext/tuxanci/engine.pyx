"""One game as Python sees it. An Engine owns the World, and checks every argument."""
cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport uint8_t
from libc.string cimport memcpy, memset

from core_ext.rng cimport scramble
from core_ext.tuxanci.rules cimport FIRE, STAY, SWITCH, is_direction
from core_ext.tuxanci.simulation cimport (
    act,
    add_pickup,
    item_fields,
    join,
    leave,
    near_others,
    run_tick,
    tux_fields,
)
from core_ext.tuxanci.state cimport (
    DECIDED,
    MAX_ITEMS,
    MAX_SHOTS,
    MAX_TUXES,
    NEVER,
    NOBODY,
    RUNNING,
    Item,
    Shot,
    Status,
)

MAX_PLAYERS = MAX_TUXES
OUTCOMES = (None, "decided", "draw", "tick-limit")


cdef uint64_t mix(uint64_t hash_so_far, const void* words, size_t size) noexcept:
    cdef size_t index
    for index in range(size // sizeof(int32_t)):
        hash_so_far = scramble(hash_so_far + <uint64_t>(<const int32_t*>words)[index])
    return hash_so_far


@cython.final
cdef class Engine:
    """With a `score_limit` it is a recorded duel. Without one, players `join` and `leave`."""

    def __cinit__(
        self,
        Field field not None,
        uint64_t seed=0,
        *,
        int32_t score_limit=0,
        int32_t max_ticks=NEVER - 1000,
        int32_t items=0,
        int32_t max_items=0,
        bint predicting=False,
    ):
        if score_limit < 0 or not 0 < max_ticks <= NEVER - 1000:
            raise ValueError("the limits of score and ticks are out of range")
        if not (0 <= items <= MAX_ITEMS and 0 <= max_items <= MAX_ITEMS):
            raise ValueError(f"an arena holds from 0 to {MAX_ITEMS} items")
        cdef World* w = <World*>PyMem_Malloc(sizeof(World))
        if not w:
            raise MemoryError
        memset(w, 0, sizeof(World) - MAX_SHOTS * sizeof(Shot))
        self.world, self.field, self.seed, self.journal = w, field, seed, bytearray()
        w.ground, w.random, w.predicting = &field.ground, scramble(seed), predicting
        w.score_limit, w.max_ticks, w.max_items = score_limit, max_ticks, max_items
        for _ in range(items):
            add_pickup(w)
        self.is_duel, self.free_slot = score_limit > 0, NOBODY
        if self.is_duel:
            join(w, 0)
            join(w, 1)

    def __dealloc__(self):
        PyMem_Free(self.world)

    def clone(self):
        cdef Engine copy = Engine(self.field, self.seed)
        cdef size_t unused = (MAX_SHOTS - self.world.shot_count) * sizeof(Shot)
        memcpy(copy.world, self.world, sizeof(World) - unused)
        copy.world.news, copy.is_duel, copy.journal = NULL, self.is_duel, self.journal[:]
        return copy

    cdef Tux* tux_at(self, int32_t slot) except NULL:
        if not (0 <= slot < MAX_TUXES and self.world.tuxes[slot].now.id):
            raise ValueError(f"there is no tux in slot {slot}")
        return &self.world.tuxes[slot]

    cdef int run_one(self) except -1:
        cdef World* w = self.world
        cdef uint8_t orders
        if self.is_duel:
            if w.tick < len(self.journal):
                orders = self.journal[w.tick]
                if self.free_slot != 0:
                    unpack_orders(&w.tuxes[0], orders % ORDERS)
                if self.free_slot != 1:
                    unpack_orders(&w.tuxes[1], orders // ORDERS)
            else:
                self.journal.append(0)
            self.journal[w.tick] = packed_orders(&w.tuxes[0]) + ORDERS * packed_orders(&w.tuxes[1])
        run_tick(w)
        return 0

    cpdef int advance(self, long long tick) except -1:
        """Simulate up to that tick, or the end of the game."""
        while self.world.tick < tick and self.world.outcome == RUNNING:
            self.run_one()
        return 0

    def keep_refusals(self):
        """From now on, each view's `logs` lists the orders that it refuses."""
        self.world.keeps_refusals = True

    def record(self):
        return bytes(self.journal)

    def load_record(self, bytes record not None, int32_t free_slot=NOBODY):
        """From now on the duel replays these orders, except for those of `free_slot`."""
        if max(record, default=0) >= ORDERS * ORDERS:
            raise ValueError("the recorded commands are damaged")
        self.journal, self.free_slot = bytearray(record), free_slot

    def join(self):
        """Add a tux; returns its slot."""
        cdef int32_t slot
        for slot in range(MAX_TUXES):
            if not self.world.tuxes[slot].now.id:
                join(self.world, slot)
                return slot
        raise ValueError(f"a game has at most {MAX_TUXES} players")

    def leave(self, int32_t slot):
        self.tux_at(slot)
        leave(self.world, slot)

    def act(self, int32_t slot, int32_t action):
        """Apply an action at once, as the original server does. It is not recorded."""
        act(self.world, self.tux_at(slot), action)

    def order(self, int32_t slot, int32_t action):
        """Set an action for the next tick. Returns False if the tux already has one of its sort."""
        cdef Tux* tux = self.tux_at(slot)
        if is_direction(action) and tux.move == STAY:
            tux.move = action
        elif (action == FIRE or action == SWITCH) and tux.trigger == NOBODY:
            tux.trigger = action
        else:
            return False
        return True

    def orders(self, int32_t slot):
        """The actions that the next tick will apply."""
        cdef const Tux* tux = self.tux_at(slot)
        return [tux.move] * (tux.move != STAY) + [tux.trigger] * (tux.trigger != NOBODY)

    def take_news(self):
        """The messages since the last call (see news.pxi). None are kept before the first call."""
        news, self.news = self.news or [], []
        self.world.news = <void*>self.news
        return news

    def tux_fields(self, int32_t slot):
        return tux_fields(self.tux_at(slot))

    def near_others(self, int32_t slot):
        return near_others(self.world, self.tux_at(slot))

    def item_fields(self):
        cdef const World* w = self.world
        fields = [item_fields(w, &w.pickups.items[index]) for index in range(w.pickups.count)]
        return fields + [item_fields(w, &w.hazards.items[i]) for i in range(w.hazards.count)]

    def totals(self, int32_t slot):
        cdef const Tux* tux = self.tux_at(slot)
        return {
            "points": tux.now.score,
            "kills": tux.kills,
            "deaths": tux.deaths,
            "suicides": tux.suicides,
            "fired": tux.fired,
            "pickups": tux.pickups,
            "rejected_commands": tux.rejected,
        }

    @property
    def slots(self):
        return [slot for slot in range(self.world.tux_end) if self.world.tuxes[slot].now.id]

    @property
    def tick(self):
        return self.world.tick

    @property
    def unit_ticks(self):
        return self.world.unit_ticks

    @property
    def outcome(self):
        return OUTCOMES[<int>self.world.outcome]

    @property
    def winner(self):
        if self.world.outcome == DECIDED:
            return int(self.world.tuxes[1].now.score > self.world.tuxes[0].now.score)
        return None

    @property
    def state_hash(self):
        cdef const World* w = self.world
        cdef uint64_t hash_so_far = w.random + w.tick
        cdef int32_t index
        for index in range(w.tux_end):
            hash_so_far = mix(
                hash_so_far + w.tuxes[index].ready_at, &w.tuxes[index].now, sizeof(Status)
            )
        for index in range(w.shot_count):
            hash_so_far = mix(
                hash_so_far + w.shots[index].id, &w.shots[index].box, sizeof(w.shots[0].box)
            )
        hash_so_far = mix(hash_so_far, w.pickups.items, w.pickups.count * sizeof(Item))
        hash_so_far = mix(hash_so_far, w.hazards.items, w.hazards.count * sizeof(Item))
        return f"{hash_so_far:016x}"
