"""The figure of a probe."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from orchestrator.report.figures import canvas
from orchestrator.report.figures.canvas import GREY, INK, VERMILION

MAX_PANELS = 8


def confirmed(bot: str, table: pd.DataFrame, families: Sequence[str]) -> Figure:
    """A row for each of the families, and a panel for each map that has a finalist."""
    if canvas.is_narrow() and table["map"].nunique() > 1:  # a phone has room for only one panel
        families = list(table["family"] + ", " + table["map"].str.removeprefix("random-"))
        table = table.assign(family=families, map="Score")
    maps = sorted(set(table["map"]))[:MAX_PANELS]
    figure, panels = canvas.bot_rows(
        f"Scores against {canvas.label(bot)} on fresh seeds",
        "The best settings found for each opponent and map, with 95% intervals.",
        families,
        [canvas.label(name, 18) for name in maps],
    )
    for name, axes in zip(maps, panels, strict=True):
        rows = table[table["map"] == name]
        y = np.array([families.index(family) for family in rows["family"]])
        colors = [VERMILION if wins else GREY for wins in rows["beats"]]
        axes.axvline(0.5, color=INK, linewidth=1)
        axes.hlines(y, rows["low"], rows["high"], colors, linewidth=2)
        axes.scatter(rows["score"], y, 24, colors, zorder=3)
        axes.set(xlim=(-0.06, 1.06), xticks=[0, 0.5, 1])
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.tick_params(labelsize=8)
    canvas.key(figure, [("●", VERMILION, "beats it"), ("●", GREY, "not shown to beat it")])
    return figure
