"""The part of a View that applies the rules of fighting; docs/bots.md describes it."""
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from core_ext.tinyhold.engine cimport type_code
from core_ext.tinyhold.rules cimport ACTOR_TYPES, TILE, TYPE_COUNT, Stats
from core_ext.tinyhold.shown cimport shown_target
from core_ext.tinyhold.simulation cimport blow_damage, reach_for
from core_ext.tinyhold.space cimport gap_between
from core_ext.tinyhold.state cimport (
    FOLLOWING,
    TEAM_0,
    Actor,
    Members,
    World,
    allied,
    is_unit,
    members_of,
    next_member,
    stats_of,
    team_of,
)


cdef int32_t code_of(thing) except -1:
    return (<Entity>thing).code if type(thing) is Entity else type_code(thing, 0, TYPE_COUNT)


cdef inline const Actor* actor_of(Entity entity) except? NULL:
    if entity is None:
        return NULL
    return entity.actor()


cdef bint outline(Entity entity, Actor* shape) except -1:
    """Fill in what a gap is measured from, for a mine or tree too. False for one that is gone."""
    if entity is None or not (entity.hp if entity.code < ACTOR_TYPES else entity.alive):
        return False
    shape.type, shape.x, shape.y = entity.code, entity.x, entity.y
    return True


cdef class FightQueries(PathQueries):
    cpdef double gap(self, Entity first, Entity second) except? -1000:
        cdef Actor a, b
        if not (outline(first, &a) and outline(second, &b)):
            return INFINITY
        return gap_between(&self.engine.world, &a, &b) / <double>TILE

    cpdef bint in_range(self, Entity attacker, Entity target) except -1:
        cdef const World* w = &self.engine.world
        cdef const Actor* a = actor_of(attacker)
        cdef const Actor* b = actor_of(target)
        if not a or not b or a == b or a.hidden or b.hidden or not (is_unit(a) or a.built):
            return False
        if not ((stats_of(w, a).heals and is_unit(b)) if allied(a, b) else stats_of(w, a).attacks):
            return False
        return gap_between(w, a, b) <= (reach_for(w, a, b) if is_unit(a) else stats_of(w, a).range)

    cpdef double damage(self, attacker, victim) except -1:
        cdef const World* w = self.engine.ready()
        cdef const Stats* stats = &w.rules.stats[code_of(attacker)]
        cdef int32_t victim_type = code_of(victim), roll
        cdef int64_t total = 0
        if not stats.attacks or victim_type >= ACTOR_TYPES:
            return 0
        for roll in range(-stats.spread, stats.spread + 1):
            total += blow_damage(w, stats, victim_type, roll)
        return total / <double>(2 * stats.spread + 1)

    cpdef list attackers(self, Entity target):
        cdef const World* w = self.engine.ready()
        cdef const Actor* victim = actor_of(target)
        cdef Members enemies
        found = []
        if victim:
            enemies = members_of(TEAM_0 + 1 - team_of(victim.owner))
            while next_member(w, &enemies):
                if shown_target(w, enemies.actor) == target.id and enemies.actor.order != FOLLOWING:
                    found.append(self.wrap(enemies.actor))
        return found
