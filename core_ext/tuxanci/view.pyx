"""What one player has been told, and its orders; docs/tuxanci.md describes it."""
cimport cython
from libc.stdlib cimport abs

from core_ext.grid.bitgrid cimport Tile
from core_ext.numeric cimport clamp
from core_ext.tuxanci cimport foresight
from core_ext.tuxanci.foresight cimport HORIZON as FORESIGHT_TICKS
from core_ext.tuxanci.rules cimport (
    FIRE,
    GHOST,
    HIDDEN,
    NO_BONUS,
    STAY,
    SUBSTEPS,
    SWITCH,
    TICKS_PER_SECOND,
    Box,
    is_direction,
    overlap,
)
from core_ext.tuxanci.simulation cimport take_step
from core_ext.tuxanci.state cimport MAX_TUXES, NOBODY, is_nearby
from core_ext.tuxanci.things cimport Shot

from random import Random

from core_ext.pen import MAX_REFUSALS, REFUSAL
from core_ext.tuxanci.names import ACTION_TEXTS

HORIZON = FORESIGHT_TICKS

cdef enum:
    FAR = 100_000
    STALE_TICKS = 50  # a server repeats a nearby tux's `newtux` each second; this allows one loss


cdef int32_t checked(int32_t direction) except -1:
    if direction != STAY and not is_direction(direction):
        raise ValueError(f"a direction is UP, DOWN, LEFT, RIGHT or STAY, not {direction}")
    return direction


