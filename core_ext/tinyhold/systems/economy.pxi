"""Gathering gold and wood, and carrying them home."""
from libc.stdint cimport int32_t, int64_t, uint64_t

from core_ext.grid.bitgrid cimport ROW_BITS, Tile, is_open, row_bits
from core_ext.numeric cimport lowest_bit, squared
from core_ext.tinyhold.rules cimport GOLD, GOODS, TILE, TREE, WOOD, Stats
from core_ext.tinyhold.space cimport (
    Area,
    deposit_area,
    deposit_type,
    distance_to_area,
    footprint_of,
    middle,
    tile_of,
)
from core_ext.tinyhold.state cimport (
    AT_WORK,
    DROPOFFS,
    GATHERING,
    NEVER,
    NOBODY,
    RETURNING,
    TO_DROPOFF,
    TO_WORK,
    Actor,
    Members,
    Player,
    World,
    actor_with_id,
    members_of,
    next_member,
    wake_at,
)


cdef enum:
    NEXT_DEPOSIT_TILES = 10  # how far a worker looks when its tree or mine is gone
    CHUNK = ROW_BITS - 1


cdef inline bint pay(Player* player, const int32_t* price) noexcept nogil:
    """Pay the whole price, or pay nothing and return False. A negative price is a refund."""
    cdef int32_t i
    if player.goods[GOLD] < price[GOLD] or player.goods[WOOD] < price[WOOD]:
        return False
    for i in range(GOODS):
        player.goods[i] -= price[i]
        player.spent[i] += price[i]
    return True


cdef uint64_t edge_trees(const World* w, int32_t x, int32_t y) noexcept nogil:
    """Bit i is set if tile (x + i, y) has a tree with a passable tile on one of its four sides."""
    cdef uint64_t beside = row_bits(&w.passable, x, y) << 1 | is_open(&w.passable, x - 1, y)
    if x + 1 < w.passable.width:
        beside |= row_bits(&w.passable, x + 1, y)
    if y > 0:
        beside |= row_bits(&w.passable, x, y - 1)
    if y + 1 < w.passable.height:
        beside |= row_bits(&w.passable, x, y + 1)
    return row_bits(&w.trees, x, y) & beside


cdef bint borders(World* w, Tile tile, int32_t region) noexcept nogil:
    return (
        region_at(w, Tile(tile.x - 1, tile.y)) == region
        or region_at(w, Tile(tile.x + 1, tile.y)) == region
        or region_at(w, Tile(tile.x, tile.y - 1)) == region
        or region_at(w, Tile(tile.x, tile.y + 1)) == region
    )


