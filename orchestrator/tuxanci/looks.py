"""How things are drawn in a replay. Shapes are given in pixels from a thing's centre."""

from collections.abc import Iterable

from core_ext.tuxanci.layout import Rectangle
from core_ext.tuxanci.names import (
    DOWN,
    EXPLOSION,
    GHOST,
    HIDDEN,
    KIND_NAMES,
    LEFT,
    MINE,
    NO_BONUS,
    RIGHT,
    SPEED,
    UP,
)
from orchestrator.replay.film import TEAM, Layer, Look, Shape, box, disc, star

TILE = 20  # pixels
FLOOR, WALL, PIPE, PAD = "#eeebd3", "#6b7280", "#a9c7b5", "#c9b3e6"
GUN, BONUS, INK = "#f0c419", "#009e73", "#1f2933"

Points = Iterable[tuple[float, float]]
_AXES = {RIGHT: (1, 0), DOWN: (0, 1), LEFT: (-1, 0), UP: (0, -1)}


def _shape(points: Points, fill: str, outline: str | None = None, facing: int = RIGHT) -> Shape:
    cos, sin = _AXES[facing]
    turned = [((x * cos - y * sin) / TILE, (x * sin + y * cos) / TILE) for x, y in points]
    return Shape(turned, fill, outline)


def _ring(outer: float, inner: float, dashes: int, gap: int = 0) -> list[Shape]:
    """In the team's colour. Each dash has four corners along the ring, less those of its gap."""
    rims = [disc(radius, sides=4 * dashes) * 2 for radius in (outer, inner)]
    spans = [slice(4 * dash, 4 * dash + 5 - gap) for dash in range(dashes)]
    return [_shape([*rims[0][span], *reversed(rims[1][span])], TEAM) for span in spans]


def _tux(bonus: int, facing: int) -> Look:
    name, body = "tux", [_shape(disc(15), TEAM, INK), _shape(disc(7, 3), "#ffffff", facing=facing)]
    if bonus == GHOST:
        sheet = [(2.6 * x, 2.4 * y) for x, y in _MARKS["ghost"][0]]
        eyes = [_shape(disc(3, x, -4, sides=8), "#ffffff") for x in (-5, 5)]
        name, body = "ghost tux", [_shape(sheet, TEAM, INK), *eyes]
    elif bonus == HIDDEN:
        name, body = "hidden tux", _ring(15, 10, 6, gap=2)
    shapes = [*body, _shape([(9, -5), (22, 0), (9, 5)], GUN, INK, facing)]
    in_key = facing == RIGHT
    return Look(name, Layer.PIECES, shapes, 1, min_pixels=10, in_key=in_key, is_avatar=True)


_MARKS: dict[str, list[Points]] = {
    "dual pistol": [box(-12, -5, 12, -2), box(-12, 2, 12, 5)],
    "scatter gun": [[(-14, 0), (14, -7), (14, 7)]],
    "tommy gun": [disc(2.5, x, sides=8) for x in (-15, -5, 5, 15)],
    "laser": [box(-18, -1.5, 18, 1.5)],
    "mines": [star(8, 4, 6)],
    "bombball": [disc(7)],
    "speed": [[(-4, -6), (7, 0), (-4, 6)]],
    "ammo": [box(x - 1, -5, x + 1, 5) for x in (-4, 0, 4)],
    "teleport": [disc(7, sides=4)],
    "ghost": [[(-5, 6), (-5, -3), (0, -7), (5, -3), (5, 6), (0, 3)]],
    "four-way": [star(8, 2.5, 4)],
    "hidden": [box(-6, -1.5, 6, 1.5)],
}


def _item(kind: int) -> Look:
    name = KIND_NAMES[kind]
    if kind == MINE:
        return Look(name, Layer.STRUCTURES, [_shape(star(9, 5, 6), TEAM, INK)], in_key=True)
    if MINE < kind <= EXPLOSION:
        blast = [_shape(star(60, 40, 12), "#e8590c"), _shape(star(36, 22, 9), GUN)]
        return Look(name, Layer.EFFECTS, blast, fades=True)
    plate, ink = _shape(box(-25, -10, 25, 10), GUN, INK), INK
    if kind >= SPEED:
        plate, ink = _shape(disc(11), BONUS, INK), "#ffffff"
    marks = [_shape(points, ink) for points in _MARKS.get(name, ())]
    return Look(name, Layer.STRUCTURES, [plate, *marks], in_key=bool(marks))


def block_look(name: str, colour: str, place: Rectangle, mouth: int, in_key: bool) -> Look:
    x, y = place.width / 2, place.height / 2
    shapes = [_shape(box(-x, -y, x, y), colour, INK)]
    if mouth:
        far, half = (x, y) if mouth in (LEFT, RIGHT) else (y, x)
        shapes.append(_shape(box(far - 8, 4 - half, far, half - 4), INK, facing=mouth))
    return Look(name, Layer.SCENERY, shapes, in_key=in_key)


# An item's look is its kind.
LOOKS = [_item(kind) for kind in range(len(KIND_NAMES))]


def _added(look: Look) -> int:
    LOOKS.append(look)
    return len(LOOKS) - 1


TUX = {  # by bonus and facing
    (bonus, facing): _added(_tux(bonus, facing))
    for bonus in (NO_BONUS, GHOST, HIDDEN)
    for facing in _AXES
}
_CROSS = [[(-15, -10 * y), (-10, -15 * y), (15, 10 * y), (10, 15 * y)] for y in (1, -1)]
_BARS = [_shape(bar, TEAM) for bar in _CROSS]
CORPSE = _added(Look("corpse", Layer.STRUCTURES, _BARS, in_key=True, is_avatar=True))
# Both have the killer's colour: a burst on the victim, and a ring around the killer.
KILL = _added(
    Look(
        "kill",
        Layer.MARKS,
        [_shape(star(38, 24, 8), TEAM), _shape(disc(20), FLOOR)],
        in_key=True,
        fades=True,
    )
)
KILLER = _added(Look("killer", Layer.MARKS, _ring(29, 25, 6), in_key=True, fades=True))
SHOT_BY_SIZE = {
    (5, 5): _added(Look("bullet", Layer.EFFECTS, [_shape(disc(3.5, sides=8), TEAM)], min_pixels=3)),
    (20, 20): _added(Look("rolling bombball", Layer.EFFECTS, [_shape(disc(10), INK, TEAM)])),
    (40, 5): _added(Look("beam", Layer.EFFECTS, [_shape(box(-20, -2.5, 20, 2.5), TEAM)])),
    (5, 40): _added(Look("beam", Layer.EFFECTS, [_shape(box(-2.5, -20, 2.5, 20), TEAM)])),
}
