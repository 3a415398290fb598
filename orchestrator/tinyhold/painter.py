"""TinyHold's part of a replay: what its camera saw, as a Film."""

from core_ext.pen import DRAWING
from core_ext.tinyhold.camera import DETAILS, GAUGES, ORDERS, Camera
from core_ext.tinyhold.chronicle import Chronicle
from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.layout import GROUND, ROUGH, TREE, WATER
from core_ext.tinyhold.names import UNIT_NAMES
from orchestrator.match import BaseMatch
from orchestrator.replay.film import Detail, Film, Order, frame_step
from orchestrator.replay.replay import Replay, verdict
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


def film_record(chronicle: Chronicle, ticks: int) -> Film:
    """Film the chronicle's engine while the chronicle plays its commands."""
    camera = Camera(chronicle.engine)
    chronicle.play(ticks, camera, frame_step(ticks, TURN))
    return develop(chronicle.engine, camera)


def film_match(match: BaseMatch[Engine], sides: tuple[str, str], ticks: int) -> Replay:
    """Play on, with the match's bots."""
    camera, first = Camera(match.engine), match.tick
    views = [match.view(slot) for slot in range(match.engine.players)]
    logged = [len(view.logs) for view in views]
    while (before := match.tick) < first + ticks:
        step = frame_step(before - first, TURN)
        if match.step(min(step - before % TURN, first + ticks - before)).tick == before:
            break
        camera.capture()
    score = 0.5 if match.winner is None else 1 - match.winner
    return Replay(
        develop(match.engine, camera),
        sides,
        f"seed {match.engine.seed}",
        verdict(sides, match.outcome, score),
        logs=[
            entry
            for view, old in zip(views, logged, strict=True)
            for number, entry in enumerate(view.logs)
            if number >= old or entry[2] == DRAWING  # an earlier drawing may still stand
        ],
    )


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
        readings=camera.readings,
        tick_seconds=rules["time"]["tickMs"] / 1000,
        state_hash=engine.state_hash,
        orders=[Order(name, _LINES.get(name)) for name in ORDERS],
        details=[_DETAILS[name] for name in DETAILS],
        scoreboard=[["Gold"], ["Wood"], ["Gathered"], ["Population", "Housing"]],
        addressees=["units", "building"],
    )
