"""The names of the columns, orders and planes of the Units environment, in their order."""

from core_ext.tinyhold.names import BUILDING_NAMES, UNIT_NAMES

COLUMNS = (
    *("present", "type", "x", "y", "hp", "max_hp", "amount", "goal_x", "goal_y"),
    *("order", "target", "target_x", "target_y", "sweep", "walking"),
    *("destination_x", "destination_y", "stalled_ticks", "cooldown", "aim_left", "recovery_left"),
    *("mana", "gathering", "phase", "gold", "wood", "hidden"),
    *("built", "build_progress", "training", "train_progress", "queued"),
    *(f"queued_{name}" for name in UNIT_NAMES),
)
GAME = (
    *("tick", "width", "height", "omitted"),
    *("gold", "wood", "pop", "pop_cap", "home_x", "home_y"),
    *("enemy_gold", "enemy_wood", "enemy_pop", "enemy_pop_cap", "enemy_home_x", "enemy_home_y"),
)
TARGETING = ("attack", "heal", "follow", "gather", "repair")
ORDERS = (
    *("carry-on", "stop", "hold", "move", "attack-move"),
    *TARGETING,
    *("cut", "return", "rally", "clear-rally", "cancel-train"),
    *(f"train-{name}" for name in UNIT_NAMES),
    *(f"build-{name}" for name in BUILDING_NAMES),
)
PLANES = ("passable", "buildable", "wood", "gold", "own", "enemy")
