"""How TinyHold's things are drawn. Each unit has its own outline and shade, to tell it by."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from core_ext.tinyhold.camera import LOOKS
from orchestrator.replay.film import TEAM, Layer, Look, Shape, box, disc, star

INK, WHITE, STONE, GOLD, TIMBER = "#1f2933", "#ffffff", "#8d8a82", "#f5c91f", "#8a5a2b"
Points = Sequence[tuple[float, float]]


def _path(*numbers: float) -> Points:
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def _mirrored(*numbers: float) -> Points:
    """A symmetric outline, from its right half."""
    half = _path(*numbers)
    return [*half, *((-x, y) for x, y in reversed(half) if x)]


def _scaled(points: Points, across: float, down: float | None = None) -> Points:
    return [(round(x * across, 3), round(y * (down or across), 3)) for x, y in points]


# Emblems and silhouettes reach from -1 to 1.
SWORD = _mirrored(0, -1, 0.2, -0.7, 0.2, 0.3, 0.55, 0.3, 0.55, 0.52, 0.13, 0.52, 0.13, 1)
ARROW = _mirrored(0, -1, 0.5, -0.2, 0.12, -0.3, 0.12, 0.5, 0.4, 1, 0, 0.8)
CROSS = _mirrored(0.36, -1, 0.36, -0.36, 1, -0.36, 1, 0.36, 0.36, 0.36, 0.36, 1)
KEEP = _mirrored(
    0.2, -0.9, 0.2, -0.5, 0.55, -0.5, 0.55, -0.9, 0.95, -0.9, 0.95, 0.9, 0.28, 0.9, 0.28, 0.3, 0, 0
)
TURRET = _mirrored(0.14, -1, 0.14, -0.7, 0.4, -0.7, 0.4, -1, 0.7, -1, 0.7, -0.3, 0.4, -0.1, 0.5, 1)
HOUSE = _mirrored(0, -0.9, 1, 0, 0.7, 0, 0.7, 0.85, 0.2, 0.85, 0.2, 0.25)
SHIELD = _mirrored(0.9, -0.9, 0.9, 0.3, 0.55, 0.75, 0, 1.05)
DIAMOND = _mirrored(0, -1.25, 0.7, 0, 0, 1.25)
TRIANGLE = _mirrored(0, -1.3, 1.15, 0.7)

# The side's colour fills the first shape. In a crowd, warriors look dark and archers white.
UNITS: dict[str, tuple[Points, list[tuple[Points, str]]]] = {
    "pawn": (disc(0.7), []),
    "warrior": (SHIELD, [(_scaled(SHIELD, 0.66), INK)]),
    "spearman": (DIAMOND, []),
    "archer": (TRIANGLE, [(_scaled(TRIANGLE, 0.62), WHITE)]),
    "monk": (CROSS, [(disc(0.48), GOLD)]),
}
EMBLEMS = {
    "castle": KEEP,
    "barracks": SWORD,
    "farm": HOUSE,
    "tower": TURRET,
    "archery": ARROW,
    "monastery": CROSS,
}
UNIT_SIZE = 0.36  # tiles


def looks_for(rules: Mapping[str, Any]) -> list[Look]:
    """In the order of the camera's LOOKS."""
    looks = {**_scenery(rules), **_effects()}
    for name, (silhouette, marks) in UNITS.items():
        shapes = [Shape(_scaled(silhouette, UNIT_SIZE), TEAM, INK)]
        shapes += [Shape(_scaled(points, UNIT_SIZE), colour) for points, colour in marks]
        pixels, health = {"pawn": 7, "warrior": 12}.get(name, 15), rules["units"][name]["maxHp"]
        looks[name] = Look(name, Layer.PIECES, shapes, health, pixels, in_key=True, counts_as=name)
    looks["miner"] = replace(looks["pawn"], name="pawn in a mine", shapes=[], in_key=False)
    for name, emblem in EMBLEMS.items():
        building = rules["buildings"][name]
        x, y = building["size"]["w"] / 2 - 0.06, building["size"]["h"] / 2 - 0.06
        walls, sign = box(-x, -y, x, y), _scaled(emblem, 0.62 * min(x, y))
        roof = [Shape(walls, "#4a4f57", INK), Shape(_scaled(walls, 0.88), TEAM), Shape(sign, WHITE)]
        looks[name] = Look(name, Layer.STRUCTURES, roof, building["maxHp"], in_key=True)
        frame = [Shape(walls, TEAM), Shape(_scaled(walls, 0.9), "#e2d3ae"), Shape(sign, TEAM)]
        looks[f"{name} site"] = Look(f"{name} site", Layer.STRUCTURES, frame, building["maxHp"])
    return [looks[name] for name in LOOKS]


