"""Figures of why games were lost."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from orchestrator.report.figures import canvas
from orchestrator.report.figures.canvas import BLUE, BOTTOM, GREY, INK, TOP, VERMILION
from orchestrator.report.wording import clock

if TYPE_CHECKING:
    from orchestrator.explanations.causes import Cause
    from orchestrator.replay.story import Story

BATTLE = "#1f293318"


def chance(story: Story, names: Sequence[str], tick_seconds: float) -> Figure:
    figure = canvas.page("Chance to win", "Each side's share of the height is its chance.", 3.8)
    axes = canvas.place(figure, 0.7, canvas.page_width() - 1.1, BOTTOM, 3.55 - TOP - BOTTOM)
    seconds = np.array(story.ticks) * tick_seconds
    axes.fill_between(seconds, 0, story.chance, color=BLUE, alpha=0.3, linewidth=0)
    axes.fill_between(seconds, story.chance, 1, color=VERMILION, alpha=0.3, linewidth=0)
    axes.plot(seconds, story.chance, color=INK, linewidth=1.3)
    for battle in story.battles:
        axes.axvspan(battle.tick * tick_seconds, battle.end * tick_seconds, color=BATTLE)
    for point in story.turning_points:
        axes.plot(point.tick * tick_seconds, point.before, "o", color=INK, markerfacecolor="white")
    axes.set(xlim=(0, max(seconds[-1], 1)), ylim=(0, 1), xlabel="Game time")
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 1.2, 3, 6]))
    axes.xaxis.set_major_formatter(lambda value, _: clock(value))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    marks = [("■", "#c4cad1", story.battle_word), ("○", INK, "turning point")]
    canvas.key(figure, [("■", BLUE, names[0]), ("■", VERMILION, names[1]), *marks])
    return figure


def faults(bot: str, causes: Sequence[Cause]) -> Figure:
    figure, (axes,) = canvas.bot_rows(
        f"Faults of {canvas.label(bot)}",
        "The mean in the games that it did not win, with its 95% interval.",
        [cause.cause for cause in causes],
        ["Size"],
        True,
    )
    canvas.bars(axes, np.arange(len(causes)), 0, [cause.limit for cause in causes], "#d5dae0")
    for row, cause in enumerate(causes):
        colour = VERMILION if cause.is_named else GREY
        if cause.low is not None and cause.high is not None:
            axes.hlines(row, cause.low, cause.high, colour, linewidth=2)
        axes.plot(cause.size, row, "o", color=colour, clip_on=False)
    axes.set_xlim(0, 1)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    canvas.key(figure, [("●", VERMILION, "a cause"), ("■", "#d5dae0", "the range of sound play")])
    return figure
