"""The protocol's codes, for Python. rules.pxd has the same numbers for C."""

STAY, DOWN, LEFT, RIGHT, UP = 0, 2, 4, 6, 8
DIRECTIONS = (UP, DOWN, LEFT, RIGHT)
SWITCH, FIRE = 0, 5

NO_BONUS = -1
PISTOL, DUAL, SCATTER, TOMMY, LASER, MINES, BOMBBALL = range(7)
MINE, SMALL_EXPLOSION, EXPLOSION = range(7, 10)
SPEED, AMMO, TELEPORT, GHOST, FOUR_WAY, HIDDEN = range(10, 16)

KIND_NAMES = (
    *("pistol", "dual pistol", "scatter gun", "tommy gun", "laser", "mines", "bombball"),
    *("mine", "small explosion", "explosion"),
    *("speed", "ammo", "teleport", "ghost", "four-way", "hidden"),
)

# By an action's code. The protocol has only the codes, so the JSON is the arena's own.
_MOVES = {DOWN: "down", LEFT: "left", RIGHT: "right", UP: "up"}
ACTION_KINDS = tuple({SWITCH: "switch", FIRE: "fire"}.get(code, "move") for code in range(UP + 1))
ACTION_TEXTS = tuple(
    f'{{"kind":"move","direction":"{_MOVES[code]}"}}' if code in _MOVES else f'{{"kind":"{kind}"}}'
    for code, kind in enumerate(ACTION_KINDS)
)
FATE_NAMES = (
    "carried out",
    *(
        f"dropped: {reason}"
        for reason in ("dead", "blocked", "cooldown", "no-ammo", "no-other-gun")
    ),
)
