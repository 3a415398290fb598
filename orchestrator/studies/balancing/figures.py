"""Figures of what changed."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from orchestrator.report.figures import canvas
from orchestrator.report.figures.canvas import BLUE, GREY, INK


def changes(title: str, unit: str, rows: pd.DataFrame, letters: Mapping[str, str]) -> Figure:
    """`rows` are those of one measure, scaled to `unit`, with their `clear` changes marked."""
    reference = next(iter(letters))
    several = len(letters) > 2
    changed = rows[rows["variant"] != reference].reset_index(drop=True)
    names = changed["variant"].map(letters) + ": " + changed["item"] if several else changed["item"]
    before = changed[["item"]].merge(rows[rows["variant"] == reference], "left", "item")
    figure, (levels, moves) = canvas.bot_rows(
        title,
        "With 95% intervals. A change is filled in where its interval leaves out 0."
        if rows["low"].notna().any()
        else "Too few seeds for intervals, so any change may be luck.",
        list(names),
        [unit, "Change"],
    )
    y = np.arange(len(changed))
    for shown, color, aside in ((before, GREY, -0.16), (changed, BLUE, 0.16)):
        levels.hlines(y + aside, shown["low"], shown["high"], color, linewidth=1.5)
        levels.plot(shown["value"], y + aside, "o", color=color, markersize=4.5)
    moves.axvline(0, color=INK, linewidth=1)
    moves.hlines(y, changed["change_low"], changed["change_high"], BLUE, linewidth=2)
    for kept, face in ((changed["clear"], BLUE), (~changed["clear"], "white")):
        moves.plot(changed["change"][kept], y[kept], "o", color=BLUE, markerfacecolor=face)
    other = "under the row's variant" if several else "under B"
    canvas.key(figure, [("●", GREY, "under A"), ("●", BLUE, other)])
    return figure
