"""A picture of a map."""

from functools import partial
from math import dist

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from core_ext.tinyhold.layout import GROUND, ROUGH, TREE, WATER, Layout

# Kinds of terrain differ in lightness as well as hue; the teams' colours are Okabe and Ito's.
TERRAIN = {
    GROUND: ("Ground", "#f1eedb"),
    TREE: ("Trees", "#2c5941"),
    WATER: ("Water", "#56a8e0"),
    ROUGH: ("Rough (no building)", "#cdbf9f"),
}
MINE_COLOUR = "#f0c419"
TEAM_COLOURS = ("#0072b2", "#d55e00")


def draw_layout(layout: Layout, title: str) -> Figure:
    figure = Figure(figsize=(9, 6.8), layout="compressed")
    axes = figure.add_subplot(xlabel="x (tiles)", ylabel="y (tiles)")
    axes.set_title(title, parse_math=False)
    palette = np.array([to_rgb(TERRAIN[kind][1]) for kind in sorted(TERRAIN)])
    tiles = np.frombuffer(layout.tiles, np.uint8).reshape(layout.height, layout.width)
    axes.imshow(palette[tiles], interpolation="nearest")

    def draw_footprint(x: int, y: int, colour: str) -> None:
        axes.add_patch(Rectangle((x - 1.5, y - 1.5), 3, 3, facecolor=colour, edgecolor="black"))

    for x, y in layout.mines:
        draw_footprint(x, y, MINE_COLOUR)
    for slot, (x, y) in enumerate(layout.spawns):
        draw_footprint(x, y, TEAM_COLOURS[slot % 2])
        # The label goes on the side away from the nearest mine.
        mine_x, mine_y = min(layout.mines, key=partial(dist, (x, y)), default=(x, y - 1))
        away = np.sign([x - mine_x, y - mine_y]) * (1.5 + np.array([0.04, 0.02]) * layout.width)
        label = axes.text(x + away[0], y + away[1], f"slot {slot}", ha="center", va="center")
        label.set(size="small", bbox={"color": TERRAIN[GROUND][1], "pad": 1})

    entries = [*TERRAIN.values(), ("Gold mine", MINE_COLOUR)]
    entries += [(f"Castle of team {team}", colour) for team, colour in enumerate(TEAM_COLOURS)]
    handles = [Patch(label=name, facecolor=colour, edgecolor="black") for name, colour in entries]
    figure.legend(handles=handles, loc="outside right center", frameon=False)
    return figure
