"""HTML from the templates. Whatever is put into one is escaped."""

from base64 import b64encode
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from orchestrator.errors import ArenaError
from orchestrator.report import wording
from orchestrator.report.links import Links
from orchestrator.report.parts import Section
from orchestrator.store.drafts import write_atomically
from orchestrator.text import counted, printable


def _shade(score: float) -> str:
    """Blue for a winning score and vermilion for a losing one, as in the figures."""
    return f"{'#0072b2' if score > 0.5 else '#d55e00'}{round(abs(score - 0.5) * 300):02x}"


TEMPLATES = Environment(
    loader=PackageLoader("orchestrator.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals["wording"] = wording
TEMPLATES.filters.update(
    printable=printable, percent=wording.percent, counted=counted, shade=_shade
)


class Image(NamedTuple):
    title: str
    svg: bytes
    narrow: "Image | None" = None  # the same figure, laid out for a phone

    @property
    def address(self) -> str:
        return f"data:image/svg+xml;base64,{b64encode(self.svg).decode()}"


def render(template: str, **values: object) -> str:
    return TEMPLATES.get_template(template).render(values)


def render_for_notebook(sections: Iterable[Section], images: Mapping[str, Image]) -> str:
    return render("sections.html", sections=sections, images=images, links=Links())


def save_report(path: Path, page: str, images: Mapping[str, Image]) -> None:
    """The images go into figures/ beside the page."""
    folder = path.with_name("figures")
    try:
        folder.mkdir(exist_ok=True)
        for name, image in images.items():
            (folder / f"{name}.svg").write_bytes(image.svg)
        write_atomically(path, page.encode())
    except OSError as error:
        raise ArenaError(f"Cannot write the report in {path.parent}: {error}") from None
