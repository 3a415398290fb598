"""Replays a game once, and keeps its facts."""
cimport cython
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

from core_ext.tinyhold.camera cimport Camera
from core_ext.tinyhold.command_json cimport MAX_COMMAND_TEXT, put_command
from core_ext.tinyhold.commands cimport GAME_OVER, Command
from core_ext.tinyhold.engine cimport Engine
from core_ext.tinyhold.journal cimport Journal, read_command
from core_ext.tinyhold.notes cimport DIED, TRAINED, Applied, Event, Notes, Rows, add_row
from core_ext.tinyhold.rules cimport ACTOR_TYPES, TILE_SHIFT
from core_ext.tinyhold.simulation cimport run_until
from core_ext.tinyhold.state cimport MAX_PLAYERS, NEVER, NOBODY, RUNNING, Actor, World, team_of
from core_ext.tinyhold.survey cimport (
    STEP,
    Count,
    Glance,
    Moment,
    Seen,
    describe_moment,
    join_battle,
    take_count,
    take_glance,
)

import numpy as np


cdef enum:
    MAX_COUNTS = 20_000  # a longer game is counted in longer steps

cdef struct Order:
    int64_t tick, slot, kind, fate
    int64_t text_end  # the offset at which its JSON ends


cdef list fields(str names, kind="i8"):
    return [(name, kind) for name in names.split()]


cdef tuple BY_TYPE = ("i8", ACTOR_TYPES)
cdef object EVENT = np.dtype(fields("tick what slot type uid place tx ty killer is_finished", "i4"))
cdef object ORDER = np.dtype(fields("tick slot kind fate text_end"))
cdef object COUNT = np.dtype(fields("tick") + fields("number health", BY_TYPE) + fields(
    "worth coming gold wood gathered pop pop_cap full halls started idle_halls idle_castles "
    "blocked_halls blocked_castles on_gold on_wood idle_workers fighting attacking advance "
    "army_x army_y"
))
cdef object STANDING = np.dtype(
    fields("near far far_tiles", BY_TYPE) + fields("worth sites queued gold wood gathered")
)
cdef object MOMENT = np.dtype(
    fields("tick died_at count battle team type is_finished tx ty base") + [("sides", STANDING, 2)]
)
assert (EVENT.itemsize, ORDER.itemsize) == (sizeof(Event), sizeof(Order))
assert (COUNT.itemsize, MOMENT.itemsize) == (sizeof(Count), sizeof(Moment))


cdef bytes bytes_of(const Rows* rows):
    if rows.is_short:
        raise MemoryError
    return rows.data[:rows.size] if rows.size else b""


