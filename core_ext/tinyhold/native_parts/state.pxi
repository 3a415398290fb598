"""Copies what a view shows into a native bot's structures."""
from libc.stdint cimport int32_t
from libc.string cimport memset

from core_ext.tinyhold.native_api cimport TH_NONE, th_entity, th_player, th_status, th_tile
from core_ext.tinyhold.rules cimport GOLD, MANA_ONE, TILE, WOOD
from core_ext.tinyhold.shown cimport cooldown_left, shown_target, shows_goal, train_progress
from core_ext.tinyhold.simulation cimport mana_now
from core_ext.tinyhold.space cimport Area, deposit_area, deposit_type, footprint_of
from core_ext.tinyhold.state cimport (
    ATTACKING,
    DECIDED,
    GATHERING,
    LIVING,
    RUNNING,
    Actor,
    Members,
    Player,
    World,
    id_of,
    is_unit,
    members_of,
    next_member,
    pop_cap,
    stats_of,
)
from core_ext.tinyhold.view cimport View


cdef inline void clear_entity(th_entity* e) noexcept:
    memset(e, 0, sizeof(th_entity))
    e.owner = e.target_id = TH_NONE
    e.goal = e.destination = e.origin = e.size = th_tile(TH_NONE, TH_NONE)


cdef inline void copy_footprint(Area area, th_entity* e) noexcept:
    e.origin = th_tile(area.left, area.top)
    e.size = th_tile(area.right - area.left, area.bottom - area.top)


cdef inline void copy_deposit(const World* w, int32_t deposit, th_entity* e) noexcept:
    cdef Area area = deposit_area(w, deposit)
    clear_entity(e)
    copy_footprint(area, e)
    e.id, e.uid, e.type = deposit, deposit + 1, 1 << deposit_type(w, deposit)
    e.x, e.y = (area.left + area.right) * (TILE // 2), (area.top + area.bottom) * (TILE // 2)
    e.amount = w.amounts[deposit]


cdef inline int copy_actor(View view, const Actor* a, th_entity* e) except -1:
    cdef const World* w = &view.engine.world
    cdef int32_t i
    clear_entity(e)
    e.id, e.uid, e.owner, e.type = id_of(w, a), a.uid, a.owner, 1 << a.type
    e.x, e.y, e.hp, e.max_hp = a.x, a.y, a.hp, stats_of(w, a).max_hp
    if shows_goal(a):
        e.goal = th_tile(a.goal.x, a.goal.y)
    if not is_unit(a):
        copy_footprint(footprint_of(w, a), e)
        e.built, e.build_progress = a.built, a.progress
        e.queued, e.train_progress = a.queue_length, train_progress(w, a)
        for i in range(a.queue_length):
            e.queue[i] = 1 << a.queue[i]
        return 0
    e.order, e.target_id, e.cooldown = a.order + 1, shown_target(w, a), cooldown_left(w, a)
    e.hidden, e.sweep = a.hidden, a.order == ATTACKING and a.sweep
    e.carried_gold, e.carried_wood = a.load[GOLD], a.load[WOOD]
    if a.walking:
        e.walking, e.stalled_ticks = True, a.stalled
        e.destination = th_tile(a.destination.x, a.destination.y)
    if a.order == GATHERING:
        e.gathering, e.phase = 1 << a.deposit_type, a.phase + 1
    if stats_of(w, a).max_mana:
        e.mana = mana_now(w, a) // MANA_ONE
    if e.cooldown and stats_of(w, a).recovery:
        e.recovery_left = view.wrap(a).recovery_left
    if stats_of(w, a).aim:
        e.aim_left = view.wrap(a).aim_left  # the view's estimate, since the protocol hides the aim
    return 0


cdef int32_t copy_all(View view, th_entity* out, int32_t room) except -1:
    cdef const World* w = view.engine.ready()
    cdef Members living = members_of(LIVING)
    cdef int32_t mine, count = 0
    for mine in range(w.terrain.mine_count):
        if w.amounts[mine]:
            if count < room:
                copy_deposit(w, mine, &out[count])
            count += 1
    while next_member(w, &living):
        if count < room:
            copy_actor(view, living.actor, &out[count])
        count += 1
    return count


cdef int copy_status(View view, th_status* s) except -1:
    cdef const World* w = view.engine.ready()
    cdef const Player* player
    cdef int32_t i
    s.seed, s.slot, s.team, s.delay = view.engine.seed, view.slot, view.team, view.delay
    s.tick, s.turn, s.width, s.height = view.tick, view.turn, view.width, view.height
    s.gold, s.wood, s.pop, s.pop_cap = view.gold, view.wood, view.pop, view.pop_cap
    s.is_over, s.winner = w.outcome != RUNNING, w.winner if w.outcome == DECIDED else TH_NONE
    s.player_count, s.entity_count = w.player_count, w.actor_count
    for i in range(w.terrain.mine_count):
        s.entity_count += w.amounts[i] > 0
    for i in range(w.player_count):
        player = &w.players[i]
        s.players[i] = th_player(
            player.goods[GOLD],
            player.goods[WOOD],
            player.pop,
            pop_cap(w, player),
            player.buildings,
            th_tile(w.terrain.spawns[i].x, w.terrain.spawns[i].y),
        )
    return 0
