"""Figures of who beat whom, and where."""

from __future__ import annotations

from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap, to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from rich.cells import cell_len

from orchestrator.analysis.ratings import Ratings
from orchestrator.report.figures import canvas
from orchestrator.report.figures.canvas import BLUE, GREY, ORANGE, VERMILION, WIDTH
from orchestrator.report.wording import percent
from orchestrator.text import counted

SCORES = LinearSegmentedColormap.from_list("scores", [VERMILION, "#eeeeee", BLUE])
MAX_NUMBERED_CELLS = 400
_POOL_NOTE = {"ha": "right", "va": "center", "size": 8, "color": GREY, "backgroundcolor": "white"}


def ranking(ratings: Ratings) -> Figure:
    table = ratings.table
    subtitle = "Elo with its 95% interval."
    if (table["bound"] != "").any():
        subtitle += " A hollow mark is a guess, and the true Elo may lie anywhere along an arrow."
    figure, (axes,) = canvas.bot_rows(
        f"Ranking after {counted(ratings.total_games, 'game')}", subtitle, ratings.bots, ["Elo"]
    )
    open_low, open_high = (table["bound"].isin([side, "open"]) for side in ("upper", "lower"))
    shown = pd.concat([table["elo"], table["low"][~open_low], table["high"][~open_high]])
    reach = max(shown.max() - shown.min(), 10)
    start, end = shown.min() - 0.06 * reach, shown.max() + 0.06 * reach
    axes.set_xlim(start - 0.02 * reach, end + 0.02 * reach)
    low, high = table["low"].mask(open_low, start), table["high"].mask(open_high, end)
    axes.hlines(table.index, low, high, BLUE, linewidth=2)
    measured = table["bound"] == ""
    for x, marker in ((low[open_low], "<"), (high[open_high], ">")):
        axes.plot(x.to_numpy(), x.index.to_numpy(), marker, color=BLUE)
    faces = [BLUE if is_measured else "white" for is_measured in measured]
    points = axes.scatter(table["elo"], table.index, 40, faces, edgecolors=BLUE, zorder=3)
    points.set_urls(list(map(canvas.bot_url, ratings.bots)))
    for row in np.flatnonzero(np.diff(table["pool"])):
        axes.axhline(row + 0.5, color=GREY, linestyle="--", linewidth=1)
        axes.text(end, row + 0.5, "separate pools: not comparable", _POOL_NOTE)
    return figure


def cross_table(ratings: Ratings) -> Figure:
    return _score_grid(
        "Cross table", "Score of the row's bot against the column's.", ratings.cross_table
    )


def record(ratings: Ratings, bot: str) -> Figure:
    games = ratings.record_of(bot)
    figure, (axes,) = canvas.bot_rows(
        f"Results of {canvas.label(bot)}",
        "Its wins, draws and losses against each opponent.",
        [f"vs {opponent}" for opponent in games.index],
        ["Share of the games"],
    )
    shares = games.div(games.sum(axis=1), axis=0)
    colours = {"wins": BLUE, "draws": "#c4cad1", "losses": VERMILION}
    for result, colour in colours.items():
        end = shares.cumsum(axis=1)[result]
        canvas.bars(axes, np.arange(len(games)), end - shares[result], end, colour)
    axes.set_xlim(0, 1)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    canvas.key(figure, [("■", colour, result) for result, colour in colours.items()])
    return figure


def maps(ratings: Ratings) -> Figure:
    subtitle = "Score of the row's bot on the column's map."
    return _score_grid("Results by map", subtitle, scores_by_map(ratings))


def scores_by_map(ratings: Ratings) -> pd.DataFrame:
    scores = {name: r.table.set_index("bot")["score"] for name, r in ratings.by_map.items()}
    return pd.DataFrame(scores).reindex(ratings.bots)


def sides(ratings: Ratings) -> Figure:
    figure, (axes,) = canvas.bot_rows(
        "Results by side", "Each bot's own score from either side.", ratings.bots, ["Score"]
    )
    rows, scores = np.arange(len(ratings.bots)), ratings.by_side
    axes.hlines(rows, scores["a"], scores["b"], GREY, linewidth=1)
    axes.plot(scores["b"].to_numpy(), rows, "s", color=ORANGE, markersize=8)
    axes.plot(scores["a"].to_numpy(), rows, "o", color=BLUE, markersize=6)
    axes.set_xlim(-0.02, 1.02)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    canvas.key(figure, [("●", BLUE, "first (bot_a)"), ("■", ORANGE, "second (bot_b)")])
    return figure


def _score_grid(title: str, subtitle: str, scores: pd.DataFrame) -> Figure:
    bots, columns = list(scores.index), list(scores.columns)
    # A few columns leave the right of the figure empty. The rest is for the rows' names.
    slots, headings = max(len(columns), 4), canvas.labels(columns)
    cell_width, cell_height = 0.75 * WIDTH / slots, 0.4 if len(bots) <= 12 else 0.2
    heading = canvas.CHARACTER * max(map(cell_len, headings))
    if level := heading < cell_width or cell_width > 0.9:
        headings = [fill(name, int(cell_width / canvas.CHARACTER)) for name in headings]
        heading = canvas.LINE * max(name.count("\n") + 1 for name in headings)
    figure, axes = canvas.plot(title, subtitle, heading + cell_height * len(bots) + 0.3)
    shades = (1, 0.75, 0.5, 0.25, 0)
    canvas.key(figure, [("■", to_hex(SCORES(float(score))), percent(score)) for score in shades])

    axes.set_axis_off()
    axes.pcolormesh(
        np.arange(len(columns) + 1) - 0.5,
        np.arange(len(bots) + 1) - 0.5,
        scores.to_numpy(),
        cmap=SCORES,
        vmin=0,
        vmax=1,
        rasterized=scores.size > 2500,
    )
    axes.set(xlim=(-0.5, slots - 0.5), ylim=(len(bots) - 0.5, -0.5))
    canvas.name_rows(axes, bots)
    for column, name in enumerate(headings):
        axes.text(
            column,
            -0.5 - 0.06 / cell_height,
            name,
            ha="center",
            va="bottom",
            rotation=0 if level else 90,
            size=min(9.5, 66 * cell_width),
        )
    if scores.size <= MAX_NUMBERED_CELLS and cell_width >= 0.36:
        for (row, column), score in np.ndenumerate(scores.to_numpy()):
            text = "·" if np.isnan(score) else percent(score)
            ink = "white" if score > 0.85 else canvas.INK
            axes.text(column, row, text, ha="center", va="center", color=ink, size=9)
    return figure
