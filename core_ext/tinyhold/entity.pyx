"""A unit, building, mine or tree as a bot sees it; docs/bots.md describes the fields."""
cimport cython

from core_ext.numeric cimport length
from core_ext.slots cimport PyMemberDef, expose_as_slot
from core_ext.tinyhold.rules cimport (
    ACTOR_TYPES,
    GOLD,
    MANA_ONE,
    TILE,
    TILE_SHIFT,
    UNIT_TYPES,
    WOOD,
    Stats,
)
from core_ext.tinyhold.shown cimport cooldown_left, shown_target, shows_goal, train_progress
from core_ext.tinyhold.space cimport deposit_area, deposit_type, footprint_at
from core_ext.tinyhold.state cimport (
    ATTACKING,
    GATHERING,
    NOBODY,
    actor_with_id,
    id_of,
    is_deposit,
    is_unit,
    stats_of,
)
from core_ext.tinyhold.weapons cimport mana_now

from core_ext.tinyhold import names

cdef enum:
    LONG_AGO = -1_000_000

cdef tuple TYPE_NAMES = names.TYPE_NAMES, ORDER_NAMES = names.ORDER_NAMES


cdef Entity wrap_actor(Engine engine, const Actor* a):
    cdef Entity entity = Entity.__new__(Entity, engine)
    entity.id, entity.uid, entity.owner = id_of(&engine.world, a), a.uid, a.owner
    entity.id_object = entity.id
    entity.code, entity.type = a.type, TYPE_NAMES[a.type]
    entity.max_hp = stats_of(&engine.world, a).max_hp
    entity.seen.tick = LONG_AGO
    entity.refresh(a, True)
    return entity


