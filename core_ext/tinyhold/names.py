"""The protocol's words, in the order of the core's enumerations."""

UNIT_NAMES = ("pawn", "warrior", "spearman", "archer", "monk")
BUILDING_NAMES = ("castle", "barracks", "farm", "tower", "archery", "monastery")
RESOURCE_NAMES = ("goldmine", "tree")
TYPE_NAMES = UNIT_NAMES + BUILDING_NAMES + RESOURCE_NAMES
TYPE_CODES = {name: code for code, name in enumerate(TYPE_NAMES)}

GOODS_NAMES = ("gold", "wood")
ORDER_NAMES = ("idle", "move", "gather", "build", "return", "attack", "hold", "heal", "follow")
PHASE_NAMES = ("to-resource", "harvest", "to-dropoff")
PROBLEM_NAMES = (None, "terrain", "unit", "building", "mine", "out-of-map")
OUTCOME_NAMES = (None, "decided", "draw", "tick-limit")

# Each command's fields besides `kind`; "point" is a `to` in world coordinates.
COMMAND_FIELDS = {
    "move": ("units", "point"),
    "stop": ("units",),
    "hold": ("units",),
    "gather": ("units", "target"),
    "build": ("units", "what", "at"),
    "repair": ("units", "target"),
    "attack": ("units", "target"),
    "attack-move": ("units", "to", "sweep"),
    "heal": ("units", "target"),
    "follow": ("units", "target"),
    "train": ("building", "what"),
    "cancel-train": ("building", "index"),
    "rally": ("building", "to"),
    "rally-clear": ("building",),
    "surrender": (),
    "return-resources": ("units", "target"),
}
COMMAND_NAMES = tuple(COMMAND_FIELDS)
ERROR_NAMES = (
    None,
    "unknown-kind",
    "bad-shape",
    "foreign-slot",
    "unknown-entity",
    "not-owner",
    "not-carrying",
    "bad-target",
    "out-of-map",
    "turn-budget",
    "turn-limit",
)
FATE_NAMES = (
    "carried out",
    *(f"dropped: {error}" for error in ERROR_NAMES[1:]),
    "replaced",
    "merged",
    *(f"dropped: {reason}" for reason in ("game-over", "no-unit-able", "cannot-afford")),
    *(f"dropped: {reason}" for reason in ("cannot-train", "queue-full", "population-cap")),
    *(f"dropped: {reason}" for reason in ("not-queued", "building-limit")),
    *(f"dropped: site-{problem}" for problem in PROBLEM_NAMES[1:]),
)
EVENT_NAMES = ("began", "built", "trained", "died")
