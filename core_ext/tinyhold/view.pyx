"""The part of a View that gives orders; docs/bots.md describes it."""
cimport cython

from core_ext.grid.bitgrid cimport Tile
from core_ext.pen cimport Spot
from core_ext.referee cimport as_python
from core_ext.tinyhold.commands cimport (
    ACCEPTED,
    ATTACK,
    ATTACK_MOVE,
    BUILD,
    CANCEL_TRAIN,
    FOLLOW,
    GATHER,
    HEAL,
    HOLD,
    MAX_GROUP,
    MOVE,
    RALLY,
    RALLY_CLEAR,
    REPAIR,
    RETURN_RESOURCES,
    STOP,
    SURRENDER,
    TRAIN,
    TURN_LIMIT,
)
from core_ext.tinyhold.engine cimport type_code
from core_ext.tinyhold.entity cimport Entity
from core_ext.tinyhold.map_queries cimport point_of
from core_ext.tinyhold.rules cimport ACTOR_TYPES, GOLD, TILE, UNIT_TYPES, WOOD, Stats
from core_ext.tinyhold.simulation cimport NO_PROBLEM, can_enqueue, own_site_at, placement_problem
from core_ext.tinyhold.sites cimport MAX_ORDERED_SITES
from core_ext.tinyhold.space cimport footprint_at, middle, on_map
from core_ext.tinyhold.state cimport NEVER, NOBODY, Actor, World, actor_with_id

from random import Random

cdef enum:
    # This fills two messages in each turn, which stays within the real game's limit of 20 messages
    # a second (section 5.2).
    COMMANDS_PER_TURN = 200


cdef int32_t id_from(entity) except? -2:
    """A dead entity gives NEVER, because its old id may belong to another entity by now."""
    if type(entity) is Entity:
        return (<Entity>entity).id if (<Entity>entity).hp or (<Entity>entity).owner < 0 else NEVER
    if not hasattr(entity, "__index__"):
        raise TypeError(f"expected an entity or its id, not {entity!r}")
    return entity if 0 <= entity < NEVER else NEVER


cdef inline Command* start(Command* command, int32_t kind, int32_t subject=0, int32_t detail=0):
    command.kind, command.subject, command.detail = kind, subject, detail
    command.x = command.y = command.unit_count = 0
    return command


cdef Command* aimed(View view, Command* command, place) except NULL:
    cdef Tile tile = view.tile_at(point_of(place))
    command.x, command.y = tile.x, tile.y
    if command.kind == MOVE:
        command.x, command.y = middle(tile.x), middle(tile.y)
    return command


@cython.final
cdef class TilePen(Pen):
    """It takes places as orders do, and lengths in tiles."""

    cdef Spot spot(self, place) except *:
        point = point_of(place)
        return Spot(point.x, point.y)

    cdef int32_t length(self, double length) except? -1:
        return Pen.length(self, length * TILE)


