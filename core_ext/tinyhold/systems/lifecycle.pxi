"""Entities coming into the world and leaving it, with all the bookkeeping that follows."""
from libc.stdint cimport int32_t
from libc.string cimport memset

from core_ext.grid.bitgrid cimport Tile, set_open
from core_ext.grid.regions cimport area_closed, area_opened
from core_ext.numeric cimport lowest_bit
from core_ext.tinyhold.notes cimport BEGAN, BUILT, DIED, TRAINED
from core_ext.tinyhold.rules cimport GOODS, TILE, TREE, Stats
from core_ext.tinyhold.space cimport (
    Area,
    deposit_area,
    deposit_type,
    footprint_of,
    reindex,
    tile_of,
)
from core_ext.tinyhold.state cimport (
    BUILDINGS,
    DROPOFFS,
    JOSTLED,
    LIVING,
    NEVER,
    NOBODY,
    ON_FIELD,
    PAGE_SHIFT,
    RETURNING,
    SET_COUNT,
    TEAM_0,
    TO_DROPOFF,
    UNITS,
    WALKING,
    Actor,
    Members,
    Player,
    World,
    id_of,
    is_unit,
    join_set,
    leave_set,
    members_of,
    next_member,
    stats_of,
    team_of,
    wake_at,
)
from core_ext.tinyhold.world cimport use_places_up_to


cdef int32_t free_place(const World* w) noexcept nogil:
    """The lowest unused place. The caps on population and buildings guarantee that there is one."""
    cdef int32_t page
    for page in range(w.page_count):
        if ~w.pages[page].sets[LIVING]:
            return (page << PAGE_SHIFT) + lowest_bit(~w.pages[page].sets[LIVING])
    return w.page_count << PAGE_SHIFT


cdef inline Tile nowhere(const World* w) noexcept nogil:
    return Tile(w.passable.width, w.passable.height)


cdef Actor* add_actor(
    World* w, int32_t place, int32_t actor_type, int32_t owner, int32_t x, int32_t y
) noexcept nogil:
    use_places_up_to(w, place)
    cdef Actor* a = &w.actors[place]
    memset(a, 0, sizeof(Actor))
    a.index, a.uid, a.type, a.owner = place, w.next_uid, actor_type, owner
    a.x, a.y = x, y
    a.target = NOBODY
    a.wake = NEVER
    a.stood_at = a.mana_at = w.tick
    w.next_uid += 1
    w.actor_count += 1
    w.players[owner].counts[actor_type] += 1
    join_set(w, a, LIVING)
    join_set(w, a, ON_FIELD)
    join_set(w, a, TEAM_0 + team_of(owner))
    reindex(w, a, nowhere(w), tile_of(a))
    return a


cdef Actor* add_unit(
    World* w, int32_t place, int32_t unit_type, int32_t owner, int32_t x, int32_t y
) noexcept nogil:
    cdef Actor* a = add_actor(w, place, unit_type, owner, x, y)
    a.hp = stats_of(w, a).max_hp
    a.mana = stats_of(w, a).max_mana
    w.players[owner].pop += 1
    join_set(w, a, UNITS)
    join_set(w, a, JOSTLED)
    wake_at(w, a, w.tick + 1)
    if w.notes:
        note_event(w, a, TRAINED)
    return a


cdef void set_passable(World* w, Area area, bint passable) noexcept nogil:
    cdef int32_t x, y, width = area.right - area.left, height = area.bottom - area.top
    for y in range(area.top, area.bottom):
        for x in range(area.left, area.right):
            set_open(&w.passable, x, y, passable)
    if passable:
        area_opened(w.regions, &w.passable, area.left, area.top, width, height)
    else:
        area_closed(w.regions, &w.passable, area.left, area.top, width, height)
    w.grid_revision += 1


cdef Actor* add_site(
    World* w, int32_t place, int32_t building_type, int32_t owner, Tile origin
) noexcept nogil:
    cdef const Stats* stats = &w.rules.stats[building_type]
    cdef Actor* site = add_actor(
        w,
        place,
        building_type,
        owner,
        origin.x * TILE + stats.width * (TILE // 2),
        origin.y * TILE + stats.height * (TILE // 2),
    )
    site.post = origin
    site.hp = max(1, stats.max_hp * w.rules.site_hp_percent // 100)
    w.players[owner].buildings += 1
    join_set(w, site, BUILDINGS)
    set_passable(w, footprint_of(w, site), False)
    reroute_around(w, footprint_of(w, site))
    if w.notes:
        note_event(w, site, BEGAN)
    return site


cdef void finish_building(World* w, Actor* building) noexcept nogil:
    building.built = True
    building.progress = 0
    w.players[building.owner].housing += stats_of(w, building).pop_cap
    if stats_of(w, building).accepts_goods:
        join_set(w, building, DROPOFFS)
    wake_at(w, building, w.tick + 1)
    if w.notes:
        note_event(w, building, BUILT)


cdef void set_hidden(World* w, Actor* a, bint hidden) noexcept nogil:
    a.hidden = hidden
    if hidden:
        leave_set(w, a, UNITS)
        leave_set(w, a, ON_FIELD)
    else:
        join_set(w, a, UNITS)
        join_set(w, a, ON_FIELD)
        join_set(w, a, JOSTLED)


cdef void release_target(World* w, int32_t entity_id) noexcept nogil:
    """Make all who targeted the entity think again in this tick, so no snapshot shows it as one."""
    cdef Members living = members_of(LIVING)
    while next_member(w, &living):
        if living.actor.target == entity_id:
            living.actor.target = NOBODY
            stop_walk(w, living.actor)
            wake_at(w, living.actor, w.tick)


cdef void redirect_carriers(World* w, int32_t owner) noexcept nogil:
    """After a drop-off is destroyed, make the workers who are delivering a load choose again."""
    cdef Members walkers = members_of(WALKING)
    cdef Actor* a
    while next_member(w, &walkers):
        a = walkers.actor
        if a.owner == owner and (a.order == RETURNING or a.phase == TO_DROPOFF):
            stop_walk(w, a)
            wake_at(w, a, w.tick)


cdef void remove_actor(World* w, Actor* a) noexcept nogil:
    cdef Player* player = &w.players[a.owner]
    cdef int32_t i
    if w.notes:
        note_event(w, a, DIED)
    player.counts[a.type] -= 1
    player.pop -= is_unit(a) + a.queue_length
    for i in range(GOODS):
        player.dropped[i] += a.load[i]
    if not is_unit(a):
        player.buildings -= 1
        player.housing -= stats_of(w, a).pop_cap if a.built else 0
        set_passable(w, footprint_of(w, a), True)
        if stats_of(w, a).accepts_goods:
            redirect_carriers(w, a.owner)
    for i in range(SET_COUNT):
        leave_set(w, a, i)
    reindex(w, a, tile_of(a), nowhere(w))
    a.uid = 0
    a.wake = NEVER
    w.actor_count -= 1
    release_target(w, id_of(w, a))


cdef void remove_deposit(World* w, int32_t deposit) noexcept nogil:
    cdef Area area = deposit_area(w, deposit)
    w.amounts[deposit] = 0
    if deposit_type(w, deposit) == TREE:
        set_open(&w.trees, area.left, area.top, False)
    set_passable(w, area, True)
    release_target(w, deposit)
