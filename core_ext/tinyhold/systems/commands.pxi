"""Validates commands from every source (section 7.1), and carries them out (section 7)."""
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memset

from core_ext.grid.bitgrid cimport Tile
from core_ext.tinyhold.commands cimport (
    ACCEPTED,
    ATTACK,
    ATTACK_MOVE,
    BAD_SHAPE,
    BAD_TARGET,
    BUILD,
    CANCEL_TRAIN,
    CANNOT_TRAIN,
    FOLLOW,
    GAME_OVER,
    GATHER,
    HEAL,
    HOLD,
    KIND_COUNT,
    MAX_GROUP,
    MOVE,
    NO_UNIT_ABLE,
    NOT_CARRYING,
    NOT_OWNER,
    OUT_OF_MAP,
    RALLY,
    REPAIR,
    RETURN_RESOURCES,
    STOP,
    SURRENDER,
    TRAIN,
    UNKNOWN_ENTITY,
    UNKNOWN_KIND,
    Command,
    Refusal,
    has_building,
    has_place,
    has_target,
    has_units,
)
from core_ext.tinyhold.rules cimport ACTOR_TYPES, PAWN, TILE_SHIFT, UNIT_TYPES
from core_ext.tinyhold.space cimport on_map
from core_ext.tinyhold.state cimport (
    ATTACKING,
    FOLLOWING,
    HEALING,
    HOLDING,
    IDLE,
    MAX_PAGES,
    MOVING,
    NOBODY,
    PAGE_SHIFT,
    RETURNING,
    Actor,
    World,
    actor_with_id,
    allied,
    bit_of,
    is_deposit,
    is_unit,
    stats_of,
)


cdef inline Tile place_of(const Command* command) noexcept nogil:
    cdef int32_t shift = TILE_SHIFT if command.kind == MOVE else 0
    return Tile(command.x >> shift, command.y >> shift)


cdef Refusal check_owned(const World* w, int32_t slot, int32_t entity_id) noexcept nogil:
    cdef const Actor* a = actor_with_id(w, entity_id)
    if a:
        return ACCEPTED if a.owner == slot else NOT_OWNER
    return NOT_OWNER if is_deposit(w, entity_id) else UNKNOWN_ENTITY


cdef Refusal check_return(const World* w, int32_t slot, const Command* command) noexcept nogil:
    cdef const Actor* dropoff = actor_with_id(w, command.subject)
    cdef Refusal refusal = check_owned(w, slot, command.subject)
    cdef int32_t i
    if command.subject != NOBODY:
        if refusal != ACCEPTED:
            return refusal
        if not dropoff.built or not stats_of(w, dropoff).accepts_goods:
            return BAD_TARGET
    for i in range(command.unit_count):
        if carries(actor_with_id(w, command.units[i])):
            return ACCEPTED
    return NOT_CARRYING


cdef Refusal check_command(const World* w, int32_t slot, const Command* command) noexcept nogil:
    """Check only shape and ownership. A command that the rules forbid is ignored when applied."""
    cdef int32_t kind = command.kind, i
    cdef Refusal refusal
    if not 0 <= kind < KIND_COUNT or not w.rules.allowed_commands >> kind & 1:
        return UNKNOWN_KIND
    if (
        (has_units(kind) and not 1 <= command.unit_count <= MAX_GROUP)
        or (kind == TRAIN and not 0 <= command.detail < UNIT_TYPES)
        or (kind == BUILD and not UNIT_TYPES <= command.detail < ACTOR_TYPES)
    ):
        return BAD_SHAPE
    for i in range(command.unit_count):
        refusal = check_owned(w, slot, command.units[i])
        if refusal != ACCEPTED:
            return refusal
    if has_building(kind):
        refusal = check_owned(w, slot, command.subject)
        if refusal != ACCEPTED:
            return refusal
    if kind == RETURN_RESOURCES:
        return check_return(w, slot, command)
    if has_target(kind) and check_owned(w, slot, command.subject) == UNKNOWN_ENTITY:
        return UNKNOWN_ENTITY
    if has_place(kind) and not on_map(w, place_of(command).x, place_of(command).y):
        return OUT_OF_MAP
    return ACCEPTED


