"""A unit, building, mine or tree as a bot sees it; docs/bots.md describes the fields."""
cimport cython
from cpython.list cimport PyList_GET_ITEM
from cpython.object cimport PyObject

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
from core_ext.tinyhold.simulation cimport mana_now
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

from core_ext.tinyhold import names

cdef enum:
    LONG_AGO = -1_000_000

cdef tuple TYPE_NAMES = names.TYPE_NAMES, ORDER_NAMES = names.ORDER_NAMES


cdef inline void estimate_aim(Entity e, const Stats* stats, int32_t tick, bint is_turn) noexcept:
    """The protocol hides the aim, but shows when a unit has struck and how far it has moved."""
    cdef Sighting* seen = &e.seen
    cdef int32_t stood = tick - seen.tick, left = seen.aim_left
    cdef bint has_struck = e.cooldown > max(seen.cooldown - stood, 0)
    if has_struck:
        left, stood = stats.aim, stats.cooldown - e.cooldown
    if e.walking and (has_struck or seen.walking):
        stood = 0
    elif e.walking or (seen.walking and not has_struck):
        stood -= length(e.x - seen.x, e.y - seen.y) // max(stats.speed, 1)
    e.aim_left = max(left - max(stood, 0), 0)
    if is_turn:
        seen[0] = Sighting(tick, e.x, e.y, e.cooldown, e.aim_left, e.walking)


cdef int refresh_entity(Entity e, const World* w, const Actor* a, bint is_turn) except -1:
    e.x, e.y, e.is_stale = a.x, a.y, False
    if a.hp != e.hp:
        e.hp, e.hp_object = a.hp, a.hp
    if not is_unit(a):
        e.built, e.queued = a.built, a.queue_length
        return 0
    cdef int32_t gathering = <int32_t>a.deposit_type if a.order == GATHERING else NOBODY
    cdef int32_t target_id = shown_target(w, a)
    e.walking, e.hidden, e.cooldown = a.walking, a.hidden, cooldown_left(w, a)
    if stats_of(w, a).aim:
        estimate_aim(e, stats_of(w, a), w.tick, is_turn)
    if target_id != e.target_id:
        e.target_id, e.target_id_object = target_id, target_id
    if a.order != e.order_code:
        e.order_code, e.order = a.order, ORDER_NAMES[a.order]
    if gathering != e.gathering_code:
        e.gathering_code = gathering
        e.gathering = None if gathering == NOBODY else TYPE_NAMES[gathering]
    return 0


cdef int refresh_actors(list entities, const World* w, bint is_turn) except -1:
    """`entities` has an Entity, or None, for each place. The dead are dropped from it.

    One that only this list holds is left stale until a bot asks for it, unless it has an aim,
    whose estimate needs every turn.
    """
    cdef Py_ssize_t place
    cdef Entity dead
    cdef PyObject* entity
    cdef const Actor* a
    for place in range(len(entities)):
        entity = PyList_GET_ITEM(entities, place)
        if entity == <PyObject*>None:
            continue
        a = &w.actors[place]
        if entity.ob_refcnt == 1 and not w.rules.stats[(<Entity>entity).code].aim:
            (<Entity>entity).is_stale = True
        elif (<Entity>entity).uid == a.uid:
            refresh_entity(<Entity>entity, w, a, is_turn)
        else:
            dead, entities[place] = <Entity>entity, None
            dead.hp_object = dead.hp = dead.cooldown = dead.aim_left = dead.hidden = 0
    return 0


cdef Entity wrap_actor(Engine engine, const Actor* a):
    cdef Entity entity = Entity.__new__(Entity, engine)
    entity.id, entity.uid, entity.owner = id_of(&engine.world, a), a.uid, a.owner
    entity.id_object = entity.id
    entity.code, entity.type = a.type, TYPE_NAMES[a.type]
    entity.max_hp = stats_of(&engine.world, a).max_hp
    entity.seen.tick = LONG_AGO
    refresh_entity(entity, &engine.world, a, True)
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
        timers = self.cooldown, self.aim_left, self.seen, self.is_stale
        return Entity, (self.engine,), (identity, body, orders, timers)

    def __setstate__(self, state):
        identity, body, orders, timers = state
        self.id, self.uid, self.owner, self.code, self.max_hp = identity
        self.x, self.y, self.hp, self.built, self.walking, self.hidden, self.queued = body
        self.order_code, self.order, self.gathering_code, self.gathering, self.target_id = orders
        self.cooldown, self.aim_left, self.seen, self.is_stale = timers
        self.id_object, self.hp_object, self.target_id_object = self.id, self.hp, self.target_id
        self.type = TYPE_NAMES[self.code]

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