@cython.final
cdef class View:
    def __cinit__(self, Engine engine not None, int32_t slot):
        self.engine, self.world, self.slot = engine, engine.world, slot
        self.own = engine.tux_at(slot)
        self.width, self.height = self.world.ground.width, self.world.ground.height
        self.me, self.router, self.others = Tux(), Router(), [None] * MAX_TUXES
        self.enemies, self.draw, self.me.visible = (), Pen(slot, self.world.tick, []), True
        self.refresh()

    def update(self):
        """Catch up with the game, if it was changed without a Referee."""
        self.refresh()

    cdef int refresh(self) except -1:
        cdef const state.World* w = self.world
        cdef const state.Tux* tux
        cdef Tux other
        cdef int32_t slot
        cdef bint enemies_changed = False
        self.tick, self.cooldown = w.tick, max(self.own.ready_at - w.tick, 0)
        self.draw.start_turn(w.tick)
        self.me.learn(&self.own.now, True)
        for slot in range(w.tux_end):
            if slot == self.slot:
                continue
            tux = &w.tuxes[slot]
            other = <Tux>self.others[slot]
            if (0 if other is None else other.id) != tux.now.id:
                other = self.others[slot] = Tux() if tux.now.id else None
                enemies_changed = True
            if other is not None:
                self.follow(other, tux)
        if enemies_changed:
            self.enemies = tuple([other for other in self.others if other is not None])
        return 0

    cdef void follow(self, Tux other, const state.Tux* tux) noexcept:
        """Update what the player knows of another tux.

        A tux in range becomes visible only when a `newtux` gives its position. After that, the
        actions that the server relays keep it visible.
        """
        cdef const state.World* w = self.world
        cdef bint was_told = other.told_count != tux.told_count
        cdef bint in_range = tux.now.bonus != HIDDEN and is_nearby(self.own.now.box, tux.now.box)
        cdef bint was_placed = was_told and tux.told.bonus != HIDDEN
        if w.predicting:
            other.visible = in_range and w.tick - tux.told_at < STALE_TICKS
        else:
            other.visible = in_range and (
                other.visible or was_placed or w.tick % TICKS_PER_SECOND == 0
            )
        if other.visible:
            other.learn(&tux.now, True)
        elif was_told:
            other.learn(&tux.told, was_placed)
        if tux.now.dead:
            other.alive, other.bonus = False, NO_BONUS
        other.told_count = tux.told_count

    cdef int32_t id_in(self, int32_t slot) noexcept:
        return NOBODY if slot == NOBODY else self.world.tuxes[slot].now.id

    cpdef list items(self):
        cdef const state.World* w = self.world
        cdef state.Item known
        cdef int32_t index, count = w.pickups.count
        cdef Item item
        if self.item_list is None or self.items_version != w.pickups.version + w.hazards.version:
            self.item_list, self.items_version = [], w.pickups.version + w.hazards.version
            for index in range(count + w.hazards.count):
                known = w.pickups.items[index] if index < count else w.hazards.items[index - count]
                item = Item.__new__(Item)
                item.put(known.id, known.box)
                item.kind, item.author = known.kind, self.id_in(known.author)
                self.item_list.append(item)
        return self.item_list[:]

    cpdef list shots(self):
        cdef const state.Shot* known
        cdef int32_t index
        cdef Shot shot
        cdef list shots = []
        for index in range(self.world.shot_count):
            known = &self.world.shots[index]
            if not known.unseen >> self.slot & 1:
                shot = Shot.__new__(Shot)
                shot.put(known.id, known.box)
                shot.dx, shot.dy, shot.gun = known.dx * SUBSTEPS, known.dy * SUBSTEPS, known.gun
                shot.author, shot.hits_author = self.id_in(known.author), known.hits_author
                shots.append(shot)
        return shots

    cpdef Tux nearest_enemy(self):
        cdef Tux other, nearest = None
        cdef int32_t distance, least = 4 * FAR
        for other in self.enemies:
            distance = abs(other.x - self.me.x) + abs(other.y - self.me.y)
            distance += FAR * (not other.visible)
            if other.alive and distance < least:
                nearest, least = other, distance
        return nearest

    cpdef bint can_step(self, int32_t direction) except -1:
        cdef Box box = self.own.now.box
        cdef Tux other
        if checked(direction) == STAY or not take_step(self.world, &self.own.now, direction, &box):
            return False
        for other in self.enemies:
            if other.visible and overlap(other.known.box, box) and self.me.bonus != GHOST:
                return False
        return True

    cpdef int32_t way_to(self, int32_t x, int32_t y) except -1:
        return self.router.way_to(self.world, &self.own.now, Tile(x, y))

    cpdef int32_t line_of_fire(self, int32_t x, int32_t y) except -1:
        x, y = clamp(x, -FAR, FAR), clamp(y, -FAR, FAR)
        return foresight.line_of_fire(self.world, self.slot, x, y)

    cpdef int32_t safe_ticks(self, int32_t direction=STAY, int32_t moves=FORESIGHT_TICKS) except -1:
        return foresight.safe_ticks(self.world, self.slot, checked(direction), max(moves, 0))

    cpdef bint move(self, int32_t direction) except -1:
        if checked(direction) == STAY:
            return False
        if self.own.move != STAY:
            return self.refuse(direction)
        self.own.move = direction
        return True

    cdef bint refuse(self, int32_t action) except -1:
        self.own.rejected += 1
        if self.world.keeps_refusals and self.own.rejected <= MAX_REFUSALS:
            self.draw.note(REFUSAL, f"turn-limit {ACTION_TEXTS[action]}")
        return False

    cdef bint set_trigger(self, int32_t trigger) except -1:
        if self.own.trigger != NOBODY:
            return self.refuse(trigger)
        self.own.trigger = trigger
        return True

    cpdef bint fire(self) except -1:
        return self.set_trigger(FIRE)

    cpdef bint switch(self) except -1:
        return self.set_trigger(SWITCH)

    def log(self, **values):
        self.draw.log_at(self.tick, values)

    @property
    def logs(self):
        return self.draw.flush()

    @property
    def layout(self):
        return self.engine.field.layout

    @property
    def random(self):
        if self.generator is None:
            self.generator = Random(int(self.engine.seed) * MAX_TUXES + self.slot)
        return self.generator
