# The game's codes and numbers, in pixels and ticks.
from libc.stdint cimport int32_t
from libc.stdlib cimport abs


cdef enum:  # actions; the moves are also the directions
    SWITCH = 0
    DOWN = 2
    LEFT = 4
    FIRE = 5
    RIGHT = 6
    UP = 8
    STAY = 0  # given instead of a direction, for no move

cdef enum:  # guns, items and bonuses
    NO_BONUS = -1
    PISTOL, DUAL, SCATTER, TOMMY, LASER, MINES, BOMBBALL
    MINE, SMALL_EXPLOSION, EXPLOSION
    SPEED, AMMO, TELEPORT, GHOST, FOUR_WAY, HIDDEN
    GUNS = 7

cdef enum:
    TICK_MS = 50
    TICKS_PER_SECOND = 20
    SUBSTEPS = 8
    TUX_SIZE = 30
    HALF_TUX = 15
    STEP = 7
    FRAMES = 10
    ROUNDS = 5  # how many rounds a gun comes with
    COOLDOWN_TICKS = 10
    RELOAD_TICKS = 50
    RESPAWN_TICKS = 40
    BONUS_TICKS = 500
    EXPLOSION_TICKS = 10
    LASER_LENGTH = 40
    DUAL_SPREAD = 10
    SCREEN_WIDTH = 800
    SCREEN_HEIGHT = 600


cdef struct Box:
    int32_t x, y, width, height


cdef inline bint overlap(Box a, Box b) noexcept nogil:
    return (
        (a.x < b.x + b.width) & (b.x < a.x + a.width)
        & (a.y < b.y + b.height) & (b.y < a.y + a.height)
    )


cdef inline Box swept(Box box, int32_t dx, int32_t dy) noexcept nogil:
    """The smallest box that contains this box both before and after it moves by (dx, dy)."""
    return Box(box.x + min(dx, 0), box.y + min(dy, 0), box.width + abs(dx), box.height + abs(dy))


cdef inline Box shifted(Box box, int32_t dx, int32_t dy) noexcept nogil:
    return Box(box.x + dx, box.y + dy, box.width, box.height)


cdef inline Box tux_box(int32_t x, int32_t y) noexcept nogil:
    return Box(x, y, TUX_SIZE, TUX_SIZE)


cdef inline bint is_direction(int32_t code) noexcept nogil:
    return code == UP or code == DOWN or code == LEFT or code == RIGHT


cdef inline int32_t along_x(int32_t direction) noexcept nogil:
    return (direction == RIGHT) - (direction == LEFT)


cdef inline int32_t along_y(int32_t direction) noexcept nogil:
    return (direction == DOWN) - (direction == UP)


cdef inline int32_t opposite(int32_t direction) noexcept nogil:
    return UP + DOWN - direction


cdef inline Box item_box(int32_t kind, int32_t x, int32_t y) noexcept nogil:
    if kind < GUNS:
        return Box(x, y, 50, 20)
    if kind == MINE:
        return Box(x, y, 15, 11)
    cdef int32_t side = 100 if kind == EXPLOSION else 40 if kind == SMALL_EXPLOSION else 20
    return Box(x, y, side, side)


cdef inline Box shot_box(int32_t gun, int32_t direction, int32_t x, int32_t y) noexcept nogil:
    if gun == LASER:
        return Box(x, y, LASER_LENGTH, 5) if along_x(direction) else Box(x, y, 5, LASER_LENGTH)
    return Box(x, y, 20, 20) if gun == BOMBBALL else Box(x, y, 5, 5)


cdef inline int32_t shot_speed(int32_t gun) noexcept nogil:
    """The speed of the gun's shots, in pixels per substep."""
    return 5 if gun == PISTOL else 8 if gun == SCATTER else 6 if gun <= TOMMY else 10
