"""Keeps a local World up to date from the snapshots of a game that runs elsewhere."""
from libc.stdint cimport int32_t
from libc.string cimport memset

from core_ext.grid.bitgrid cimport Tile
from core_ext.tinyhold.actor_loading cimport clamped, clamped_tile, load_building, load_unit
from core_ext.tinyhold.engine cimport Engine
from core_ext.tinyhold.ground_loading cimport find_deposit, load_buildable, load_passable, restock
from core_ext.tinyhold.landscape cimport facing_at
from core_ext.tinyhold.rules cimport (
    ACTOR_TYPES,
    CASTLE,
    GOLD,
    GOLDMINE,
    TREE,
    TYPE_COUNT,
    UNIT_TYPES,
    WOOD,
)
from core_ext.tinyhold.simulation cimport (
    add_site,
    add_unit,
    free_place,
    remove_actor,
    remove_deposit,
)
from core_ext.tinyhold.state cimport (
    ALARM_SLOTS,
    NEVER,
    NOBODY,
    Actor,
    Player,
    World,
    actor_with_id,
    id_of,
    is_unit,
    pop_cap,
)

from operator import attrgetter

from core_ext.tinyhold.names import TYPE_CODES

cdef enum:
    MAX_AMOUNT = 0xFFFF
    MAX_NUMBER = 1_000_000_000

cdef dict CODES = TYPE_CODES


