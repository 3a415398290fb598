"""Placing, building and repairing."""
from libc.stdint cimport int32_t, int64_t

from core_ext.grid.bitgrid cimport Tile, is_open
from core_ext.tinyhold.commands cimport ACCEPTED, BUILDING_LIMIT, CANNOT_AFFORD, MERGED
from core_ext.tinyhold.rules cimport GOODS, TILE, Stats
from core_ext.tinyhold.space cimport (
    Area,
    Nearby,
    actors_in,
    cropped,
    deposit_area,
    footprint_at,
    footprint_of,
    grown,
    next_nearby,
    on_map,
    overlap,
    same_tile,
)
from core_ext.tinyhold.state cimport (
    AT_WORK,
    BUILDING,
    BUILDINGS,
    LIVING,
    Actor,
    Members,
    Player,
    World,
    actor_with_id,
    id_of,
    members_of,
    next_member,
    stats_of,
    wake_at,
)


cdef enum:
    REPAIR_STEPS = 20  # a full repair is paid for, and restores hit points, in this many steps


cdef Problem placement_problem(const World* w, int32_t building_type, Tile origin) noexcept nogil:
    if not on_map(w, origin.x, origin.y):
        return OFF_THE_MAP
    cdef Area area = footprint_at(&w.rules.stats[building_type], origin.x, origin.y)
    if not on_map(w, area.right - 1, area.bottom - 1):
        return BAD_TERRAIN

    cdef Area yard = grown(area, w.rules.building_clearance)
    cdef Nearby near = actors_in(
        cropped(w, grown(yard, w.rules.max_half_footprint // TILE + 1)), BUILDINGS, BUILDINGS
    )
    while next_nearby(w, &near):
        if overlap(yard, footprint_of(w, near.actor)):
            return BUILDING_TOO_NEAR
    cdef int32_t mine, x, y
    for mine in range(w.terrain.mine_count):
        if w.amounts[mine] and overlap(grown(area, w.rules.mine_clearance), deposit_area(w, mine)):
            return MINE_TOO_NEAR
    for y in range(area.top, area.bottom):
        for x in range(area.left, area.right):
            if not is_open(&w.passable, x, y) or not is_open(&w.terrain.buildable_ground, x, y):
                return BAD_TERRAIN
    near = actors_in(area, LIVING, LIVING)
    return UNIT_IN_THE_WAY if next_nearby(w, &near) else NO_PROBLEM


cdef Actor* own_site_at(
    const World* w, int32_t owner, int32_t building_type, Tile origin
) noexcept nogil:
    cdef Members buildings = members_of(BUILDINGS)
    cdef Actor* site
    while next_member(w, &buildings):
        site = buildings.actor
        if site.owner == owner and site.type == building_type and same_tile(site.post, origin):
            return NULL if site.built else site
    return NULL


cdef int32_t site_for(
    World* w, int32_t owner, int32_t building_type, Tile origin, Actor** site
) noexcept nogil:
    """Find the owner's unfinished site of that type and place, or make one if the rules allow it.

    Returns the command's fate. `site` is NULL if there is none.
    """
    cdef Player* player = &w.players[owner]
    cdef Problem problem
    site[0] = own_site_at(w, owner, building_type, origin)
    if site[0]:
        return MERGED if site[0].stood_at == w.tick else ACCEPTED  # a site stands from its placing
    if player.buildings >= w.rules.max_buildings:
        return BUILDING_LIMIT
    problem = placement_problem(w, building_type, origin)
    if problem != NO_PROBLEM:
        return BUILDING_LIMIT + <int32_t>problem
    if not pay(player, w.rules.stats[building_type].cost):
        return CANNOT_AFFORD
    site[0] = add_site(w, free_place(w), building_type, owner, origin)
    return ACCEPTED


cdef void order_build(World* w, Actor* a, const Actor* building) noexcept nogil:
    begin_order(w, a, BUILDING, id_of(w, building))
    a.repairing = building.built


cdef void raise_site(World* w, Actor* site) noexcept nogil:
    cdef const Stats* stats = stats_of(w, site)
    cdef int64_t growth = stats.max_hp - max(1, stats.max_hp * w.rules.site_hp_percent // 100)
    site.progress += 1
    site.hp += growth * site.progress // stats.work_ticks
    site.hp -= growth * (site.progress - 1) // stats.work_ticks
    if site.progress >= stats.work_ticks:
        finish_building(w, site)
        w.players[site.owner].built += 1


cdef inline int32_t repair_step(int32_t whole) noexcept nogil:
    return (whole + REPAIR_STEPS - 1) // REPAIR_STEPS


cdef bint mend(World* w, Actor* building) noexcept nogil:
    """Do one tick of repair. Returns False if the owner cannot pay for it."""
    cdef const Stats* stats = stats_of(w, building)
    cdef int32_t[GOODS] price
    cdef int32_t i
    if building.progress + 1 < repair_step(stats.work_ticks):
        building.progress += 1
        return True
    for i in range(GOODS):
        price[i] = repair_step(stats.repair_cost[i])
    if not pay(&w.players[building.owner], price):
        return False
    building.progress = 0
    building.hp = min(building.hp + repair_step(stats.max_hp), stats.max_hp)
    return True


cdef inline bint needs_work(const World* w, const Actor* a, const Actor* building) noexcept nogil:
    return building.hp < stats_of(w, building).max_hp if a.repairing else not building.built


cdef void build(World* w, Actor* a) noexcept nogil:
    cdef Actor* building = actor_with_id(w, a.target)
    if not building or not needs_work(w, a, building):
        become_idle(w, a)
        return
    if a.phase != AT_WORK and approach(w, a, footprint_of(w, building)) != THERE:
        return
    a.phase = AT_WORK
    wake_at(w, a, w.tick + 1)
    if building.worked_at != w.tick:
        building.worked_at, building.builders = w.tick, 0
    building.builders += 1
    if building.builders > w.rules.max_builders:
        return
    if not a.repairing:
        raise_site(w, building)
    elif not mend(w, building):
        become_idle(w, a)