cdef Entity wrap_deposit(Engine engine, int32_t deposit):
    cdef Entity entity = Entity.__new__(Entity, engine)
    cdef Area area = deposit_area(&engine.world, deposit)
    entity.id, entity.uid = deposit, deposit + 1
    entity.id_object = entity.id
    entity.code = deposit_type(&engine.world, deposit)
    entity.type = TYPE_NAMES[entity.code]
    entity.x = (area.left + area.right) * (TILE // 2)
    entity.y = (area.top + area.bottom) * (TILE // 2)
    return entity


@cython.final
@cython.no_gc
cdef class Entity:
    def __cinit__(self, Engine engine not None):
        engine.ready()
        self.engine = engine
        self.id = self.owner = self.target_id = self.order_code = self.gathering_code = NOBODY
        self.id_object, self.hp_object, self.target_id_object = NOBODY, 0, NOBODY

    def __repr__(self):
        return f"<{self.type} {self.id} at {self.tile}>"

    cdef const Actor* actor(self) except? NULL:
        """The Actor behind this entity, or NULL if it is a deposit or has died."""
        cdef const Actor* a = actor_with_id(self.engine.ready(), self.id)
        return a if a and a.uid == self.uid else NULL

    cdef void refresh(self, const Actor* a, bint is_turn):
        cdef int32_t gathering = <int32_t>a.deposit_type if a.order == GATHERING else NOBODY
        cdef int32_t target_id = shown_target(&self.engine.world, a)
        self.x, self.y = a.x, a.y
        self.built, self.walking, self.queued = a.built, a.walking, a.queue_length
        self.hidden = a.hidden
        self.cooldown = cooldown_left(&self.engine.world, a) if is_unit(a) else 0
        if stats_of(&self.engine.world, a).aim:
            self.estimate_aim(stats_of(&self.engine.world, a), is_turn)
        if a.hp != self.hp:
            self.set_hp(a.hp)
        if target_id != self.target_id:
            self.target_id, self.target_id_object = target_id, target_id
        if a.order != self.order_code and is_unit(a):
            self.order_code, self.order = a.order, ORDER_NAMES[a.order]
        if gathering != self.gathering_code:
            self.gathering_code = gathering
            self.gathering = None if gathering == NOBODY else TYPE_NAMES[gathering]

    cdef void estimate_aim(self, const Stats* stats, bint is_turn) noexcept:
        """The protocol hides the aim, but shows when a unit has struck and how far it has moved."""
        cdef Sighting* seen = &self.seen
        cdef int32_t tick = self.engine.world.tick, stood = tick - seen.tick, left = seen.aim_left
        cdef bint has_struck = self.cooldown > max(seen.cooldown - stood, 0)
        if has_struck:
            left, stood = stats.aim, stats.cooldown - self.cooldown
        if self.walking and (has_struck or seen.walking):
            stood = 0
        elif self.walking or (seen.walking and not has_struck):
            stood -= length(self.x - seen.x, self.y - seen.y) // max(stats.speed, 1)
        self.aim_left = max(left - max(stood, 0), 0)
        if is_turn:
            seen[0] = Sighting(tick, self.x, self.y, self.cooldown, self.aim_left, self.walking)

    cdef void die(self):
        self.set_hp(0)
        self.cooldown = self.aim_left = self.hidden = 0

    cdef Area footprint(self) noexcept:
        cdef const Stats* stats = &self.engine.world.rules.stats[self.code]
        return footprint_at(
            stats,
            (self.x - stats.width * (TILE // 2)) >> TILE_SHIFT,
            (self.y - stats.height * (TILE // 2)) >> TILE_SHIFT,
        )

    def __reduce__(self):
        identity = self.id, self.uid, self.owner, self.code, self.max_hp
        body = self.x, self.y, self.hp, self.built, self.walking, self.hidden, self.queued
        orders = self.order_code, self.order, self.gathering_code, self.gathering, self.target_id
        timers = self.cooldown, self.aim_left, self.seen
        return Entity, (self.engine,), (identity, body, orders, timers)

    def __setstate__(self, state):
        identity, body, orders, timers = state
        self.id, self.uid, self.owner, self.code, self.max_hp = identity
        self.x, self.y, self.hp, self.built, self.walking, self.hidden, self.queued = body
        self.order_code, self.order, self.gathering_code, self.gathering, self.target_id = orders
        self.cooldown, self.aim_left, self.seen = timers
        self.id_object, self.hp_object, self.target_id_object = self.id, self.hp, self.target_id
        self.type = TYPE_NAMES[self.code]

    cdef void set_hp(self, int32_t hp):
        self.hp, self.hp_object = hp, hp

    @property
    def alive(self):
        return self.actor() != NULL or is_deposit(&self.engine.world, self.id)

    @property
    def kind(self):
        if self.code < UNIT_TYPES:
            return "unit"
        return "building" if self.code < ACTOR_TYPES else "resource"

    @property
    def tile(self):
        return self.x >> TILE_SHIFT, self.y >> TILE_SHIFT

    @property
    def size(self):
        cdef const Stats* stats = &self.engine.world.rules.stats[self.code]
        return (stats.width, stats.height) if stats.width else None

    @property
    def origin(self):
        cdef Area area = self.footprint()
        return (area.left, area.top) if self.code >= UNIT_TYPES else None

    @property
    def amount(self):
        return self.engine.world.amounts[self.id] if is_deposit(self.engine.ready(), self.id) else 0

    @property
    def phase(self):
        cdef const Actor* a = self.actor()
        return names.PHASE_NAMES[a.phase] if a and a.order == GATHERING else None

    @property
    def goal(self):
        cdef const Actor* a = self.actor()
        return (a.goal.x, a.goal.y) if a and shows_goal(a) else None

    @property
    def sweep(self):
        cdef const Actor* a = self.actor()
        return a != NULL and a.order == ATTACKING and a.sweep != 0

    @property
    def destination(self):
        cdef const Actor* a = self.actor()
        return (a.destination.x, a.destination.y) if a and a.walking else None

    @property
    def stalled_ticks(self):
        cdef const Actor* a = self.actor()
        return a.stalled if a and a.walking else 0

    @property
    def carrying(self):
        cdef const Actor* a = self.actor()
        return (a.load[GOLD], a.load[WOOD]) if a and (a.load[GOLD] or a.load[WOOD]) else None

    @property
    def recovery_left(self):
        cdef const Stats* stats = &self.engine.world.rules.stats[self.code]
        return max(stats.recovery - (stats.cooldown - self.cooldown), 0) if self.cooldown else 0

    @property
    def mana(self):
        cdef const Actor* a = self.actor()
        return mana_now(&self.engine.world, a) // MANA_ONE if a else 0

    @property
    def build_progress(self):
        cdef const Actor* a = self.actor()
        return a.progress if a else 0

    @property
    def queue(self):
        cdef const Actor* a = self.actor()
        return [TYPE_NAMES[a.queue[i]] for i in range(a.queue_length)] if a else []

    @property
    def train_progress(self):
        cdef const Actor* a = self.actor()
        return train_progress(&self.engine.world, a) if a else 0


cdef extern from *:
    """
    #define ENTITY_OFFSET(name) offsetof(struct __pyx_obj_8core_ext_8tinyhold_6entity_Entity, name)
    """
    const Py_ssize_t ID_OFFSET "ENTITY_OFFSET(id_object)"
    const Py_ssize_t HP_OFFSET "ENTITY_OFFSET(hp_object)"
    const Py_ssize_t TARGET_OFFSET "ENTITY_OFFSET(target_id_object)"
    const Py_ssize_t TYPE_OFFSET "ENTITY_OFFSET(type)"
    const Py_ssize_t ORDER_OFFSET "ENTITY_OFFSET(order)"
    const Py_ssize_t GATHERING_OFFSET "ENTITY_OFFSET(gathering)"

cdef PyMemberDef[6] slots
expose_as_slot(&slots[0], "id", Entity, ID_OFFSET)
expose_as_slot(&slots[1], "hp", Entity, HP_OFFSET)
expose_as_slot(&slots[2], "target_id", Entity, TARGET_OFFSET)
expose_as_slot(&slots[3], "type", Entity, TYPE_OFFSET)
expose_as_slot(&slots[4], "order", Entity, ORDER_OFFSET)
expose_as_slot(&slots[5], "gathering", Entity, GATHERING_OFFSET)
