"""Figures for pages, which are made in several threads."""

import re
import threading
from collections.abc import Callable, Iterator
from html import unescape
from urllib.parse import unquote

from markupsafe import Markup
from matplotlib.figure import Figure

from orchestrator.report.figures import canvas
from orchestrator.report.pages import Image
from orchestrator.text import printable
from orchestrator.web.visit import Visit

_STYLING = threading.Lock()  # matplotlib's style is one for the whole process


def draw(figures: Callable[[], Iterator[tuple[str, Figure]]]) -> dict[str, Image]:
    """`figures` must be a generator function."""
    with _STYLING:
        return canvas.to_pictures(figures)


def inline(image: Image, visit: Visit) -> Markup:
    """As part of the page, where whatever has a `canvas.bot_url` names its bot and leads to it."""

    def link(found: re.Match[str]) -> str:
        bot = unquote(unescape(found[1]))
        if bot not in visit.snapshot.run.manifest.bots:
            return "<a>"
        address = visit.address("version", bot=bot)
        target = Markup(' href="{}"').format(address) if address else ""
        return Markup("<a{}><title>{}</title>").format(target, printable(bot))

    svg = image.svg.decode()
    svg = re.sub(r"<metadata>.*?</metadata>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    # matplotlib has escaped all text.
    return Markup(re.sub(r'<a xlink:href="bot:([^"]*)"[^>]*>', link, svg))
