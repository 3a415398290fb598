"""A study's findings, shown alike in the terminal, a notebook and the report."""

from __future__ import annotations

import io
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rich.console import Console
from rich.text import Text

from orchestrator.analysis.sections import show_sheet
from orchestrator.analysis.wording import Sheet, printable

# Pages and figures are slow to import, and the terminal needs neither.
if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from orchestrator.analysis.pages import Image
    from orchestrator.store.stored_run import StoredRun


class Section(NamedTuple):
    title: str
    sheet: Sheet | None = None
    sentences: tuple[str, ...] = ()
    command: str = ""
    figures: tuple[str, ...] = ()  # by name
    replay: str = ""  # a page, by its path within the run


class Findings(ABC):
    """Made from a stored run alone."""

    run: StoredRun
    page = "study.html"  # the report's template

    @property
    def is_blocked(self) -> bool:
        """Whether bots' crashes prevent a verdict."""
        return False

    @abstractmethod
    def sections(self) -> Iterator[Section]: ...

    @abstractmethod
    def figures(self) -> Iterator[tuple[str, Figure]]: ...

    @abstractmethod
    def summary(self) -> object:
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
            if section.replay:
                path = printable(str(self.run.path / section.replay))
                console.print(Text(f"Replay: {path}"), soft_wrap=True)

    def write_report(self) -> Path:
        """Write `report.html` and `figures/*.svg` into the run's folder; return the page's path."""
        from orchestrator.analysis.pages import save_report

        return save_report(self.run.path, self._render(self.page), self._images)

    def __repr__(self) -> str:
        text = io.StringIO()
        self.show(Console(file=text, width=100, color_system=None, force_jupyter=False))
        return text.getvalue().strip()

    def _repr_html_(self) -> str:
        return self._render("findings.html")

    def _render(self, template: str) -> str:
        from orchestrator.analysis.pages import render

        name = self.run.path.resolve().name
        return render(template, name=name, sections=list(self.sections()), images=self._images)

    @cached_property
    def _images(self) -> dict[str, Image]:
        from orchestrator.analysis.figures.canvas import to_images

        return to_images(self.figures())
