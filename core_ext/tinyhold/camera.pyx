"""Records a game on a Reel for replays: who stands where, with what orders, and who hits whom."""
cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport int32_t, int64_t, uint16_t
from libc.stdlib cimport free
from libc.string cimport memcmp

from core_ext.numeric cimport length
from core_ext.reel cimport NONE, Reel, Row, grow_array, plain_row
from core_ext.rng cimport scramble
from core_ext.tinyhold.engine cimport Engine
from core_ext.tinyhold.rules cimport (
    GOLD,
    GOLDMINE,
    MANA_ONE,
    PAWN,
    TILE,
    TREE,
    TYPE_COUNT,
    UNIT_TYPES,
    WOOD,
    Stats,
)
from core_ext.tinyhold.shown cimport shown_target, shows_goal
from core_ext.tinyhold.simulation cimport carries, mana_now
from core_ext.tinyhold.space cimport Area, deposit_area, deposit_type, middle
from core_ext.tinyhold.state cimport (
    ATTACKING,
    BUILDING,
    FOLLOWING,
    MOVING,
    NOBODY,
    Actor,
    Player,
    World,
    id_of,
    is_unit,
    pop_cap,
    stats_of,
)

from core_ext.tinyhold.names import BUILDING_NAMES, ORDER_NAMES, TYPE_NAMES

LOOKS = (
    *TYPE_NAMES, "tall tree", "young tree", "stump", "miner", "gold", "wood",
    "arrow", "blow", "healing", "fallen", "ruin", *[f"{name} site" for name in BUILDING_NAMES],
)
ORDERS = (*ORDER_NAMES, "attack-move", "repair", "rally")
DETAILS = ("id", "load", "left", "built", "training", "queued", "mana")
GAUGES = ("Gold", "Wood", "Gathered", "Workers", "Army", "Buildings", "Population", "Housing")

cdef enum:  # indexes into LOOKS
    TREE_LOOKS = 3
    STUMP = TYPE_COUNT + TREE_LOOKS - 1
    MINER, GOLD_LOAD, WOOD_LOAD, ARROW, BLOW, HEALING, FALLEN, RUIN, FIRST_SITE

cdef enum:  # indexes into ORDERS
    ATTACK_MOVE = FOLLOWING + 1
    REPAIR, RALLY

cdef enum:  # indexes into DETAILS
    ID, LOAD, LEFT, BUILT, TRAINING, QUEUED, MANA

cdef enum:
    FLIGHT_TICKS = 8
    BLOW_TICKS = 10
    REMAINS_TICKS = 450
    LONGEST_ARM = 2 * TILE  # a weapon with a longer range is drawn as shooting arrows
    DEPOSIT_BLOCK = 256