@cython.final
cdef class View(FightQueries):
    def __cinit__(self):
        self.draw = TilePen(self.slot, self.tick, [])
        self.commands_left = COMMANDS_PER_TURN

    cdef int refresh(self, bint is_turn) except -1:
        self.commands_left = COMMANDS_PER_TURN
        self.ordered_sites.count = 0
        FightQueries.refresh(self, is_turn)
        return self.draw.start_turn(self.tick) if is_turn else 0

    def __reduce__(self):
        spent = self.gold, self.wood, self.pop, self.commands_left
        kept = self.actors, self.deposits, self.draw, self.generator
        sites = [self.ordered_sites.areas[i] for i in range(self.ordered_sites.count)]
        return View, (self.engine, self.slot), (spent, kept, sites)

    def __setstate__(self, state):
        self.gold, self.wood, self.pop, self.commands_left = state[0]
        self.actors, self.deposits, self.draw, self.generator = state[1]
        self.ordered_sites.count = 0
        for area in state[2][:MAX_ORDERED_SITES]:
            self.ordered_sites.areas[self.ordered_sites.count] = area
            self.ordered_sites.count += 1

    cdef bint give(self, Command* command) except -1:
        if self.commands_left <= 0:
            self.engine.refuse(self.slot, TURN_LIMIT, command, None)
            return False
        self.commands_left -= 1
        return self.engine.queue_command(self.slot, command) == ACCEPTED

    cdef bint give_to(self, units, Command* command) except -1:
        """Give the command to the living units, as several commands if the group is too large."""
        cdef bint given = False
        cdef int32_t unit_id
        if units is None:
            return False
        if type(units) is not list:
            units = (units,) if type(units) is Entity else as_python(units)
            if isinstance(units, int):
                units = (units,)
        for unit in units:
            unit_id = id_from(unit)
            if unit_id == NEVER and isinstance(unit, Entity):
                continue
            command.units[command.unit_count] = unit_id
            command.unit_count += 1
            if command.unit_count == MAX_GROUP:
                given |= self.give(command)
                command.unit_count = 0
        return (command.unit_count > 0 and self.give(command)) or given

    cdef bint give_at(self, units, int32_t kind, target) except -1:
        cdef Command command
        return target is not None and self.give_to(units, start(&command, kind, id_from(target)))

    cdef void spend(self, int32_t code) noexcept:
        self.gold -= self.engine.world.rules.stats[code].cost[GOLD]
        self.wood -= self.engine.world.rules.stats[code].cost[WOOD]
        self.pop += code < UNIT_TYPES

    cpdef bint can_afford(self, what) except -1:
        cdef int32_t code = type_code(what, 0, ACTOR_TYPES)
        cdef const Stats* stats = &self.engine.world.rules.stats[code]
        if code < UNIT_TYPES and self.pop >= self.pop_cap:
            return False
        return self.gold >= stats.cost[GOLD] and self.wood >= stats.cost[WOOD]

    cpdef bint move(self, units, to) except -1:
        cdef Command command
        return to is not None and self.give_to(units, aimed(self, start(&command, MOVE), to))

    cpdef bint attack_move(self, units, to, bint sweep=True) except -1:
        cdef Command command
        start(&command, ATTACK_MOVE, 0, sweep)
        return to is not None and self.give_to(units, aimed(self, &command, to))

    cpdef bint stop(self, units) except -1:
        cdef Command command
        return self.give_to(units, start(&command, STOP))

    cpdef bint hold(self, units) except -1:
        cdef Command command
        return self.give_to(units, start(&command, HOLD))

    cpdef bint gather(self, units, target) except -1:
        return self.give_at(units, GATHER, target)

    cpdef bint repair(self, units, target) except -1:
        return self.give_at(units, REPAIR, target)

    cpdef bint attack(self, units, target) except -1:
        return self.give_at(units, ATTACK, target)

    cpdef bint heal(self, units, target) except -1:
        return self.give_at(units, HEAL, target)

    cpdef bint follow(self, units, target) except -1:
        return self.give_at(units, FOLLOW, target)

    def return_resources(self, units, target=None):
        cdef Command command
        start(&command, RETURN_RESOURCES, NOBODY if target is None else id_from(target))
        return self.give_to(units, &command)

    cpdef bint build(self, units, what, at) except -1:
        cdef Command command
        cdef int32_t code = type_code(what, UNIT_TYPES, ACTOR_TYPES)
        if at is None:
            return False
        aimed(self, start(&command, BUILD, 0, code), at)
        cdef World* w = self.engine.ready()
        cdef Tile origin = Tile(command.x, command.y)
        if not on_map(w, origin.x, origin.y) or own_site_at(w, self.slot, code, origin):
            return self.give_to(units, &command)
        if not self.can_afford(what) or placement_problem(w, code, origin) != NO_PROBLEM:
            return False
        if not self.give_to(units, &command):
            return False
        self.spend(code)
        if self.ordered_sites.count < MAX_ORDERED_SITES:
            self.ordered_sites.areas[self.ordered_sites.count] = footprint_at(
                &w.rules.stats[code], origin.x, origin.y
            )
            self.ordered_sites.count += 1
        return True

    cpdef bint train(self, building, what) except -1:
        cdef Command command
        start(&command, TRAIN, id_from(building), type_code(what, 0, UNIT_TYPES))
        cdef const Actor* a = actor_with_id(self.engine.ready(), command.subject)
        if a and not can_enqueue(&self.engine.world, a, command.detail):
            return False
        if not self.can_afford(what) or not self.give(&command):
            return False
        self.spend(command.detail)
        return True

    def cancel_train(self, building, int32_t index=0):
        cdef Command command
        return self.give(start(&command, CANCEL_TRAIN, id_from(building), index))

    cpdef bint rally(self, building, to) except -1:
        cdef Command command
        start(&command, RALLY_CLEAR if to is None else RALLY, id_from(building))
        return self.give(&command if to is None else aimed(self, &command, to))

    def surrender(self):
        cdef Command command
        return self.give(start(&command, SURRENDER))

    def log(self, **values):
        self.draw.log_at(self.tick, values)

    @property
    def logs(self):
        logs, refusals = self.draw.flush(), self.engine.refusals
        return logs + [entry for entry in refusals if entry[0] == self.slot] if refusals else logs

    @property
    def random(self):
        if self.generator is None:
            self.generator = Random(self.seed * 4 + self.slot)
        return self.generator
