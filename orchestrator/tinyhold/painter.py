"""TinyHold's part of a replay: what its camera saw, as a Film."""

from core_ext.tinyhold.camera import DETAILS, GAUGES, ORDERS, Camera
from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.layout import GROUND, ROUGH, TREE, WATER
from core_ext.tinyhold.names import UNIT_NAMES
from orchestrator.replay.film import Detail, Film, Order, frame_step
from orchestrator.tinyhold.looks import looks_for

TURN = 4  # ticks; the frames are the states that bots see

_GROUND = {GROUND: "#eeebd3", TREE: "#dfe0bf", WATER: "#b3d6e8", ROUGH: "#d9cdae"}
_LINES = {
    "move": "#52606d",
    "attack": "#c81e4a",
    "attack-move": "#c81e4a",
    "heal": "#009e73",
    "follow": "#52606d",
    "build": "#8a5a2b",
    "repair": "#8a5a2b",
}
_DETAILS = {
    "id": Detail("Id"),
    "load": Detail("Load"),
    "left": Detail("Left"),
    "built": Detail("Built, %"),
    "training": Detail("Training", UNIT_NAMES),
    "queued": Detail("In queue"),
    "mana": Detail("Mana"),
}


def film_record(engine: Engine, ticks: int) -> Film:
    """Simulate the commands that the engine holds."""
    camera = Camera(engine)
    camera.roll(ticks, frame_step(ticks, TURN))
    return develop(engine, camera)


def develop(engine: Engine, camera: Camera) -> Film:
    layout, rules = engine.landscape.layout, engine.rules.catalog
    return Film(
        width=layout.width,
        height=layout.height,
        tile=rules["time"]["fixedOne"],
        ground=layout.tiles,
        ground_colours=[_GROUND[kind] for kind in sorted(_GROUND)],
        looks=looks_for(rules),
        rows=camera.reel.rows(),
        slots=engine.players,
        gauges=GAUGES,
        readings=bytes(camera.readings),
        tick_seconds=rules["time"]["tickMs"] / 1000,
        state_hash=engine.state_hash,
        orders=[Order(name, _LINES.get(name)) for name in ORDERS],
        details=[_DETAILS[name] for name in DETAILS],
    )
