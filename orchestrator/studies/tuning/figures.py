"""Figures of a search."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from orchestrator.report.figures import canvas
from orchestrator.report.figures.canvas import BLUE, GREY, INK, ORANGE
from orchestrator.studies.tuning.influence import Influence
from orchestrator.text import counted

DOT = f"{GREY}70"  # see-through


def progress(trials: pd.DataFrame) -> Figure:
    figure, axes = canvas.plot(
        f"The search: {counted(len(trials), 'candidate')}",
        "Scores on the search's own seeds. The highest are partly luck, so none is the gain.",
        2.8,
    )
    generations = trials.groupby("generation")
    # Spread a generation's dots sideways, so that equal scores do not hide each other.
    aside = 0.5 * ((generations.cumcount() + 0.5) / generations["score"].transform("size") - 0.5)
    axes.scatter(trials["generation"] + aside, trials["score"], 10, DOT, linewidths=0)
    axes.plot(generations["score"].mean(), "o-", color=BLUE, linewidth=2, markersize=4)
    span = trials["generation"].min() - 0.6, trials["generation"].max() + 0.6
    axes.set(xlabel="Generation", ylabel="Score", xlim=span, ylim=(-0.03, 1.03))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
    canvas.key(figure, [("•", GREY, "a candidate"), ("━━", BLUE, "their mean")])
    return figure


def importance(influences: Mapping[str, Influence]) -> Figure:
    figure, (axes,) = canvas.bot_rows(
        "Which parameters matter",
        "How far the score moves between the best and the worst of the values tried.",
        list(influences),
        ["Points of score"],
    )
    swings = np.array([100 * influence.swing for influence in influences.values()])
    clear = np.array([influence.clear for influence in influences.values()])
    for rows, color in ((clear, BLUE), (~clear, "#b8bec7")):
        canvas.bars(axes, np.flatnonzero(rows), 0, swings[rows], color)
    axes.set_xlim(0, max(1.05 * swings.max(), 1))
    canvas.key(figure, [("■", BLUE, "a clear effect"), ("■", "#b8bec7", "could be luck")])
    return figure


def effects(
    influences: Mapping[str, Influence], tried: pd.DataFrame, parameters: pd.DataFrame
) -> Figure:
    columns = 1 if canvas.is_narrow() else min(len(influences), 3)
    rows = math.ceil(len(influences) / columns)
    figure = canvas.page(
        "What each parameter does",
        "Each candidate's score from the mean, less what the other parameters explain.",
        2.2 * rows,
    )
    reach = 105 * max(0.01, *(float(abs(found.partial).max()) for found in influences.values()))
    for number, (name, influence) in enumerate(influences.items()):
        column, axes = number % columns, figure.add_subplot(rows, columns, number + 1)
        axes.scatter(tried[name], 100 * influence.partial, 10, DOT, linewidths=0)
        axes.plot(influence.curve[0], 100 * influence.curve[1], color=BLUE, linewidth=2)
        axes.axvline(parameters["start"][name], color=INK, linestyle="dashed", linewidth=1)
        if pd.notna(tuned := parameters["tuned"][name]):
            axes.axvline(tuned, color=ORANGE, linewidth=2)
        axes.set(xlabel=canvas.label(name), ylim=(-reach, reach))
        axes.set_ylabel("" if column else "Points of score")
        axes.tick_params(labelleft=not column)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=tried[name].dtype.kind == "i"))
        axes.grid(axis="y")
    canvas.key(figure, [("━━", BLUE, "fit"), ("╍╍", INK, "start"), ("━━", ORANGE, "tuned")])
    return figure
