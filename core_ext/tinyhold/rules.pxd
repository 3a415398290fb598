# The rules as integers. Distances are world units (256 to a tile) and times are ticks.
from libc.stdint cimport int32_t, int64_t, uint32_t


cdef enum:
    TILE = 256
    TILE_SHIFT = 8
    TICKS_PER_TURN = 4
    MANA_ONE = 65536  # mana is fixed point, because it regenerates by fractions
    MAX_QUEUE = 10

# Units and buildings together are "actors"; mines and trees are "deposits".
cdef enum:
    PAWN, WARRIOR, SPEARMAN, ARCHER, MONK
    CASTLE, BARRACKS, FARM, TOWER, ARCHERY, MONASTERY
    GOLDMINE, TREE
    TYPE_COUNT
    UNIT_TYPES = 5
    ACTOR_TYPES = 11

cdef enum:
    GOLD, WOOD, GOODS

cdef struct Stats:
    int32_t speed
    int32_t radius  # 0 unless a unit
    int32_t width, height  # the footprint, in tiles; 0 for a unit
    int32_t max_hp, armor
    int32_t cost[GOODS]
    int32_t work_ticks  # to train, to build, or for one cycle of harvesting

    bint attacks
    int32_t damage, spread, range, cooldown, aim, recovery
    int32_t bonus[ACTOR_TYPES]  # extra damage against each type

    bint heals
    int32_t heal_amount, heal_range, heal_cooldown, mana_cost, max_mana

    int32_t repair_cost[GOODS]
    int32_t pop_cap
    uint32_t trains  # a bit for each unit type
    bint accepts_goods

    int32_t yields, per_cycle, amount  # a deposit's kind of goods, one load, and its initial stock
    bint hides_worker

cdef struct Rules:
    Stats stats[TYPE_COUNT]
    int32_t start_goods[GOODS]
    int32_t start_pawns, start_pop_cap, max_pop_cap
    int32_t mana_regen
    int32_t building_clearance, mine_clearance, max_builders  # clearances are in tiles
    int32_t aggro_range, chase_min_gain, shun_range
    uint32_t allowed_commands  # a bit for each kind of command

    int32_t queue_limit, refund_percent, site_hp_percent, min_damage, max_buildings
    int32_t chase_ticks, post_leash

    # Margins for neighbour searches, which find actors by their centres.
    int32_t max_radius, max_half_footprint
    # Two units overlap if the square of their distance is below this, by their types.
    int32_t overlap_below[UNIT_TYPES][UNIT_TYPES]
    int32_t overlap_reach[UNIT_TYPES]  # the greatest distance at which any unit overlaps this type


cdef class RuleBook:
    cdef Rules rules
    cdef object source  # the catalog as it was given; the read-only `catalog` cannot be pickled
    cdef readonly object catalog


cdef inline int32_t price_of(const Stats* stats) noexcept nogil:
    return stats.cost[GOLD] + stats.cost[WOOD]


cdef inline int64_t worth_at(const Stats* stats, int32_t hp) noexcept nogil:
    return <int64_t>price_of(stats) * hp // stats.max_hp
