"""A picture of an arena."""

from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from core_ext.tuxanci.engine import Engine
from core_ext.tuxanci.names import DOWN, LEFT, RIGHT, UP
from core_ext.tuxanci.view import View
from orchestrator.replay.film import SLOT_COLOURS
from orchestrator.tuxanci.looks import BONUS, FLOOR, GUN, PAD, PIPE, WALL

_ARROWS = {UP: "↑", DOWN: "↓", LEFT: "←", RIGHT: "→"}


def draw_arena(engine: Engine, title: str) -> Figure:
    layout = engine.field.layout
    figure = Figure(figsize=(9, 5.8), layout="compressed")
    axes = figure.add_subplot(xlabel="x (pixels)", ylabel="y (pixels)", facecolor=FLOOR)
    axes.set(xlim=(0, layout.width), ylim=(layout.height, 0), aspect="equal")
    axes.set_title(title, parse_math=False)
    key = {}

    def draw(name: str, colour: str, x: float, y: float, width: int, height: int) -> None:
        axes.add_patch(Rectangle((x, y), width, height, facecolor=colour, edgecolor="black"))
        key[name] = Patch(label=name, facecolor=colour, edgecolor="black")

    for wall in layout.walls:
        draw("Wall", WALL, *wall)
    for pad in layout.teleports:
        draw("Teleport", PAD, *pad)
    for number, (box, mouth, exit) in enumerate(layout.pipes, 1):
        draw("Pipe", PIPE, *box)
        x = (max(box.x, 0) + min(box.x + box.width, layout.width)) / 2
        label = f"{number} {_ARROWS[mouth]}" + f"\nto {exit + 1}" * (exit >= 0)
        axes.text(x, box.y + box.height / 2, label, ha="center", va="center", size="small")
    views = [View(engine, slot) for slot in engine.slots]
    for item in views[0].items():
        name, colour = ("Gun", GUN) if item.width > item.height else ("Bonus", BONUS)
        corner = item.x - item.width / 2, item.y - item.height / 2
        draw(name, colour, *corner, item.width, item.height)
    for view in views:
        draw(f"Slot {view.slot}", SLOT_COLOURS[view.slot], view.me.x - 15, view.me.y - 15, 30, 30)
    figure.legend(handles=list(key.values()), loc="outside right center", frameon=False)
    return figure
