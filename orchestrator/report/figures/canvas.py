"""The look that all figures share: a heading and a key, above plots in a constrained layout."""

from __future__ import annotations

import io
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from textwrap import wrap
from typing import Any
from urllib.parse import quote

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import BboxTransformTo, ScaledTranslation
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
EDGE = 0.15
SCALE = 0.6  # below a plot, for its ticks and their label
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
    if cell_len(text) <= limit:
        return text
    half = limit * len(text) // cell_len(text) // 2  # some characters are twice as wide
    return f"{text[: half - 1]}…{text[-half:]}"


def labels(names: Sequence[str], limit: int | None = None) -> list[str]:
    """Names that are equal once shortened get their row numbers from the tables as a prefix."""
    alike = Counter(label(name, limit) for name in names)
    return [
        label(f"{number}. {name}" if alike[label(name, limit)] > 1 else name, limit)
        for number, name in enumerate(names, 1)
    ]


def bot_url(bot: str) -> str:
    """For an artist's `url`. The live pages turn it into a link to the bot's own page."""
    return f"bot:{quote(bot, '', errors='backslashreplace')}"


def page(title: str, subtitle: str, height: float) -> Figure:
    """`height` is that of the plots with their labels. Each line above them adds to it."""
    figure, room = Figure(figsize=(page_width(), height)), page_width() - 2 * EDGE
    figure.set_label(title)
    for line in wrap(title, int(room / 0.105)):
        _write(figure, EDGE, _new_line(figure, 1.2), line, size=12, weight="bold")
    for line in wrap(subtitle, int(room / 0.07)):
        _write(figure, EDGE, _new_line(figure, 1.1), line, color=GREY)
    return figure


def plot(title: str, subtitle: str, height: float) -> tuple[Figure, Axes]:
    figure = page(title, subtitle, height)
    return figure, figure.add_subplot()


def bot_rows(
    title: str, subtitle: str, bots: Sequence[str], scales: Sequence[str]
) -> tuple[Figure, list[Axes]]:
    """A row for each bot, the first at the top, in a panel for each named scale."""
    figure = page(title, subtitle, len(bots) * (0.32 if len(bots) <= 12 else 0.2) + SCALE + EDGE)
    panels = list(figure.subplots(1, len(scales), squeeze=False).flat)
    for axes, scale in zip(panels, scales, strict=True):
        axes.set(ylim=(len(bots) - 0.5, -0.5), xlabel=scale)
        axes.yaxis.set_visible(False)
        axes.xaxis.set_major_locator(
            MaxNLocator((4 if is_narrow() else 8) // len(scales), steps=[1, 2, 5, 10])
        )
        axes.grid(axis="x")
        bars(axes, np.arange(0, len(bots), 2), 0, 1, "#0000000a", 1).set_transform(
            axes.get_yaxis_transform()
        )
    name_rows(panels[0], bots)
    return figure, panels


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """Label the rows with plain text, which is much faster to draw than tick labels."""
    beside = axes.get_yaxis_transform() + ScaledTranslation(-0.08, 0, axes.figure.dpi_scale_trans)
    for row, (name, text) in enumerate(zip(names, labels(names), strict=True)):
        axes.text(0, row, text, ha="right", va="center", transform=beside, url=bot_url(name))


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
    """A legend of (symbol, colour, name). Unlike matplotlib's, it wraps to the figure's width."""
    x, y = EDGE, _new_line(figure, 1.45)
    for symbol, color, name in entries:
        name = label(name, MAX_LABEL)
        indent, room = 0.08 + 0.12 * len(symbol), CHARACTER * cell_len(name) + 2 * EDGE - 0.1
        if x + indent + room > page_width() + EDGE:
            x, y = EDGE, _new_line(figure, 1)
        _write(figure, x, y, symbol, color=color, size=11)
        _write(figure, x + indent, y, name)
        x += indent + room


def _new_line(figure: Figure, spacing: float) -> float:
    """Make room for another line above the plots, and return its y for `_write`."""
    y = min((text.get_position()[1] for text in figure.texts), default=-0.05) - spacing * LINE
    figure.set_figheight(height := figure.get_figheight() + spacing * LINE)
    plots = 0, 0, 1, 1 + y / height
    figure.set_layout_engine("constrained", rect=plots, w_pad=EDGE, h_pad=0.12, wspace=0, hspace=0)
    return y


def _write(figure: Figure, x: float, y: float, text: str, **style: Any) -> None:
    """In inches from the top left corner, so y is negative."""
    corner = figure.dpi_scale_trans + ScaledTranslation(0, 1, BboxTransformTo(figure.bbox))
    figure.text(x, y, text, transform=corner, **style)
