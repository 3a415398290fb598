"""Figures for pages, which are made in several threads."""

import threading
from collections.abc import Callable, Iterator

from matplotlib.figure import Figure

from orchestrator.report.figures import canvas
from orchestrator.report.pages import Image

_STYLING = threading.Lock()  # matplotlib's style is one for the whole process


def draw(
    figures: Callable[[], Iterator[tuple[str, Figure]]], narrow: bool = True
) -> dict[str, Image]:
    """`figures` must be a generator function. With `narrow`, each is drawn for a phone too."""
    with _STYLING:
        return canvas.to_pictures(figures) if narrow else canvas.to_images(figures())
