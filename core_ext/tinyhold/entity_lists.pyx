"""The part of a View that lists and counts entities; docs/bots.md describes it."""
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_GET_ITEM
from libc.stdint cimport uint64_t

from core_ext.numeric cimport lowest_bit
from core_ext.tinyhold.entity cimport refresh_actors, refresh_entity, wrap_actor, wrap_deposit
from core_ext.tinyhold.rules cimport (
    ACTOR_TYPES,
    GOLD,
    PAWN,
    TICKS_PER_TURN,
    UNIT_TYPES,
    WOOD,
)
from core_ext.tinyhold.state cimport (
    BUILDINGS,
    IDLE,
    MAX_ACTORS,
    TEAM_0,
    Members,
    Page,
    Player,
    World,
    actor_with_id,
    is_deposit,
    members_of,
    next_member,
    pop_cap,
    take_lowest,
    team_of,
)

from sys import intern

from core_ext.tinyhold.names import TYPE_NAMES

cdef enum:
    UNIT_BITS = (1 << UNIT_TYPES) - 1
    ACTOR_BITS = (1 << ACTOR_TYPES) - 1

cdef dict KINDS = {TYPE_NAMES[code]: 1 << code for code in range(ACTOR_TYPES)} | {
    "unit": UNIT_BITS,
    "army": UNIT_BITS & ~(1 << PAWN),
    "building": ACTOR_BITS & ~UNIT_BITS,
    "any": ACTOR_BITS,
}


# Python interns a bot's string literals too, so comparing addresses finds them faster than a dict.
# The kinds that bots ask for most come first.
cdef tuple KIND_NAMES = tuple(map(intern, dict.fromkeys(["army", "building", "castle", *KINDS])))
cdef uint32_t[ACTOR_TYPES + 4] KIND_TYPES = [KINDS[name] for name in KIND_NAMES]


cdef uint32_t type_mask(kind) except? 0:
    cdef int32_t i
    for i in range(ACTOR_TYPES + 4):
        if <void*>kind == <void*>PyTuple_GET_ITEM(KIND_NAMES, i):
            return KIND_TYPES[i]
    cdef uint32_t types = 0
    if type(kind) is not tuple and (isinstance(kind, str) or not hasattr(kind, "__iter__")):
        if kind not in KINDS:
            raise ValueError(f"{kind!r} is none of {', '.join(KINDS)}")
        return KINDS[kind]
    for each in kind:
        types |= type_mask(each if type(each) is str else str(each))
    return types


cdef inline uint64_t candidates_in(const Page* page, uint32_t owners, uint32_t types) noexcept:
    """The owners' team, without its units or its buildings if the types include none of them."""
    cdef uint64_t buildings = page.sets[BUILDINGS]
    return page.sets[TEAM_0 if owners & EVEN_SLOTS else TEAM_0 + 1] & (
        (~buildings if types & UNIT_BITS else 0) | (buildings if types >> UNIT_TYPES else 0)
    )