@cython.final
cdef class Camera:
    """The deposits are the reel's first things, so a deposit's id is also its thing's number."""

    def __cinit__(self, Engine engine not None):
        cdef const World* w = engine.ready()
        self.engine, self.reel = engine, Reel(TILE // 32)
        self.seen = <Seen*>PyMem_Calloc(w.capacity, sizeof(Seen))
        self.amounts = <uint16_t*>PyMem_Calloc(w.first_actor_id, sizeof(uint16_t))
        if not self.seen or not self.amounts:
            raise MemoryError
        for _ in range(w.first_actor_id):
            self.reel.start_thing()
        self.capture()

    def __dealloc__(self):
        PyMem_Free(self.seen)
        PyMem_Free(self.amounts)
        free(self.gauges)

    def capture(self):
        self.film(self.engine.ready())

    @property
    def readings(self):
        """A row of int32 values for each frame: the tick, and then the GAUGES of each slot."""
        return (<char*>self.gauges)[:self.gauge_count * sizeof(int32_t)]

    cdef int film(self, const World* w) except -1 nogil:
        cdef int32_t place
        cdef const Actor* a
        cdef Seen* seen
        self.film_deposits(w)
        for place in range(w.actor_end):
            self.film_birth_and_death(w, &w.actors[place], &self.seen[place])
        for place in range(w.actor_end):
            a = &w.actors[place]
            seen = &self.seen[place]
            if a.uid:
                self.film_actor(w, a, seen)
                if a.ready_at != seen.ready_at:
                    self.film_blow(w, a)
                seen.ready_at, seen.target = a.ready_at, a.target
        return self.read_gauges(w)

    cdef int film_deposits(self, const World* w) except -1 nogil:
        cdef int32_t first, end = 0, deposit
        while end < w.first_actor_id:
            first, end = end, min(end + DEPOSIT_BLOCK, w.first_actor_id)
            if memcmp(&self.amounts[first], &w.amounts[first], (end - first) * sizeof(uint16_t)):
                for deposit in range(first, end):
                    if self.amounts[deposit] != w.amounts[deposit]:
                        self.amounts[deposit] = w.amounts[deposit]
                        self.film_deposit(w, deposit)
        return 0

    cdef int film_deposit(self, const World* w, int32_t deposit) except -1 nogil:
        cdef Area area = deposit_area(w, deposit)
        cdef bint is_tree = deposit_type(w, deposit) == TREE
        cdef Row row = plain_row(
            w.tick,
            deposit,
            (area.left + area.right) * (TILE // 2),
            (area.top + area.bottom) * (TILE // 2),
            TREE + <int32_t>(scramble(deposit) % TREE_LOOKS) if is_tree else GOLDMINE,
            NONE,
        )
        if w.amounts[deposit]:
            row.details[<int>ID], row.details[<int>LEFT] = deposit, w.amounts[deposit]
        else:
            self.reel.end_thing(w.tick, deposit)
            row.thing, row.look = self.reel.start_thing(), STUMP if is_tree else RUIN
        return self.reel.put(&row)

    cdef int film_birth_and_death(self, const World* w, const Actor* a, Seen* seen) except -1 nogil:
        cdef Row last
        if seen.uid and seen.uid != a.uid:
            last = self.reel.tracks[seen.thing].latest
            self.reel.end_thing(w.tick, seen.thing)
            last.look = FALLEN if last.look < UNIT_TYPES or last.look == MINER else RUIN
            last = plain_row(w.tick, 0, last.x, last.y, last.look, last.slot)
            self.reel.put_effect(last, REMAINS_TICKS, last.x, last.y)
        if a.uid:
            if seen.uid != a.uid:
                seen.thing, seen.ready_at, seen.target = self.reel.start_thing(), a.ready_at, NOBODY
                seen.size = max(stats_of(w, a).width, stats_of(w, a).height) * TILE * 3 // 4
            seen.x, seen.y = a.x, a.y
        seen.uid = a.uid
        return 0

    cdef int film_actor(self, const World* w, const Actor* a, const Seen* seen) except -1 nogil:
        cdef Row row = plain_row(w.tick, seen.thing, a.x, a.y, a.type, a.owner)
        row.health, row.details[<int>ID] = a.hp, id_of(w, a)
        if shows_goal(a) or (is_unit(a) and a.order == MOVING and a.walking):
            row.goal_x = middle(a.goal.x if a.has_goal else a.destination.x)
            row.goal_y = middle(a.goal.y if a.has_goal else a.destination.y)
        if is_unit(a):
            describe_unit(w, a, &row)
            row.target = shown_target(w, a)
            if row.target >= w.first_actor_id:
                row.target = self.seen[row.target - w.first_actor_id].thing
        else:
            describe_building(w, a, &row)
        return self.reel.put(&row)

    cdef const Seen* victim_of(self, const World* w, const Actor* a, int32_t reach) noexcept nogil:
        """Guess whom the actor struck: its target in the last frame, or its target now.

        It may have changed targets between the two frames, especially after a kill.
        """
        cdef int32_t[2] targets = [self.seen[a.index].target, a.target]
        cdef const Seen* victim = NULL
        cdef const Seen* other
        cdef int32_t i
        for i in range(2):
            if targets[i] >= w.first_actor_id and not (victim and not victim.uid):
                other = &self.seen[targets[i] - w.first_actor_id]
                if length(other.x - a.x, other.y - a.y) <= reach + other.size + TILE:
                    victim = other
        return victim

    cdef int film_blow(self, const World* w, const Actor* a) except -1 nogil:
        """Draw a blow, a shot or a heal. The end of the cooldown tells at which tick it was."""
        cdef const Stats* stats = stats_of(w, a)
        cdef bint heals = stats.heals and (not stats.attacks or a.mana_at > w.tick - FLIGHT_TICKS)
        cdef int32_t reach = stats.heal_range if heals else stats.range
        cdef const Seen* victim = self.victim_of(w, a, reach + self.seen[a.index].size)
        if not victim:
            return 0
        cdef int32_t tick = a.ready_at - (stats.heal_cooldown if heals else stats.cooldown)
        cdef Row row = plain_row(tick - FLIGHT_TICKS, 0, a.x, a.y, ARROW, a.owner)
        if heals or reach > LONGEST_ARM:
            row.look = HEALING if heals else ARROW
            return self.reel.put_effect(row, FLIGHT_TICKS, victim.x, victim.y)
        row.tick, row.look = tick, BLOW
        row.x, row.y = (a.x + victim.x) // 2, (a.y + victim.y) // 2
        return self.reel.put_effect(row, BLOW_TICKS, row.x, row.y)

    cdef int note(self, int32_t value) except -1 nogil:
        if self.gauge_count == self.gauge_capacity:
            self.gauges = <int32_t*>grow_array(self.gauges, &self.gauge_capacity, sizeof(int32_t))
        self.gauges[self.gauge_count] = value
        self.gauge_count += 1
        return 0

    cdef int read_gauges(self, const World* w) except -1 nogil:
        cdef const Player* player
        cdef int32_t slot, code, army
        self.note(w.tick)
        for slot in range(w.player_count):
            player = &w.players[slot]
            army = 0
            for code in range(PAWN + 1, UNIT_TYPES):
                army += player.counts[code]
            self.note(player.goods[GOLD])
            self.note(player.goods[WOOD])
            self.note(player.gathered[GOLD] + player.gathered[WOOD])
            self.note(player.counts[PAWN])
            self.note(army)
            self.note(player.buildings)
            self.note(player.pop)
            self.note(pop_cap(w, player))
        return 0


cdef void describe_unit(const World* w, const Actor* a, Row* row) noexcept nogil:
    row.order = a.order
    if a.order == ATTACKING and a.has_goal:
        row.order = ATTACK_MOVE
    elif a.order == BUILDING and a.repairing:
        row.order = REPAIR
    if carries(a):
        row.badge = GOLD_LOAD if a.load[GOLD] else WOOD_LOAD
        row.details[<int>LOAD] = a.load[GOLD] + a.load[WOOD]
    if a.hidden:
        row.look, row.badge = MINER, NONE
    if stats_of(w, a).heals:
        row.details[<int>MANA] = mana_now(w, a) // MANA_ONE


cdef void describe_building(const World* w, const Actor* a, Row* row) noexcept nogil:
    if row.goal_x != NONE:
        row.order = RALLY
    if not a.built:
        row.look = FIRST_SITE + a.type - UNIT_TYPES
        row.details[<int>BUILT] = <int64_t>100 * a.progress // max(stats_of(w, a).work_ticks, 1)
    if a.queue_length:
        row.details[<int>TRAINING], row.details[<int>QUEUED] = a.queue[0], a.queue_length