cdef bint obeys(const World* w, const Actor* a, const Command* command) noexcept nogil:
    """Whether this unit can carry out the command. A unit that cannot keeps its old order."""
    cdef const Actor* target = actor_with_id(w, command.subject)
    cdef int32_t kind = command.kind
    if kind == GATHER:
        return a.type == PAWN and not target
    if kind == BUILD:
        return a.type == PAWN
    if kind == RETURN_RESOURCES:
        return carries(a)
    if not has_target(kind):
        return True
    if not target or target == a:
        return False
    if kind == REPAIR:
        return (
            a.type == PAWN
            and target.owner == a.owner
            and target.built
            and target.hp < stats_of(w, target).max_hp
        )
    if kind == ATTACK:
        return stats_of(w, a).attacks and not allied(a, target) and not target.hidden
    return is_unit(target) and (kind == FOLLOW or (stats_of(w, a).heals and allied(a, target)))


cdef int32_t select_units(const World* w, const Command* command, Actor** units) noexcept nogil:
    cdef uint64_t[MAX_PAGES] seen
    cdef int32_t count = 0, i
    cdef Actor* a
    memset(seen, 0, w.page_count * sizeof(uint64_t))
    for i in range(command.unit_count):
        a = actor_with_id(w, command.units[i])
        if is_unit(a) and not seen[a.index >> PAGE_SHIFT] & bit_of(a) and obeys(w, a, command):
            seen[a.index >> PAGE_SHIFT] |= bit_of(a)
            units[count] = a
            count += 1
    return count


cdef void order_unit(World* w, Actor* a, const Command* command) noexcept nogil:
    cdef int32_t kind = command.kind
    if kind == MOVE or kind == ATTACK_MOVE:
        begin_order(w, a, MOVING if kind == MOVE else ATTACKING, NOBODY)
        a.goal = a.post = place_of(command)
        a.has_goal = a.marching = True
        a.sweep = command.detail != 0
    elif kind == STOP or kind == HOLD:
        begin_order(w, a, IDLE if kind == STOP else HOLDING, NOBODY)
    elif kind == GATHER:
        order_gather(w, a, command.subject)
    elif kind == REPAIR:
        order_build(w, a, actor_with_id(w, command.subject))
    elif kind == ATTACK or kind == HEAL:
        begin_order(w, a, ATTACKING if kind == ATTACK else HEALING, command.subject)
    else:
        begin_order(w, a, FOLLOWING if kind == FOLLOW else RETURNING, command.subject)


cdef int32_t command_units(World* w, int32_t slot, const Command* command) noexcept nogil:
    cdef Actor* units[MAX_GROUP]
    cdef int32_t count = select_units(w, command, units), i, fate
    cdef Actor* site
    if not count:
        return NO_UNIT_ABLE
    if command.kind == BUILD:
        fate = site_for(w, slot, command.detail, place_of(command), &site)
        for i in range(count if site else 0):
            order_build(w, units[i], site)
        return fate
    for i in range(count):
        order_unit(w, units[i], command)
    if has_place(command.kind):
        send_group(w, units, count, place_of(command))
    return ACCEPTED


cdef int32_t command_building(World* w, Actor* building, const Command* command) noexcept nogil:
    if not stats_of(w, building).trains:
        return CANNOT_TRAIN
    if command.kind == TRAIN:
        return enqueue(w, building, command.detail)
    if command.kind == CANCEL_TRAIN:
        return cancel(w, building, command.detail)
    building.has_goal = command.kind == RALLY
    building.goal = place_of(command)
    return ACCEPTED


cdef void leave_out_lost(const World* w, int32_t slot, Command* command) noexcept nogil:
    """Online, units may die while their command waits. The others still obey it."""
    cdef int32_t kept = 0, i
    for i in range(command.unit_count):
        command.units[kept] = command.units[i]
        kept += check_owned(w, slot, command.units[i]) == ACCEPTED
    command.unit_count = kept


cdef int32_t apply_command(World* w, int32_t slot, Command* command) noexcept nogil:
    """Returns its fate; see commands.pxd."""
    cdef Refusal refusal
    if w.players[slot].surrendered:
        return GAME_OVER
    if w.sim_version >= 2 and command.unit_count:  # version 1 dropped the whole command
        leave_out_lost(w, slot, command)
        if not command.unit_count:
            return UNKNOWN_ENTITY
    # Check it again, because it may come from a file, or its target may have died while it waited.
    refusal = check_command(w, slot, command)
    if refusal != ACCEPTED:
        return refusal
    if command.kind == SURRENDER:
        w.players[slot].surrendered = True
        return ACCEPTED
    if has_units(command.kind):
        return command_units(w, slot, command)
    return command_building(w, actor_with_id(w, command.subject), command)
