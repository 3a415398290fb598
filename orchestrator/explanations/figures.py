"""Figures of why games were lost."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from orchestrator.report.figures import canvas
from orchestrator.report.figures.canvas import BLUE, GREY, INK, VERMILION
from orchestrator.text import clock

if TYPE_CHECKING:
    from orchestrator.explanations.losses import MeanAccount
    from orchestrator.replay.story import Story

BATTLE = "#1f293318"


def lead(story: Story, names: Sequence[str], side: int, tick_seconds: float) -> Figure:
    title = f"The lead of {canvas.label(names[side])}"
    figure, axes = canvas.plot(title, f"Its worth less the enemy's, in {story.unit}.", 3)
    seconds, own = np.array(story.ticks) * tick_seconds, np.array(story.lead) * (1 - 2 * side)
    colours = BLUE, VERMILION
    axes.fill_between(seconds, own.clip(min=0), color=colours[side], alpha=0.4, linewidth=0)
    axes.fill_between(seconds, own.clip(max=0), color=colours[1 - side], alpha=0.4, linewidth=0)
    axes.plot(seconds, own, color=INK, linewidth=1.3)
    for battle in story.battles:
        axes.axvspan(battle.tick * tick_seconds, battle.end * tick_seconds, color=BATTLE)
    for point in story.turning_points:
        face = INK if point is story.deciding else "white"
        height = point.worth[side] - point.worth[1 - side]
        axes.plot(point.tick * tick_seconds, height, "o", color=INK, markerfacecolor=face)
    axes.set(xlim=(seconds[0], max(seconds[-1], seconds[0] + 1)), xlabel="Game time")
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 1.2, 3, 6]))
    axes.xaxis.set_major_formatter(lambda value, _: clock(value))
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    sides = [("■", colour, f"{name} leads") for colour, name in zip(colours, names, strict=True)]
    marks = [("■", "#c4cad1", story.battle_word), ("○", INK, "turning point")]
    canvas.key(figure, [*sides, *marks, *[("●", INK, "the deciding one")] * bool(story.deciding)])
    return figure


def accounts(bot: str, means: Sequence[MeanAccount]) -> Figure:
    figure, (axes,) = canvas.bot_rows(
        f"The accounts of {canvas.label(bot)}",
        "The mean in its losses, with its 95% interval. Bars to the left are against it.",
        [mean.account for mean in means],
        ["Goods"],
    )
    for row, mean in enumerate(means):
        axes.barh(row, mean.amount, 0.66, color=VERMILION if mean.amount < 0 else BLUE, alpha=0.5)
        if mean.low is not None and mean.high is not None:
            axes.hlines(row, mean.low, mean.high, INK, linewidth=1.5)
    axes.axvline(0, color=GREY, linewidth=1)
    axes.use_sticky_edges = False
    return figure
