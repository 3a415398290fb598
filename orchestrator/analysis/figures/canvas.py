"""The look that all figures share.

Margins are worked out from the labels, because matplotlib's layout engines draw a figure twice.
"""

from __future__ import annotations

import io
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
from rich.cells import cell_len

from orchestrator.analysis.pages import Image
from orchestrator.analysis.wording import printable

# Okabe and Ito's palette, which stays distinct with every common kind of colour blindness.
BLUE, ORANGE, GREEN, VERMILION = "#0072b2", "#e69f00", "#009e73", "#d55e00"
PALETTE = (BLUE, ORANGE, GREEN, "#cc79a7", "#56b4e9", VERMILION, "#f0e442", "#000000")
INK, GREY, FAINT = "#1f2933", "#6b7480", "#e4e7eb"

# Lengths are in inches.
WIDTH = 10
TOP, BOTTOM, EDGE = 0.75, 0.55, 0.15
CHARACTER = 0.085
MAX_LABEL = 28  # characters

_STYLE = {
    "text.parse_math": False,  # dollar signs in a bot's name must not start math mode
    "text.color": INK,
    "font.size": 9.5,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "svg.fonttype": "none",  # quick, searchable, and the viewer's fonts cover every script
    "svg.hashsalt": "arena",
    "axes.edgecolor": GREY,
    "axes.labelcolor": GREY,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.titley": 1.0,  # a fixed position skips matplotlib's search for overlaps
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-9, 9),
    "grid.color": FAINT,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "ytick.left": False,
    "legend.frameon": False,
}


def to_images(figures: Iterator[tuple[str, Figure]]) -> dict[str, Image]:
    """`figures` must be lazy, so that they are made under this style and not the user's."""
    images = {}
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        for name, figure in figures:
            svg = io.BytesIO()
            FigureCanvasSVG(figure).print_svg(svg, metadata={"Date": None})  # type: ignore[no-untyped-call]
            images[name] = Image(figure.texts[0].get_text(), svg.getvalue())
    return images


def label(name: str, limit: int = MAX_LABEL) -> str:
    """Long names lose their middle, since versions and parameters differ at the end."""
    text = printable(name)
    return text if len(text) <= limit else f"{text[: limit // 2 - 1]}…{text[-(limit // 2) :]}"


def labels(names: Sequence[str], limit: int = MAX_LABEL) -> list[str]:
    """Names that are equal once shortened get their row numbers from the tables as a prefix."""
    alike = Counter(label(name, limit) for name in names)
    return [
        label(f"{number}. {name}" if alike[label(name, limit)] > 1 else name, limit)
        for number, name in enumerate(names, 1)
    ]


def label_room(names: Sequence[str]) -> float:
    return CHARACTER * max(map(cell_len, labels(names))) + 2 * EDGE


def page(title: str, subtitle: str, height: float) -> Figure:
    figure = Figure(figsize=(WIDTH, height))
    inches = figure.dpi_scale_trans
    figure.text(EDGE, height - 0.25, title, size=12, weight="bold", transform=inches)
    figure.text(EDGE, height - 0.47, subtitle, color=GREY, transform=inches)
    return figure


def place(figure: Figure, left: float, width: float, bottom: float, height: float) -> Axes:
    across, up = figure.get_size_inches()
    axes = figure.add_axes((left / across, bottom / up, width / across, height / up))
    axes.xaxis.set_label_coords(0.5, -0.3 / height)
    axes.yaxis.set_label_coords(-0.65 / width, 0.5)
    return axes


def bot_rows(
    title: str, subtitle: str, bots: Sequence[str], scales: Sequence[str], legend: bool = False
) -> tuple[Figure, list[Axes]]:
    """A row for each bot, the first at the top, in a panel for each named scale."""
    height = len(bots) * (0.32 if len(bots) <= 12 else 0.2)
    figure = page(title, subtitle, TOP + 0.2 * legend + height + BOTTOM)
    left, gap = label_room(bots), 0.4
    pitch = (WIDTH - left) / len(scales)
    panels = []
    for number, scale in enumerate(scales):
        axes = place(figure, left + number * pitch, pitch - gap, BOTTOM, height)
        axes.set(ylim=(len(bots) - 0.5, -0.5), yticks=[], xlabel=scale)
        axes.xaxis.set_major_locator(MaxNLocator(8 // len(scales), steps=[1, 2, 5, 10]))
        axes.grid(axis="x")
        bars(axes, np.arange(0, len(bots), 2), 0, 1, "#0000000a", 1).set_transform(
            axes.get_yaxis_transform()
        )
        panels.append(axes)
    name_rows(panels[0], bots)
    return figure, panels


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """Label the rows with plain text, which is much faster to draw than tick labels."""
    x = -0.08 / (axes.get_position().width * WIDTH)
    for row, name in enumerate(labels(names)):
        axes.text(x, row, name, ha="right", va="center", transform=axes.get_yaxis_transform())


def bars(
    axes: Axes, rows: ArrayLike, start: ArrayLike, end: ArrayLike, color: str, height: float = 0.66
) -> PolyCollection:
    """Horizontal bars as one artist. They leave the limits of the axes alone."""
    y, left, right = np.broadcast_arrays(rows, start, end)
    top, bottom = y - height / 2, y + height / 2
    corners = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
    drawn = PolyCollection(list(corners.transpose(2, 0, 1)), facecolors=color, linewidths=0)
    axes.add_collection(drawn, autolim=False)
    return drawn


def key(figure: Figure, entries: Sequence[tuple[str, str, str]]) -> None:
    """Draw a legend of (symbol, colour, name) as plain text, to skip matplotlib's layout pass."""
    x, y = EDGE, figure.get_figheight() - 0.75
    for symbol, color, name in entries:
        figure.text(x, y, symbol, color=color, size=11, transform=figure.dpi_scale_trans)
        x += 0.08 + 0.12 * len(symbol)
        figure.text(x, y, label(name), transform=figure.dpi_scale_trans)
        x += label_room([name]) - 0.1
