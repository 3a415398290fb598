# Declares tinyhold.h, which explains all of this.
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t


cdef extern from "tinyhold.h":
    ctypedef int64_t th_view
    ctypedef uint16_t th_kind

    enum:
        TH_NONE, TH_ANY
        TH_ALL, TH_ENTITY, TH_ATTACKERS, TH_NEAREST_MINE, TH_NEAREST_TREE, TH_NEAREST_ENEMY
        TH_NEAREST, TH_NEAREST_BY_PATH, TH_OWN_NEAR, TH_ENEMIES_NEAR, TH_TREES_NEAR
        TH_PATH, TH_FIND_SITE, TH_CENTRE
        TH_DISTANCE, TH_WALKING_DISTANCE, TH_GAP, TH_IN_RANGE, TH_PASSABLE, TH_CAN_BUILD
        TH_CAN_AFFORD, TH_IN_TRAINING, TH_DAMAGE, TH_WORTH, TH_RULE, TH_PARAMETER
        TH_MOVE, TH_STOP, TH_HOLD, TH_GATHER, TH_BUILD, TH_REPAIR, TH_ATTACK, TH_ATTACK_MOVE
        TH_HEAL, TH_FOLLOW, TH_TRAIN, TH_CANCEL_TRAIN, TH_RALLY, TH_RALLY_CLEAR, TH_SURRENDER
        TH_RETURN_RESOURCES
        TH_LOG, TH_LINE, TH_CIRCLE, TH_LABEL, TH_MARK, TH_EVERY_TURNS

    ctypedef struct th_tile:
        int32_t x, y

    ctypedef struct th_place:
        int32_t id
        th_tile tile

    ctypedef struct th_entity:
        int32_t id, uid, owner, x, y, hp, max_hp, amount, target_id, cooldown, aim_left, mana
        int32_t recovery_left, stalled_ticks, carried_gold, carried_wood, build_progress
        int32_t train_progress
        th_tile goal, destination, origin, size
        th_kind type, gathering
        th_kind queue[10]
        uint8_t order, phase, queued
        bint walking, hidden, sweep, built

    ctypedef struct th_player:
        int32_t gold, wood, pop, pop_cap, buildings
        th_tile home

    ctypedef struct th_status:
        uint64_t seed
        int32_t tick, turn, slot, team, width, height, delay, gold, wood, pop, pop_cap
        int32_t entity_count, player_count, winner
        th_player players[4]
        bint is_over

    ctypedef struct th_args:
        th_place a, b
        th_kind kind, other_kind
        int32_t id_count
        const int32_t* ids
        double number
        const char* text
        const char* detail

    ctypedef struct th_api:
        size_t size
        void (*status)(th_view, th_status*) except *
        int32_t (*find)(th_view, int32_t, const th_args*, th_entity*, int32_t) except? 0
        int32_t (*locate)(th_view, int32_t, const th_args*, th_tile*, int32_t) except? 0
        double (*measure)(th_view, int32_t, const th_args*) except? 0
        int32_t (*order)(th_view, int32_t, const th_args*) except? 0
        void (*tell)(th_view, int32_t, const th_args*) except *
        th_view (*fork)(th_view, uint64_t) except? 0
        void (*step)(th_view, int32_t) except *
        void (*release)(th_view) except *