cdef class SnapshotLoader:
    """`engine` must start without bases. `slots` maps each of the remote game's slots to ours.

    An entity keeps the remote game's id and uid wherever they fit our numbering. They always do
    if the remote game is this arena.
    """
    cdef Engine engine
    cdef dict slots
    cdef readonly dict our_ids  # by the game's id
    cdef dict their_ids
    cdef dict actor_snaps  # the latest EntitySnap of each actor, by the game's id
    cdef dict deposit_uids  # the game's uid of each deposit, by the game's id
    cdef int32_t placed_mines  # the mines from this id on are spare, and have no place yet
    cdef bytes passable  # the latest grid, if any
    cdef int32_t passable_revision  # our `grid_revision` when that grid was last applied

    def __cinit__(self, Engine engine not None, slots):
        cdef World* w = engine.ready()
        cdef int32_t slot
        if w.actor_end or sorted(slots.values()) != list(range(w.player_count)):
            raise ValueError("snapshots need an engine without bases, and all of its slots")
        self.engine, self.slots = engine, dict(slots)
        self.our_ids, self.their_ids, self.actor_snaps, self.deposit_uids = {}, {}, {}, {}
        self.placed_mines = min(len(engine.landscape.layout.mines), w.terrain.mine_count)
        for slot in range(w.player_count):
            w.players[slot].facing = facing_at(w.terrain, w.terrain.spawns[slot])
            w.players[slot].housing = w.rules.start_pop_cap - w.rules.stats[CASTLE].pop_cap

    def load(self, snapshot):
        """Apply a Snapshot or a delta. The first call must give a whole snapshot."""
        cdef World* w = self.engine.ready()
        cdef int32_t deposit
        cdef bint first = not self.our_ids
        w.tick = clamped(snapshot.tick, w.tick, MAX_NUMBER)
        gone = snapshot.removed
        if gone is None:
            gone = sorted(self.our_ids.keys() - {snap.id for snap in snapshot.entities})
        for their_id in gone:
            self.remove(w, their_id)
        arrivals = [snap for snap in snapshot.entities if not self.update(w, snap)]
        self.clear_queues_and_alarms(w)
        for snap in sorted(arrivals, key=attrgetter("uid")):
            self.add(w, snap)
        for deposit in range(w.first_actor_id if first else 0):
            if deposit not in self.their_ids and w.amounts[deposit]:
                remove_deposit(w, deposit)
        if self.passable is not None and self.passable_revision != w.grid_revision:
            load_passable(w, self.passable)
            self.passable_revision = w.grid_revision
        self.load_actors(w)
        for snap in snapshot.players:
            if snap.slot in self.slots:
                self.load_player(w, &w.players[<int32_t>self.slots[snap.slot]], snap)

    def load_grids(self, bytes passable not None, bytes buildable not None):
        """Take the grids for the next snapshot. Give either every change of them, or none."""
        cdef World* w = self.engine.ready()
        if not len(passable) == len(buildable) == w.terrain.width * w.terrain.height:
            raise ValueError("a grid has another size than the map")
        load_buildable(w, passable, buildable)
        self.passable, self.passable_revision = passable, -1

    def with_game_ids(self, dict command not None):
        """Replace our ids by the remote game's, in a command from `Engine.take_commands`."""
        for field in ("target", "building"):
            if field in command:
                command[field] = self.their_ids[command[field]]
        if "units" in command:
            command["units"] = [self.their_ids[unit] for unit in command["units"]]
        return command

    cdef int remove(self, World* w, their_id) except -1:
        if their_id not in self.our_ids:
            return 0
        cdef int32_t our_id = self.our_ids.pop(their_id)
        del self.their_ids[our_id]
        if self.actor_snaps.pop(their_id, None) is not None:
            remove_actor(w, actor_with_id(w, our_id))
        else:
            del self.deposit_uids[their_id]
            remove_deposit(w, our_id)
        return 0

    cdef bint update(self, World* w, snap) except -1:
        """Update a known entity. Returns False for a new one, even if it reuses an old id."""
        their_id = snap.id
        if self.deposit_uids.get(their_id) == snap.uid:
            w.amounts[<int32_t>self.our_ids[their_id]] = clamped(snap.amount, 1, MAX_AMOUNT)
            return True
        known = self.actor_snaps.get(their_id)
        if known is not None and known.uid == snap.uid:
            self.actor_snaps[their_id] = snap
            return True
        self.remove(w, their_id)
        return False

    cdef void clear_queues_and_alarms(self, World* w) noexcept:
        """Empty the queues and the alarms, which `load_actors` fills again."""
        cdef int32_t i, code
        for i in range(w.player_count):
            w.players[i].pop = 0
            for code in range(UNIT_TYPES):
                w.players[i].pop += w.players[i].counts[code]
        for i in range(w.actor_end):
            w.actors[i].queue_length, w.actors[i].wake = 0, NEVER
        for i in range(w.page_count):
            memset(w.pages[i].alarms, 0, ALARM_SLOTS * sizeof(w.pages[i].alarms[0]))

    cdef int add(self, World* w, snap) except -1:
        """Add a new entity, unless our rules lack its type or our limits leave no room for it."""
        cdef int32_t code = CODES.get(snap.type, TYPE_COUNT), our_id = NOBODY
        if snap.id in self.our_ids or (code >= UNIT_TYPES and snap.origin is None):
            return 0
        if code == TREE or code == GOLDMINE:
            our_id = find_deposit(w, code, clamped_tile(w, snap.origin), &self.placed_mines)
            if our_id == NOBODY or our_id in self.their_ids:
                return 0
            restock(w, our_id, clamped(snap.amount, 1, MAX_AMOUNT))
            self.deposit_uids[snap.id] = snap.uid
        elif code < ACTOR_TYPES and snap.owner in self.slots:
            our_id = self.add_actor(w, snap, code, self.slots[snap.owner])
        if our_id != NOBODY:
            self.our_ids[snap.id], self.their_ids[our_id] = our_id, snap.id
        return 0

    cdef int32_t add_actor(self, World* w, snap, int32_t code, int32_t owner) except -2:
        cdef int32_t place = clamped(snap.id, NOBODY, MAX_NUMBER) - w.first_actor_id
        cdef Tile origin
        if not 0 <= place < w.capacity or actor_with_id(w, w.first_actor_id + place):
            place = free_place(w)
        w.next_uid = max(w.next_uid, clamped(snap.uid, 0, MAX_NUMBER))
        if code < UNIT_TYPES:
            if w.players[owner].pop >= w.rules.max_pop_cap:
                return NOBODY
            add_unit(w, place, code, owner, 0, 0)
        else:
            origin = clamped_tile(w, snap.origin)
            if (
                w.players[owner].buildings >= w.rules.max_buildings
                or origin.x + w.rules.stats[code].width > w.terrain.width
                or origin.y + w.rules.stats[code].height > w.terrain.height
            ):
                return NOBODY
            add_site(w, place, code, owner, origin)
        self.actor_snaps[snap.id] = snap
        return id_of(w, &w.actors[place])

    cdef int load_actors(self, World* w) except -1:
        """Buildings come first: whether a worker builds or repairs depends on them."""
        cdef Actor* a
        for their_id, snap in self.actor_snaps.items():
            a = actor_with_id(w, self.our_ids[their_id])
            if not is_unit(a):
                load_building(w, a, snap)
        for their_id, snap in self.actor_snaps.items():
            a = actor_with_id(w, self.our_ids[their_id])
            if is_unit(a):
                target = None if snap.order is None else snap.order.target
                load_unit(w, a, snap, self.our_ids.get(target, NOBODY))
        return 0

    cdef int load_player(self, World* w, Player* player, snap) except -1:
        player.goods[GOLD] = clamped(snap.gold, 0, MAX_NUMBER)
        player.goods[WOOD] = clamped(snap.wood, 0, MAX_NUMBER)
        player.pop = max(player.pop, clamped(snap.pop, 0, w.rules.max_pop_cap))
        if pop_cap(w, player) != snap.pop_cap:
            player.housing = clamped(snap.pop_cap, 0, MAX_NUMBER)
        return 0