cdef int32_t closest_tree(World* w, Tile start, int32_t facing, int32_t max_tiles) noexcept nogil:
    """The nearest tree that can be reached from a passable tile, or NOBODY."""
    cdef int32_t region = region_at(w, start), found = NOBODY, step, dy, x, y, left, right, chunk
    cdef int64_t least = squared(max_tiles, 0) + 1, distance
    cdef uint64_t trees
    cdef Tile tile, best = start
    # Search the rows at offsets 0, 1, -1, 2, -2..., until they are farther away than the best tree.
    for step in range(2 * max_tiles + 1):
        dy = (step + 1) // 2
        if dy * dy >= least:
            break
        y = start.y + (dy if step & 1 else -dy) * facing
        if not 0 <= y < w.trees.height:
            continue
        left, right = max(start.x - max_tiles, 0), min(start.x + max_tiles + 1, w.trees.width)
        for chunk in range((right - left + CHUNK - 1) // CHUNK):
            x = left + chunk * CHUNK
            trees = edge_trees(w, x, y) & ((<uint64_t>1 << min(right - x, CHUNK)) - 1)
            while trees:
                tile = Tile(x + lowest_bit(trees), y)
                trees &= trees - 1
                distance = squared(tile.x - start.x, dy)
                if distance > least or not borders(w, tile, region):
                    continue
                if distance < least or (found != NOBODY and best.y == y and facing > 0):
                    least, best = distance, tile
                    found = w.terrain.tree_at[y * w.trees.width + tile.x]
    return found


cdef int32_t next_deposit(World* w, const Actor* a) noexcept nogil:
    cdef int32_t mine, distance, least = NEXT_DEPOSIT_TILES * TILE, found = NOBODY
    if a.deposit_type == TREE:
        # The felled tree's tile is passable unless it has been built on since.
        return closest_tree(
            w,
            a.goal if region_at(w, a.goal) else tile_of(a),
            w.players[a.owner].facing,
            NEXT_DEPOSIT_TILES,
        )
    for mine in range(w.terrain.mine_count):
        distance = distance_to_area(middle(a.goal.x), middle(a.goal.y), deposit_area(w, mine))
        if w.amounts[mine] and distance < least:
            found, least = mine, distance
    return found


cdef const Actor* nearest_dropoff(World* w, const Actor* a) noexcept nogil:
    cdef Members dropoffs = members_of(DROPOFFS)
    cdef const Actor* found = NULL
    cdef int32_t distance, least = NEVER, region = region_at(w, tile_of(a))
    cdef Area area
    cdef Tile door
    while next_member(w, &dropoffs):
        if dropoffs.actor.owner == a.owner:
            area = footprint_of(w, dropoffs.actor)
            distance = distance_to_area(a.x, a.y, area)
            if distance < least and tile_beside(w, area, region, a.x, a.y, &door):
                found, least = dropoffs.actor, distance
    return found


cdef bint deliver(World* w, Actor* a, const Actor* dropoff) noexcept nogil:
    """Walk to the drop-off. Returns True once the load has been handed over."""
    cdef Player* player = &w.players[a.owner]
    cdef int32_t i
    if not dropoff:
        become_idle(w, a)
        return False
    if approach(w, a, footprint_of(w, dropoff)) != THERE:
        return False
    for i in range(GOODS):
        player.goods[i] = min(player.goods[i] + a.load[i], MAX_GOODS)
        player.gathered[i] += a.load[i]
        a.load[i] = 0
    return True


cdef void aim_at_deposit(const World* w, Actor* a, int32_t deposit) noexcept nogil:
    cdef Area area = deposit_area(w, deposit)
    a.target = deposit
    a.deposit_type = deposit_type(w, deposit)
    a.goal = Tile((area.left + area.right) // 2, (area.top + area.bottom) // 2)


cdef void order_gather(World* w, Actor* a, int32_t deposit) noexcept nogil:
    cdef const Stats* stats = &w.rules.stats[deposit_type(w, deposit)]
    if a.order == GATHERING and a.target == deposit:
        return
    begin_order(w, a, GATHERING, deposit)
    aim_at_deposit(w, a, deposit)
    if a.load[stats.yields] >= stats.per_cycle:
        a.phase = TO_DROPOFF


cdef void finish_harvest(World* w, Actor* a, const Stats* stats) noexcept nogil:
    cdef int32_t taken = min(stats.per_cycle - a.load[stats.yields], w.amounts[a.target])
    a.load[stats.yields] += taken
    a.phase = TO_DROPOFF
    w.amounts[a.target] -= taken
    if not w.amounts[a.target]:
        remove_deposit(w, a.target)


cdef void gather(World* w, Actor* a) noexcept nogil:
    cdef const Stats* stats = &w.rules.stats[a.deposit_type]
    cdef int32_t deposit
    if a.phase == AT_WORK:
        if a.target == NOBODY:
            a.phase = TO_WORK
        elif w.tick < a.done_at:
            wake_at(w, a, a.done_at)
            return
        else:
            finish_harvest(w, a, stats)
        if a.hidden:
            set_hidden(w, a, False)
    if a.target == NOBODY:
        deposit = next_deposit(w, a)
        if deposit != NOBODY:
            aim_at_deposit(w, a, deposit)
        elif carries(a):
            begin_order(w, a, RETURNING, NOBODY)
            return
        else:
            become_idle(w, a)
            return
    if a.phase == TO_DROPOFF:
        if not deliver(w, a, nearest_dropoff(w, a)):
            return
        a.phase = TO_WORK
    if approach(w, a, deposit_area(w, a.target)) == THERE:
        a.phase = AT_WORK
        a.done_at = w.tick + stats.work_ticks
        wake_at(w, a, a.done_at)
        if stats.hides_worker:
            set_hidden(w, a, True)


cdef void return_load(World* w, Actor* a) noexcept nogil:
    cdef const Actor* chosen = actor_with_id(w, a.target)
    if deliver(w, a, chosen if chosen else nearest_dropoff(w, a)):
        become_idle(w, a)
