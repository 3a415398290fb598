"""Checks a RulesCatalog and turns it into integers.

The bounds here are what keeps the simulation's arithmetic and arrays safe.
"""
from types import MappingProxyType

from core_ext.tinyhold.names import (
    BUILDING_NAMES,
    COMMAND_NAMES,
    GOODS_NAMES,
    TYPE_NAMES,
    UNIT_NAMES,
)

cdef enum:
    MAX_VALUE = 60_000  # for hit points, prices and durations; a deposit's amount must fit 16 bits
    MAX_MANA = 10_000
    MAX_RANGE = 32 * TILE
    MAX_STEP = TILE // 2  # a longer step could cross a wall
    MAX_FOOTPRINT = 8
    MAX_POPULATION = 2000
    TOLERANCE = 6  # an overlap this small is left alone, so that a crowd comes to rest


cdef class Section:
    """One JSON object within the catalog. It keeps its path, to name it in error messages."""
    cdef object values
    cdef str path
    cdef list changes  # see RuleBook

    def __init__(self, values, str path, list changes):
        if not isinstance(values, dict):
            raise ValueError(f"{path or 'the catalog'} must be an object, not {values!r:.40}")
        self.values, self.changes = values, changes
        self.path = f"{path}." if path else ""

    cdef object get(self, str key):
        if key not in self.values:
            raise ValueError(f"{self.path}{key} is missing")
        return self.values[key]

    cdef int refuse(self, str key, str wanted) except -1:
        raise ValueError(f"{self.path}{key} must be {wanted}, not {self.values[key]!r:.40}")

    cdef Section part(self, str key):
        return Section(self.get(key), self.path + key, self.changes)

    cdef int32_t number(self, str key, int32_t low, int32_t high, int32_t scale=1) except -1:
        if self.changes is not None:
            self.move_into_range(key, low, high, scale == 1)
        value = self.get(key)
        if type(value) not in (int, float) or not low <= value <= high:
            self.refuse(key, f"a number from {low} to {high}")
        if scale == 1 and value != round(value):
            self.refuse(key, "a whole number")
        return round(value * scale)

    cdef int move_into_range(self, str key, int32_t low, int32_t high, bint whole) except -1:
        given = self.get(key)
        nearest = max(low, min(given, high))
        self.values[key] = round(nearest) if whole else nearest
        if self.values[key] != given:
            self.changes.append(f"{self.path}{key} as {self.values[key]}, not {given!r:.40}")
        return 0

    cdef bint flag(self, str key) except -1:
        if type(self.get(key)) is not bool:
            self.refuse(key, "true or false")
        return self.get(key)

    cdef int price(self, str key, int32_t* goods) except -1:
        for index, name in enumerate(GOODS_NAMES):
            goods[index] = self.part(key).number(name, 0, MAX_VALUE)
        return 0

    cdef uint32_t members(self, str key, tuple names) except? 0:
        """A bit for each of `names` in the list. Other words, as from a newer game, are ignored."""
        if not isinstance(self.get(key), list):
            self.refuse(key, "a list")
        return sum([1 << bit for bit, name in enumerate(names) if name in self.get(key)])


cdef int read_footprint(Stats* stats, Section entry) except -1:
    stats.width = entry.part("size").number("w", 1, MAX_FOOTPRINT)
    stats.height = entry.part("size").number("h", 1, MAX_FOOTPRINT)
    return 0


cdef int read_actor(Stats* stats, Section entry) except -1:
    stats.max_hp = entry.number("maxHp", 1, MAX_VALUE)
    stats.armor = entry.number("armor", 0, MAX_VALUE)
    entry.price("cost", stats.cost)
    stats.attacks = entry.get("attack") is not None
    if stats.attacks:
        attack = entry.part("attack")
        stats.damage = attack.number("damage", 0, MAX_VALUE)
        stats.spread = attack.number("spread", 0, MAX_VALUE)
        stats.range = attack.number("range", 1, MAX_RANGE)
        stats.cooldown = attack.number("cooldown", 1, MAX_VALUE)
        stats.aim = attack.number("aim", 0, MAX_VALUE)
        stats.recovery = attack.number("recovery", 0, MAX_VALUE)
    return 0


cdef int read_unit(Stats* stats, Section entry) except -1:
    read_actor(stats, entry)
    stats.speed = entry.number("speed", 1, MAX_STEP)
    stats.radius = entry.number("radius", 1, TILE)
    stats.work_ticks = entry.number("trainTicks", 1, MAX_VALUE)
    entry.number("pop", 1, 1)
    bonuses = entry.part("bonusDamage")
    for victim in range(ACTOR_TYPES):
        if TYPE_NAMES[victim] in bonuses.values:
            stats.bonus[victim] = bonuses.number(TYPE_NAMES[victim], 0, MAX_VALUE)
    stats.heals = entry.get("heal") is not None
    if stats.heals:
        heal = entry.part("heal")
        stats.heal_amount = heal.number("amount", 1, MAX_VALUE)
        stats.heal_range = heal.number("range", 1, MAX_RANGE)
        stats.heal_cooldown = heal.number("cooldown", 1, MAX_VALUE)
        stats.mana_cost = heal.number("manaCost", 0, MAX_MANA, MANA_ONE)
        stats.max_mana = heal.number("maxMana", 0, MAX_MANA, MANA_ONE)
    return 0