def _scenery(rules: Mapping[str, Any]) -> dict[str, Look]:
    def tree(radius: float, shade: str, light: str) -> Look:
        # The square closes the gaps between crowns, which would make a forest glitter.
        crown = [
            Shape(box(-0.5, -0.5, 0.5, 0.5), "#426e50"),
            Shape(disc(radius, sides=14), shade),
        ]
        crown.append(Shape(disc(0.55 * radius, -0.08, -0.1, sides=9), light))
        return Look("tree", Layer.SCENERY, crown)

    size = rules["resources"]["goldmine"]["size"]
    rock = _path(
        -0.95, 0.9, -0.98, 0, -0.6, -0.7, -0.1, -0.97, 0.55, -0.8, 0.98, -0.1, 0.95, 0.9, 0, 0.97
    )
    nuggets = [(0.24, -0.5, -0.12), (0.28, 0.02, -0.5), (0.23, 0.56, -0.08), (0.16, -0.62, 0.52)]
    mine = [
        Shape(rock, STONE, INK),
        Shape(_mirrored(0.15, 0.15, 0.3, 0.35, 0.3, 0.93), INK),
        *(Shape(disc(*nugget, sides=6), GOLD) for nugget in [*nuggets, (0.16, 0.6, 0.54)]),
    ]
    mine = [replace(s, points=_scaled(s.points, size["w"] / 2, size["h"] / 2)) for s in mine]
    return {
        "goldmine": Look("gold mine", Layer.STRUCTURES, mine, in_key=True),
        "tree": tree(0.63, "#4f7d5a", "#5b8a63"),
        "tall tree": tree(0.67, "#477454", "#54835e"),
        "young tree": tree(0.64, "#56845d", "#65936a"),
        "stump": Look("stump", Layer.SCENERY, [Shape(disc(0.17), "#c9b48a")]),
    }


def _effects() -> dict[str, Look]:
    def effect(name: str, shape: Shape, pixels: int = 0, **flags: Any) -> Look:
        return Look(name, Layer.EFFECTS, [shape], 0, pixels, **flags)

    flying = [(-y, x) for x, y in _scaled(ARROW, 0.22, 0.36)]
    saltire = [(x - y, x + y) for x, y in _scaled(CROSS, 0.16)]
    rubble = [(0.45, -0.4, 0.3), (0.35, 0.45, 0.4), (0.3, 0.15, -0.45), (0.2, -0.6, -0.5)]
    ruin = [Shape(disc(*stone, sides=5), STONE) for stone in rubble]
    return {
        "gold": effect("gold", Shape(disc(0.13, 0.2, -0.2, sides=6), GOLD, INK)),
        "wood": effect("wood", Shape(box(-0.05, -0.3, 0.36, -0.14), TIMBER, INK)),
        "arrow": effect("arrow", Shape(flying, INK), 8, turns=True),
        "blow": effect("blow", Shape(star(0.26, 0.11, 6), "#fff27a", "#c2410c"), 8, fades=True),
        "healing": effect("healing", Shape(_scaled(CROSS, 0.18), "#2fd08f", WHITE), 6),
        "fallen": Look("fallen", Layer.MARKS, [Shape(saltire, TEAM)], min_pixels=5, fades=True),
        "ruin": Look("ruin", Layer.MARKS, ruin, fades=True),
    }
