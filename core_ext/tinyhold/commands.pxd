# What a command is. systems/commands.pxi checks and applies it.
from libc.stdint cimport int32_t


cdef enum:
    MAX_GROUP = 200

cdef enum Kind:
    MOVE, STOP, HOLD, GATHER, BUILD, REPAIR, ATTACK, ATTACK_MOVE, HEAL, FOLLOW
    TRAIN, CANCEL_TRAIN, RALLY, RALLY_CLEAR, SURRENDER, RETURN_RESOURCES
    KIND_COUNT

cdef enum Refusal:
    ACCEPTED, UNKNOWN_KIND, BAD_SHAPE, FOREIGN_SLOT, UNKNOWN_ENTITY, NOT_OWNER
    NOT_CARRYING, BAD_TARGET, OUT_OF_MAP, TURN_BUDGET, TURN_LIMIT

# A command's *fate* is a Refusal or one of these, in the order of `FATE_NAMES` in names.py.
cdef enum:
    REPLACED = TURN_LIMIT + 1
    MERGED, GAME_OVER, NO_UNIT_ABLE, CANNOT_AFFORD
    CANNOT_TRAIN, QUEUE_FULL, POPULATION_CAP, NOT_QUEUED
    BUILDING_LIMIT  # those that follow are this plus a placement's Problem

# A field that the command's kind does not use is 0.
cdef struct Command:
    int32_t kind
    int32_t subject  # the protocol's `target` or `building`; NOBODY means the nearest drop-off
    int32_t detail  # the protocol's `what` (as a type code), `index` or `sweep`
    int32_t x, y  # a tile, except that a MOVE gives world units
    int32_t unit_count
    int32_t units[MAX_GROUP]


cdef inline bint has_units(int32_t kind) noexcept nogil:
    return kind <= FOLLOW or kind == RETURN_RESOURCES


cdef inline bint has_building(int32_t kind) noexcept nogil:
    return TRAIN <= kind <= RALLY_CLEAR


cdef inline bint has_target(int32_t kind) noexcept nogil:
    return kind in (GATHER, REPAIR, ATTACK, HEAL, FOLLOW, RETURN_RESOURCES)


cdef inline bint has_place(int32_t kind) noexcept nogil:
    return kind in (MOVE, BUILD, ATTACK_MOVE, RALLY)


cdef inline bint has_detail(int32_t kind) noexcept nogil:
    return kind in (BUILD, ATTACK_MOVE, TRAIN, CANCEL_TRAIN)
