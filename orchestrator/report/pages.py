"""HTML from the templates. Whatever is put into one is escaped."""

from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from orchestrator.errors import ArenaError
from orchestrator.report import wording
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


def save_report(run: Path, page: str, images: Mapping[str, Image]) -> Path:
    path, folder = run / "report.html", run / "figures"
    try:
        folder.mkdir(exist_ok=True)
        for name, image in images.items():
            (folder / f"{name}.svg").write_bytes(image.svg)
        write_atomically(path, page.encode())
    except OSError as error:
        raise ArenaError(f"Cannot write the report in {run}: {error}") from None
    return path
