from libc.stdint cimport int32_t

from core_ext.grid.bitgrid cimport Tile
from core_ext.tinyhold.rules cimport GOLD, GOODS, WOOD
from core_ext.tinyhold.state cimport Actor, Player, World


cdef enum:
    MAX_GOODS = 1_000_000_000


cdef int32_t closest_tree(World* w, Tile start, int32_t facing, int32_t max_tiles) noexcept nogil
cdef void aim_at_deposit(const World* w, Actor* a, int32_t deposit) noexcept nogil
cdef void order_gather(World* w, Actor* a, int32_t deposit) noexcept nogil
cdef void gather(World* w, Actor* a) noexcept nogil
cdef void return_load(World* w, Actor* a) noexcept nogil


cdef inline bint carries(const Actor* a) noexcept nogil:
    return a.load[GOLD] > 0 or a.load[WOOD] > 0


cdef inline bint pay(Player* player, const int32_t* price) noexcept nogil:
    """Pay the whole price, or pay nothing and return False. A negative price is a refund."""
    cdef int32_t i
    if player.goods[GOLD] < price[GOLD] or player.goods[WOOD] < price[WOOD]:
        return False
    for i in range(GOODS):
        player.goods[i] -= price[i]
        player.spent[i] += price[i]
    return True