cdef int read_building(Stats* stats, Section entry) except -1:
    read_actor(stats, entry)
    read_footprint(stats, entry)
    stats.work_ticks = entry.number("buildTicks", 1, MAX_VALUE)
    entry.price("repairCost", stats.repair_cost)
    stats.pop_cap = entry.number("popCap", 0, MAX_POPULATION)
    stats.trains = entry.members("trains", UNIT_NAMES)
    stats.accepts_goods = entry.flag("acceptsResources")
    return 0


cdef int read_deposit(Stats* stats, Section entry) except -1:
    read_footprint(stats, entry)
    stats.work_ticks = entry.number("cycleTicks", 1, MAX_VALUE)
    stats.per_cycle = entry.number("perCycle", 1, MAX_VALUE)
    stats.hides_worker = entry.flag("entersInside")
    if entry.get("carries") not in GOODS_NAMES:
        entry.refuse("carries", '"gold" or "wood"')
    stats.yields = GOODS_NAMES.index(entry.get("carries"))
    return 0


cdef void work_out_overlaps(Rules* rules) noexcept:
    cdef int32_t first, second, limit
    for first in range(UNIT_TYPES):
        for second in range(UNIT_TYPES):
            limit = max(rules.stats[first].radius + rules.stats[second].radius - TOLERANCE, 0)
            rules.overlap_below[first][second] = limit * limit
            rules.overlap_reach[first] = max(rules.overlap_reach[first], limit - 1)


cdef int read_types(Rules* rules, Section catalog) except -1:
    cdef Stats* stats
    for code, name in enumerate(TYPE_NAMES):
        stats = &rules.stats[code]
        if name in UNIT_NAMES:
            read_unit(stats, catalog.part("units").part(name))
        elif name in BUILDING_NAMES:
            read_building(stats, catalog.part("buildings").part(name))
        else:
            read_deposit(stats, catalog.part("resources").part(name))
        rules.max_radius = max(rules.max_radius, stats.radius)
        rules.max_half_footprint = max(
            rules.max_half_footprint, stats.width * TILE // 2, stats.height * TILE // 2
        )
    work_out_overlaps(rules)
    tree_size = catalog.part("resources").part("tree").part("size")
    tree_size.number("w", 1, 1)
    tree_size.number("h", 1, 1)
    return 0


cdef int read_arena(Rules* rules, Section arena) except -1:
    rules.stats[GOLDMINE].amount = arena.number("mineGold", 1, MAX_VALUE)
    rules.stats[TREE].amount = arena.number("treeWood", 1, MAX_VALUE)
    rules.queue_limit = arena.number("queueLimit", 1, MAX_QUEUE)
    rules.refund_percent = arena.number("refundPercent", 0, 100)
    rules.site_hp_percent = arena.number("siteHpPercent", 1, 100)
    rules.min_damage = arena.number("minDamage", 0, MAX_VALUE)
    rules.max_buildings = arena.number("maxBuildings", 1, MAX_POPULATION)
    rules.chase_ticks = arena.number("chaseTicks", 1, MAX_VALUE)
    rules.post_leash = arena.number("postLeash", 0, MAX_RANGE)
    return 0


cdef object frozen(value):
    if isinstance(value, dict):
        return MappingProxyType({key: frozen(item) for key, item in value.items()})
    return tuple([frozen(item) for item in value]) if isinstance(value, list) else value


cdef class RuleBook:
    """Raises ValueError, naming the key, for a catalog that cannot be played.

    Given a list as `changes`, it replaces each unplayable number in `catalog` by the nearest
    playable one instead, and describes that in the list.
    """

    def __cinit__(self, catalog, list changes=None):
        cdef Rules* rules = &self.rules
        cdef Section root = Section(catalog, "", changes)
        root.part("time").number("ticksPerTurn", TICKS_PER_TURN, TICKS_PER_TURN)
        root.part("time").number("fixedOne", TILE, TILE)
        root.price("start", rules.start_goods)
        start = root.part("start")
        rules.max_pop_cap = start.number("popCapMax", 1, MAX_POPULATION)
        rules.start_pop_cap = start.number("popCap", 0, rules.max_pop_cap)
        rules.start_pawns = start.number("pawns", 0, rules.max_pop_cap)
        read_types(rules, root)
        rules.mana_regen = root.number("manaRegenPerTick", 0, MAX_MANA, MANA_ONE)
        placement = root.part("placement")
        rules.building_clearance = placement.number("buildingClearance", 0, MAX_FOOTPRINT)
        rules.mine_clearance = placement.number("mineClearance", 0, MAX_FOOTPRINT)
        rules.max_builders = placement.number("maxBuilders", 1, MAX_POPULATION)
        combat = root.part("combat")
        rules.aggro_range = combat.number("aggroRange", 0, MAX_RANGE)
        rules.chase_min_gain = combat.number("chaseMinGain", 0, MAX_RANGE)
        rules.shun_range = combat.number("shunRange", 0, MAX_RANGE)
        rules.allowed_commands = root.members("commands", COMMAND_NAMES)
        read_arena(rules, root.part("arena"))
        self.source, self.catalog = catalog, frozen(catalog)

    def __reduce__(self):
        return RuleBook, (self.source,)
