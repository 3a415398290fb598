"""The look that all figures share.

Margins are worked out from the labels, because matplotlib's layout engines draw a figure twice.
"""

from __future__ import annotations

import io
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from textwrap import wrap

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
from rich.cells import cell_len

from orchestrator.report.pages import Image
from orchestrator.text import printable

# Okabe and Ito's palette, which stays distinct with every common kind of colour blindness.
BLUE, ORANGE, GREEN, VERMILION = "#0072b2", "#e69f00", "#009e73", "#d55e00"
PALETTE = (BLUE, ORANGE, GREEN, "#cc79a7", "#56b4e9", VERMILION, "#f0e442", "#000000")
INK, GREY, FAINT = "#1f2933", "#6b7480", "#e4e7eb"

# Lengths are in inches.
WIDTH, NARROW_WIDTH = 10, 4.2
LINE = 0.19  # of text
TOP, BOTTOM, EDGE = 0.75, 0.55, 0.15
CHARACTER = 0.085
MAX_LABEL, MAX_NARROW_LABEL = 28, 18  # characters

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


def to_images(figures: Iterator[tuple[str, Figure]], width: float = WIDTH) -> dict[str, Image]:
    """`figures` must be lazy, so that they are made under this style and not the user's."""
    images = {}
    style = {**_STYLE, "figure.figsize": (width, width)}
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        for name, figure in figures:
            svg = io.BytesIO()
            FigureCanvasSVG(figure).print_svg(svg, metadata={"Date": None})  # type: ignore[no-untyped-call]
            images[name] = Image(str(figure.get_label()), svg.getvalue())
    return images


def to_pictures(figures: Callable[[], Iterator[tuple[str, Figure]]]) -> dict[str, Image]:
    """As `to_images`, with each figure's narrow form too."""
    wide, narrow = (to_images(figures(), width) for width in (WIDTH, NARROW_WIDTH))
    return {name: image._replace(narrow=narrow[name]) for name, image in wide.items()}


def page_width() -> float:
    """Of the figures that are being drawn."""
    return float(matplotlib.rcParams["figure.figsize"][0])


def is_narrow() -> bool:
    return page_width() <= NARROW_WIDTH


def label(name: str, limit: int | None = None) -> str:
    """Long names lose their middle, since versions and parameters differ at the end."""
    text, limit = printable(name), limit or (MAX_NARROW_LABEL if is_narrow() else MAX_LABEL)
    return text if len(text) <= limit else f"{text[: limit // 2 - 1]}…{text[-(limit // 2) :]}"


def labels(names: Sequence[str], limit: int | None = None) -> list[str]:
    """Names that are equal once shortened get their row numbers from the tables as a prefix."""
    alike = Counter(label(name, limit) for name in names)
    return [
        label(f"{number}. {name}" if alike[label(name, limit)] > 1 else name, limit)
        for number, name in enumerate(names, 1)
    ]


def label_room(names: Sequence[str]) -> float:
    return CHARACTER * max(map(cell_len, labels(names))) + 2 * EDGE


def page(title: str, subtitle: str, height: float) -> Figure:
    """`height` allows for a line of each. The figure is taller if they need more."""
    room = page_width() - 2 * EDGE
    titles, subtitles = wrap(title, int(room / 0.105)), wrap(subtitle, int(room / 0.07)) or [""]
    figure = Figure(figsize=(page_width(), height + LINE * (len(titles) + len(subtitles) - 2)))
    figure.set_label(title)
    y, inches = height - 0.47, figure.dpi_scale_trans
    for line in reversed(subtitles):
        figure.text(EDGE, y, line, color=GREY, transform=inches)
        y += LINE
    for line in reversed(titles):
        figure.text(EDGE, y + 0.03, line, size=12, weight="bold", transform=inches)
        y += LINE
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
    left, gap = label_room(bots), 0.25 if is_narrow() else 0.4
    pitch = (page_width() - left) / len(scales)
    panels = []
    for number, scale in enumerate(scales):
        axes = place(figure, left + number * pitch, pitch - gap, BOTTOM, height)
        axes.set(ylim=(len(bots) - 0.5, -0.5), yticks=[], xlabel=scale)
        axes.xaxis.set_major_locator(
            MaxNLocator((4 if is_narrow() else 8) // len(scales), steps=[1, 2, 5, 10])
        )
        axes.grid(axis="x")
        bars(axes, np.arange(0, len(bots), 2), 0, 1, "#0000000a", 1).set_transform(
            axes.get_yaxis_transform()
        )
        panels.append(axes)
    name_rows(panels[0], bots)
    return figure, panels


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """Label the rows with plain text, which is much faster to draw than tick labels."""
    x = -0.08 / (axes.get_position().width * page_width())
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
    inches = figure.dpi_scale_trans
    x, y = EDGE, min(text.get_position()[1] for text in figure.texts) - 0.28
    for symbol, color, name in entries:
        name = label(name, MAX_LABEL)
        indent, room = 0.08 + 0.12 * len(symbol), CHARACTER * cell_len(name) + 2 * EDGE - 0.1
        if x + indent + room > page_width() + EDGE:
            _insert_line(figure)
            x = EDGE
        figure.text(x, y, symbol, color=color, size=11, transform=inches)
        figure.text(x + indent, y, name, transform=inches)
        x += indent + room


def _insert_line(figure: Figure) -> None:
    """Move the text at the top up by a line, and leave the axes where they are."""
    height = figure.get_figheight()
    figure.set_figheight(height + LINE)
    for text in figure.texts:
        text.set_y(text.get_position()[1] + LINE)
    for axes in figure.axes:
        left, bottom, across, up = axes.get_position().bounds
        share = height / (height + LINE)
        axes.set_position((left, bottom * share, across, up * share))
