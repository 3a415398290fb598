"""Figures of how the games went."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from orchestrator.game import Game
from orchestrator.report.figures import canvas
from orchestrator.report.figures.canvas import BLUE, GREY, ORANGE, VERMILION
from orchestrator.report.wording import listed
from orchestrator.text import counted

OUTCOMES = {"decided": BLUE, "draw": canvas.GREEN, "tick-limit": ORANGE, "forfeit": "#000000"}
# By score: a name, a colour, and a pattern for those who cannot tell the colours apart.
RESULTS = {
    1.0: ("in its wins", BLUE, "solid", "━━"),
    0.0: ("in its losses", VERMILION, "dashed", "╍╍"),
    0.5: ("in its draws", GREY, "dotted", "┅┅"),
}
MINUTES = "Minutes of game time"


def lengths(counts: pd.DataFrame, tick_seconds: float) -> Figure:
    minutes = counts["ticks"].to_numpy() * tick_seconds / 60
    games = counts["games"].to_numpy()
    median = int(np.quantile(counts["ticks"], 0.5, weights=games, method="inverted_cdf"))
    figure, axes = canvas.plot(
        f"Length of {counted(games.sum(), 'game')}",
        f"The median game lasts {median * tick_seconds / 60:.1f} minutes ({median:,} ticks).",
        2.6,
    )
    edges = np.linspace(0, max(minutes.max(), 1e-3) * 1.02, 51)
    stacked = np.zeros(len(edges) - 1)
    seen = {name: color for name, color in OUTCOMES.items() if (counts["outcome"] == name).any()}
    for outcome, color in seen.items():
        heights = np.histogram(minutes, edges, weights=games * (counts["outcome"] == outcome))[0]
        axes.stairs(stacked + heights, edges, baseline=stacked, fill=True, color=color, linewidth=0)
        stacked = stacked + heights
    axes.set(xlabel=MINUTES, ylabel="Games", xlim=(0, edges[-1]), ylim=(0, stacked.max() * 1.05))
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_major_locator(MaxNLocator(int(canvas.page_width()), steps=[1, 2, 5, 10]))
    axes.grid(axis="y")
    canvas.key(figure, [("■", color, outcome) for outcome, color in seen.items()])
    return figure


def over_time(title: str, curves: pd.DataFrame, bots: Sequence[str], game: Game) -> Figure:
    """A panel for each bot. The panels share one Axes, since forty Axes take seconds to draw."""
    columns = len(bots) if len(bots) <= 4 else 3 if len(bots) <= 9 else 4 if len(bots) <= 16 else 5
    if canvas.is_narrow():
        columns = min(columns, 2)
    rows = math.ceil(len(bots) / columns)
    # The Axes' units are about an inch.
    pitch_x, pitch_y = (canvas.page_width() - 0.55) / columns, 2.1 if rows == 1 else 1.6
    size = np.array([pitch_x - 0.3, pitch_y - 0.6])
    width, height = columns * pitch_x - 0.3, rows * pitch_y + 0.1
    subtitle = "Each bot's own, as a mean of the games still running."
    if len(parts := game.charts[title]) > 1:
        subtitle += f" The sum of {listed(parts)}."
    figure, axes = canvas.plot(f"{title} over time", subtitle, height + 0.2)
    axes.set(xlim=(0, width), ylim=(0, height))
    axes.set_axis_off()
    axes.text(width / 2, 0.05, MINUTES, ha="center", color=GREY)

    points = np.column_stack([curves["tick"] * game.tick_seconds / 60, curves[title]])
    lowest = np.minimum(points.min(axis=0), 0)
    span = np.maximum(points.max(axis=0) - lowest, [0.01, 1]) * 1.03
    x_ticks, y_ticks = (_ticks(low, reach) for low, reach in zip(lowest, span, strict=True))
    corners, grid = {}, []
    names = canvas.labels(bots, int(size[0] / 0.08))
    for number, bot in enumerate(bots):
        row, column = divmod(number, columns)
        x, y = corners[bot] = column * pitch_x, 0.5 + (rows - 1 - row) * pitch_y
        axes.text(x, y + size[1] + 0.06, names[number], size=9)
        for share, text in y_ticks:
            level = y + share * size[1]
            grid.append([(x, level), (x + size[0], level)])
            if column == 0:
                axes.text(x - 0.06, level, text, ha="right", va="center", color=GREY, size=8)
        for share, text in x_ticks:
            along = x + share * size[0]
            grid.append([(along, y), (along, y + size[1])])
            axes.text(along, y - 0.06, text, ha="center", va="top", color=GREY, size=8)
    axes.add_collection(LineCollection(grid, colors=canvas.FAINT, linewidths=0.8), autolim=False)

    scaled = (points - lowest) / span * size
    found = curves.groupby(["score", "bot"]).indices
    entries: list[tuple[str, str, str]] = []
    for score, (name, color, pattern, symbol) in reversed(RESULTS.items()):
        if lines := [scaled[found[score, b]] + corners[b] for b in bots if (score, b) in found]:
            drawn = LineCollection(lines, colors=color, linestyles=pattern, linewidths=1.6)
            axes.add_collection(drawn, autolim=False)
            entries.insert(0, (symbol, color, name))
    canvas.key(figure, entries)
    return figure


def unit_mix(mix: pd.DataFrame) -> Figure:
    figure, (axes,) = canvas.bot_rows(
        "Unit mix",
        "The bot's own units, averaged over the time of its games.",
        list(mix.index),
        ["Units on the field"],
    )
    ends = mix.cumsum(axis=1)
    colors = [canvas.PALETTE[number % len(canvas.PALETTE)] for number in range(mix.shape[1])]
    for unit, color in zip(mix.columns, colors, strict=True):
        canvas.bars(axes, np.arange(len(mix)), ends[unit] - mix[unit], ends[unit], color)
    axes.set_xlim(0, max(ends.to_numpy().max(), 1) * 1.02)
    canvas.key(
        figure, [("■", color, unit) for unit, color in zip(mix.columns, colors, strict=True)]
    )
    return figure


def conduct(means: pd.DataFrame, forfeits: Sequence[float]) -> Figure:
    measures = {
        "Thinking time (ms a game)": means["think_seconds"].to_numpy() * 1000,
        "Rejected commands a game": means["rejected_commands"].to_numpy(),
        "Games it forfeited (%)": np.array(forfeits) * 100,
    }
    scales = ["Thinking\n(ms)", "Rejected\ncommands", "Forfeits\n(%)"]
    figure, panels = canvas.bot_rows(
        "Thinking time, rejected commands and failures",
        "Each bot's own mean for a game.",
        list(means.index),
        scales if canvas.is_narrow() else list(measures),
    )
    for axes, values in zip(panels, measures.values(), strict=True):
        canvas.bars(axes, np.arange(len(values)), 0, values, BLUE)
        reach = np.nanmax(values) or 1
        axes.set(xlim=(0, reach * (1.8 if canvas.is_narrow() else 1.3)), xticks=[])
        axes.set_xlabel(axes.get_xlabel(), loc="left")
        for row, value in enumerate(values):
            text = f"{value:,.0f}" if value >= 10 else f"{value:.2g}"
            axes.text(value + 0.02 * reach, row, text, va="center", size=8.5)
    return figure


def _ticks(low: float, span: float) -> list[tuple[float, str]]:
    """Tick marks at round values, each as its position (from 0 to 1) and its label."""
    values = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, low + span)
    return [((v - low) / span, f"{v:,.10g}") for v in values if low <= v <= low + span]