cdef class EntityLists:
    def __cinit__(self, Engine engine not None, slot):
        self.slot = engine.checked_slot(slot)
        self.engine, self.team = engine, team_of(self.slot)
        self.width, self.height = engine.ready().terrain.width, engine.world.terrain.height
        self.actors, self.deposits = [], {}
        self.delay = engine.delay
        EntityLists.refresh(self, True)

    cdef int refresh(self, bint is_turn) except -1:
        """Estimates build only on the bot's turns, so that a look in between changes no game."""
        cdef const World* w = self.engine.ready()
        cdef const Player* player = &w.players[self.slot]
        self.tick, self.turn = w.tick, w.tick // TICKS_PER_TURN
        self.gold, self.wood = player.goods[GOLD], player.goods[WOOD]
        self.pop, self.pop_cap = player.pop, pop_cap(w, player)
        return refresh_actors(self.actors, w, is_turn)

    def update(self, bint is_turn=False):
        """Catch up with the game."""
        self.refresh(is_turn)

    cdef Entity wrap(self, const Actor* a):
        """The actor's Entity. It is the same object all its life, so that a bot can keep it."""
        while len(self.actors) <= a.index:
            self.actors.append(None)
        cdef Entity entity = <Entity>self.actors[a.index]
        if entity is None or entity.uid != a.uid:
            entity = self.actors[a.index] = wrap_actor(self.engine, a)
        elif entity.is_stale:
            refresh_entity(entity, &self.engine.world, a, False)
        return entity

    cdef uint32_t enemy_slots(self) noexcept:
        return EVEN_SLOTS if self.team else ODD_SLOTS

    cdef list list_matching(self, uint32_t owners, uint32_t types):
        cdef const World* w = self.engine.ready()
        cdef const Actor* found[MAX_ACTORS]
        cdef const Actor* a
        cdef int32_t count = 0, total = self.count_matching(owners, types), page
        cdef uint64_t bits
        for page in range(w.page_count if total else 0):
            bits = candidates_in(&w.pages[page], owners, types)
            while bits and count < total:
                a = found[count] = take_lowest(w, page, &bits)
                count += owners >> a.owner & types >> a.type & 1
        return self.wrap_all(found, count)

    cdef list wrap_all(self, const Actor** actors, int32_t count):
        cdef list entities = PyList_New(count)
        cdef int32_t i
        for i in range(count):
            entity = EntityLists.wrap(self, actors[i])
            Py_INCREF(entity)
            PyList_SET_ITEM(entities, i, entity)
        return entities

    cdef int32_t count_matching(self, uint32_t owners, uint32_t types) noexcept:
        cdef int32_t total = 0, slot
        cdef uint32_t left
        for slot in range(self.engine.world.player_count):
            left = types if owners >> slot & 1 else 0
            while left:
                total += self.engine.world.players[slot].counts[lowest_bit(left)]
                left &= left - 1
        return total

    cpdef Entity entity(self, int32_t entity_id):
        cdef const Actor* a = actor_with_id(self.engine.ready(), entity_id)
        if a:
            return self.wrap(a)
        if not is_deposit(&self.engine.world, entity_id):
            return None
        cdef Entity deposit = self.deposits.get(entity_id)
        if deposit is None:
            deposit = self.deposits[entity_id] = wrap_deposit(self.engine, entity_id)
        return deposit

    cpdef list own(self, kind="any"):
        return self.list_matching(1 << self.slot, type_mask(kind))

    cpdef list allies(self, kind="any"):
        return self.list_matching(1 << (self.slot ^ 2), type_mask(kind))

    cpdef list enemies(self, kind="any"):
        return self.list_matching(self.enemy_slots(), type_mask(kind))

    cpdef list idle_workers(self):
        cdef const World* w = self.engine.ready()
        cdef const Actor* a
        cdef int32_t page
        cdef uint64_t bits
        found = []
        for page in range(w.page_count):
            bits = candidates_in(&w.pages[page], 1 << self.slot, 1 << PAWN)
            while bits:
                a = take_lowest(w, page, &bits)
                if (a.order == IDLE) & (a.type == PAWN) & (a.owner == self.slot):
                    found.append(self.wrap(a))
        return found

    cpdef list mines(self):
        cdef const World* w = self.engine.ready()
        cdef int32_t mine
        return [self.entity(mine) for mine in range(w.terrain.mine_count) if w.amounts[mine]]

    cpdef int32_t count(self, kind="any") except -1:
        return self.count_matching(1 << self.slot, type_mask(kind))

    cpdef int32_t count_enemies(self, kind="any") except -1:
        return self.count_matching(self.enemy_slots(), type_mask(kind))

    cpdef int32_t in_training(self, kind="unit") except -1:
        cdef const World* w = self.engine.ready()
        cdef Members buildings = members_of(BUILDINGS)
        cdef uint32_t types = type_mask(kind)
        cdef int32_t total = 0, i
        while next_member(w, &buildings):
            if buildings.actor.owner == self.slot:
                for i in range(buildings.actor.queue_length):
                    total += types >> buildings.actor.queue[i] & 1
        return total

    @property
    def players(self):
        return [self.engine.player(slot) for slot in range(self.engine.world.player_count)]

    @property
    def rules(self):
        return self.engine.rules.catalog

    @property
    def seed(self):
        return self.engine.seed

    @property
    def home(self):
        cdef const World* w = self.engine.ready()
        return w.terrain.spawns[self.slot].x, w.terrain.spawns[self.slot].y

    @property
    def enemy_homes(self):
        cdef const World* w = self.engine.ready()
        cdef int32_t slot
        return [
            (w.terrain.spawns[slot].x, w.terrain.spawns[slot].y)
            for slot in range(1 - self.team, w.player_count, 2)
        ]