@cython.final
cdef class Chronicle:
    """Call `play` or `follow`, once. `surveys` adds the counts and the moments of survey.pxd."""
    cdef readonly Engine engine
    cdef Notes notes
    cdef Journal readers[MAX_PLAYERS]  # the engine's journals as they were at the start
    cdef Glance glance  # its `seen` is NULL without a survey
    cdef Rows count_rows, moment_rows
    cdef size_t events_done  # how many of the notes' events have their tick
    cdef int32_t counted_at, count_at, step
    cdef int32_t battle_count
    cdef bint has_given_up[MAX_PLAYERS]

    def __cinit__(self, Engine engine not None, *, bint surveys=False, bint orders=False):
        cdef const World* w = engine.ready()
        self.engine, self.readers, self.step = engine, engine.journals, STEP
        self.counted_at, self.count_at = NOBODY, w.tick
        if surveys:
            self.glance.seen = <Seen*>calloc(w.capacity, sizeof(Seen))
        if orders:
            self.notes.taken_by = <int32_t*>calloc(w.capacity, sizeof(int32_t))
        if (surveys and not self.glance.seen) or (orders and not self.notes.taken_by):
            raise MemoryError

    def __dealloc__(self):
        free(self.glance.seen)
        free(self.notes.taken_by)
        free(self.notes.events.data)
        free(self.notes.commands.data)
        free(self.count_rows.data)
        free(self.moment_rows.data)

    def play(self, int32_t ticks, Camera camera=None, int32_t frame_step=1):
        """Simulate the engine's commands up to that tick. The engine's `camera` films meanwhile."""
        cdef World* w = self.engine.ready()
        cdef int32_t filmed_at = w.tick
        if camera is not None and camera.engine is not self.engine:
            raise ValueError("the camera films another engine")
        self.step = STEP * (1 + max(ticks, 0) // (STEP * MAX_COUNTS))
        self.engine.running, w.notes = True, &self.notes
        try:
            with nogil:
                self.catch_up(w)
                while w.tick < ticks and w.outcome == RUNNING:
                    run_until(w, self.engine.journals, w.tick + 1)
                    self.catch_up(w)
                    if camera is not None and w.tick - filmed_at >= frame_step:
                        filmed_at = w.tick
                        camera.film(w)
                if camera is not None and w.tick > filmed_at:
                    camera.film(w)
                self.finish(w)
        finally:
            self.engine.running, w.notes = False, NULL
        return self

    def follow(self, loads):
        """For an engine that follows snapshots. Each step of `loads` loads the next one."""
        cdef World* w = self.engine.ready()
        self.catch_up(w)
        w.notes = &self.notes
        try:
            for _ in loads:
                self.catch_up(self.engine.ready())
        finally:
            w.notes = NULL
        self.finish(w)
        return self

    def events(self):
        return np.frombuffer(bytes_of(&self.notes.events), EVENT)

    def counts(self):
        """By time, and then by team."""
        return np.frombuffer(bytes_of(&self.count_rows), COUNT).reshape(-1, 2)

    def moments(self):
        return np.frombuffer(bytes_of(&self.moment_rows), MOMENT)

    def orders(self):
        """Each command with its fate, and the JSON of them all, end to end."""
        cdef const Applied* applied = <Applied*>self.notes.commands.data
        cdef Journal[MAX_PLAYERS] readers = self.readers
        cdef Rows orders = Rows(NULL, 0, 0, self.notes.commands.is_short)
        cdef Rows text = Rows(NULL, 0, 0, False)
        cdef size_t index
        cdef int32_t slot
        self.engine.ready()
        for slot in range(MAX_PLAYERS):
            readers[slot].data = self.engine.journals[slot].data  # it may have moved
        with nogil:
            for index in range(self.notes.commands.size // sizeof(Applied)):
                slot = applied[index].slot
                list_order(&readers[slot], slot, applied[index].fate, &orders, &text)
            for slot in range(MAX_PLAYERS):
                while readers[slot].due != NEVER:
                    list_order(&readers[slot], slot, GAME_OVER, &orders, &text)
        try:
            return np.frombuffer(bytes_of(&orders), ORDER), bytes_of(&text)
        finally:
            free(orders.data)
            free(text.data)

    cdef inline void catch_up(self, const World* w) noexcept nogil:
        if self.notes.events.size > self.events_done * sizeof(Event):
            self.date_events(w)
        if self.glance.seen:
            take_glance(w, &self.glance)
            if w.tick >= self.count_at:
                self.count(w)

    cdef void finish(self, const World* w) noexcept nogil:
        if self.glance.seen and w.tick > self.counted_at:
            self.count(w)

    cdef void count(self, const World* w) noexcept nogil:
        cdef Count* teams = <Count*>add_row(&self.count_rows, 2 * sizeof(Count))
        if teams:
            take_count(w, &self.glance, teams)
        self.counted_at = w.tick
        self.count_at = w.tick + self.step - (w.tick - self.count_at) % self.step

    cdef void date_events(self, const World* w) noexcept nogil:
        """What a player takes along when it gives up does not die, so those events are dropped."""
        cdef Event* events = <Event*>self.notes.events.data
        cdef Event event
        cdef const Actor* a
        cdef size_t index
        for index in range(self.events_done, self.notes.events.size // sizeof(Event)):
            event, a = events[index], &w.actors[events[index].place]
            event.tick = w.tick
            if event.what == TRAINED and a.uid == event.uid:  # a snapshot's unit is placed later
                event.tx, event.ty = a.x >> TILE_SHIFT, a.y >> TILE_SHIFT
            if event.what == DIED and w.players[event.slot].surrendered:
                if not self.has_given_up[event.slot]:
                    self.has_given_up[event.slot], event.type = True, NOBODY
                    self.add_moment(w, &event)
                continue
            if event.what == DIED:
                self.add_moment(w, &event)
            events[self.events_done] = event
            self.events_done += 1
        self.notes.events.size = self.events_done * sizeof(Event)

    cdef void add_moment(self, const World* w, const Event* event) noexcept nogil:
        cdef Moment* moment = NULL
        if self.glance.seen:
            moment = <Moment*>add_row(&self.moment_rows, sizeof(Moment))
        if not moment:
            return
        moment.died_at, moment.count = w.tick, self.count_rows.size // (2 * sizeof(Count))
        moment.team, moment.type = team_of(event.slot), event.type
        moment.tx, moment.ty, moment.is_finished = event.tx, event.ty, event.is_finished
        moment.battle = NOBODY
        describe_moment(w, &self.glance, moment)
        if event.type != NOBODY:
            moments = <Moment*>self.moment_rows.data
            join_battle(moments, moment - moments, &self.battle_count)


cdef void list_order(
    Journal* reader, int32_t slot, int32_t fate, Rows* orders, Rows* text
) noexcept nogil:
    cdef Command command
    cdef char[MAX_COMMAND_TEXT] json
    read_command(reader, &command)
    cdef size_t size = put_command(json, &command) - <char*>json
    cdef Order* order = <Order*>add_row(orders, sizeof(Order))
    cdef void* copy = add_row(text, size)
    if order and copy:
        memcpy(copy, json, size)
        order[0] = Order(reader.read_tick, slot, command.kind, fate, text.size)
