"""One tick: commands, walking, pushing, thinking, wounds, and the verdict."""
from libc.stdint cimport int32_t, uint64_t

from core_ext.numeric cimport count_bits
from core_ext.tinyhold.commands cimport Command
from core_ext.tinyhold.journal cimport Journal, read_command
from core_ext.tinyhold.rules cimport PAWN, TICKS_PER_TURN
from core_ext.tinyhold.state cimport (
    ALARM_SLOTS,
    BUILDING,
    DECIDED,
    DRAW,
    FOLLOWING,
    GATHERING,
    HOLDING,
    IDLE,
    LIVING,
    MOVING,
    NEVER,
    RETURNING,
    RUNNING,
    STRUCK,
    TICK_LIMIT,
    Actor,
    Members,
    World,
    bit_of,
    is_unit,
    leave_set,
    members_of,
    next_member,
    stats_of,
    take_lowest,
    team_of,
    wake_at,
)


cdef bint apply_due_commands(World* w, Journal* journals) noexcept nogil:
    """Returns True if a player has surrendered."""
    cdef Command command
    cdef int32_t turn = w.tick // TICKS_PER_TURN, i, slot, fate
    cdef bint surrender = False
    if min(journals[0].due, journals[1].due, journals[2].due, journals[3].due) > w.tick:
        return False
    # The Thue-Morse sequence decides which side goes first. Simple alternation would always favour
    # the same side between bots that act every second turn.
    cdef int32_t first = count_bits(turn) & 1
    for i in range(w.player_count):
        slot = i ^ first
        while journals[slot].due <= w.tick:
            read_command(&journals[slot], &command)
            fate = apply_command(w, slot, &command)
            if w.notes:
                note_command(w, slot, &command, fate)
            surrender |= w.players[slot].surrendered
    return surrender


cdef inline void think(World* w, Actor* a) noexcept nogil:
    if not is_unit(a):
        if a.queue_length:
            produce(w, a)
        if stats_of(w, a).attacks:
            stand_guard(w, a)
    elif a.order == GATHERING:
        gather(w, a)
    elif a.order == BUILDING:
        build(w, a)
    elif a.order == RETURNING:
        return_load(w, a)
    elif a.order == FOLLOWING:
        follow_leader(w, a)
    elif a.order == HOLDING:
        stand_guard(w, a)
    elif a.order == MOVING:
        if not a.walking:
            become_idle(w, a)
    elif a.commanded:
        pursue_order(w, a)
    elif a.order != IDLE or a.type != PAWN or a.provoked or a.has_post:
        fight_freely(w, a)


cdef bint ring_alarms(World* w) noexcept nogil:
    """Let every actor that is due think. Returns True if there was any."""
    cdef int32_t page, slot = w.tick & (ALARM_SLOTS - 1)
    cdef uint64_t ringing
    cdef Actor* a
    cdef bint thought = False
    for page in range(w.page_count):
        ringing = w.pages[page].alarms[slot]
        w.pages[page].alarms[slot] = 0
        while ringing:
            a = take_lowest(w, page, &ringing)
            if a.wake <= w.tick:
                a.wake = NEVER
                think(w, a)
                thought = True
            elif a.wake != NEVER:
                w.pages[page].alarms[a.wake & (ALARM_SLOTS - 1)] |= bit_of(a)
    return thought


cdef void land_blows(World* w) noexcept nogil:
    cdef Members struck = members_of(STRUCK)
    cdef Actor* a
    cdef bint hurt
    while next_member(w, &struck):
        a = struck.actor
        leave_set(w, a, STRUCK)
        a.hp = min(a.hp - a.wounds, stats_of(w, a).max_hp)
        hurt, a.wounds = a.wounds > 0, 0
        if a.hp <= 0:
            w.players[a.owner].lost += 1
            w.players[w.actors[a.struck_by].owner].killed += 1
            remove_actor(w, a)
        elif hurt and a.order == IDLE and is_unit(a) and stats_of(w, a).attacks:
            a.provoked = True
            wake_at(w, a, w.tick + 1)


cdef void disband_surrendered(World* w) noexcept nogil:
    cdef Members living = members_of(LIVING)
    while next_member(w, &living):
        if w.players[living.actor.owner].surrendered:
            remove_actor(w, living.actor)


cdef inline void judge(World* w) noexcept nogil:
    cdef int32_t slot, standing = 0
    for slot in range(w.player_count):
        standing |= (w.players[slot].buildings > 0) << team_of(slot)
    if standing == 0:
        w.outcome = DRAW
    elif standing != 0b11:
        w.outcome, w.winner = DECIDED, standing >> 1
    elif w.tick >= w.max_ticks:
        w.outcome = TICK_LIMIT


cdef void run_until(World* w, Journal* journals, int32_t tick) noexcept nogil:
    cdef bint surrender
    while w.tick < tick and w.outcome == RUNNING:
        surrender = apply_due_commands(w, journals)
        w.tick += 1
        if surrender:
            disband_surrendered(w)
        move_walkers(w)
        if w.tick % PUSH_PERIOD == 0:
            push_apart(w)
        # A death or a felled tree wakes others, who think again within the tick.
        while ring_alarms(w):
            land_blows(w)
        w.unit_ticks += w.actor_count
        judge(w)
