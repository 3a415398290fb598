"""One account of a study, for the terminal, a notebook and the report."""

from __future__ import annotations

import io
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from matplotlib.figure import Figure
from rich.console import Console
from rich.text import Text

from orchestrator.analysis.figures import canvas
from orchestrator.analysis.pages import render
from orchestrator.analysis.terminal import show_sheet
from orchestrator.analysis.wording import Sheet, printable
from orchestrator.errors import ArenaError
from orchestrator.store.parts import write_atomically

if TYPE_CHECKING:
    from orchestrator.store.run import Run


class Section(NamedTuple):
    title: str
    sheet: Sheet | None = None
    sentences: tuple[str, ...] = ()
    command: str = ""
    figures: tuple[str, ...] = ()  # by name


class Findings(ABC):
    """Made from a stored run alone."""

    run: Run

    @abstractmethod
    def sections(self) -> Iterator[Section]: ...

    @abstractmethod
    def figures(self) -> Iterator[tuple[str, Figure]]: ...

    @abstractmethod
    def summary(self) -> dict[str, object]:
        """What `--json` prints."""

    def show(self, console: Console) -> None:
        for section in self.sections():
            if section.sheet:
                show_sheet(printable(section.title), section.sheet, console)
            elif section.sentences:
                console.print(Text(f"\n{printable(section.title)}", "bold"))
            for sentence in section.sentences:
                console.print(Text(printable(sentence)), soft_wrap=True)
            if section.command:
                console.print(Text(f"  {printable(section.command)}"), soft_wrap=True)

    def write_report(self) -> Path:
        """Write `report.html` and `figures/*.svg` into the run's folder; return the page's path."""
        path, folder = self.run.path / "report.html", self.run.path / "figures"
        try:
            folder.mkdir(exist_ok=True)
            for name, (_, svg) in self._images.items():
                (folder / f"{name}.svg").write_bytes(svg)
            write_atomically(path, self._render("study.html").encode())
        except OSError as error:
            raise ArenaError(f"Cannot write the report in {self.run.path}: {error}") from None
        return path

    def __repr__(self) -> str:
        text = io.StringIO()
        self.show(Console(file=text, width=100, color_system=None, force_jupyter=False))
        return text.getvalue().strip()

    def _repr_html_(self) -> str:
        return self._render("findings.html")

    def _render(self, template: str) -> str:
        images = {
            name: {"title": title, "data": b64encode(svg).decode()}
            for name, (title, svg) in self._images.items()
        }
        name = self.run.path.resolve().name
        return render(template, name=name, sections=list(self.sections()), images=images)

    @cached_property
    def _images(self) -> dict[str, tuple[str, bytes]]:
        with canvas.style():
            return {
                name: (figure.texts[0].get_text(), canvas.to_svg(figure))
                for name, figure in self.figures()
            }
