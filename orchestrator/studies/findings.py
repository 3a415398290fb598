"""A study's findings, shown alike in the terminal, a notebook and the report."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from orchestrator.report.sections import Section as Section
from orchestrator.report.sections import Sections
from orchestrator.text import printable

# Pages and figures are slow to import, and the terminal needs neither.
if TYPE_CHECKING:
    from orchestrator.report.pages import Image
    from orchestrator.store.stored_run import StoredRun


class Findings(Sections):
    """Made from a stored run alone."""

    run: StoredRun
    page = "study.html"  # the report's template

    @property
    def is_blocked(self) -> bool:
        """Whether bots' crashes prevent a verdict."""
        return False

    @property
    def heading(self) -> str:
        """Of the report. Without one, the run's name heads it."""
        return ""

    def _show_section(self, section: Section, console: Console) -> None:
        super()._show_section(section, console)
        if section.replay:
            path = printable(str(self.run.path / section.replay))
            console.print(Text(f"Replay: {path}"), soft_wrap=True)

    def write_report(self) -> Path:
        """Write `report.html` and `figures/*.svg` into the run's folder; return the page's path."""
        from orchestrator.report.pages import save_report

        return save_report(self.run.path, self._render(self.page), self._images)

    def _repr_html_(self) -> str:
        return self._render("findings.html")

    def _render(self, template: str) -> str:
        from orchestrator.report.pages import render

        name, sections = self.run.path.resolve().name, list(self.sections())
        return render(
            template, name=name, heading=self.heading, sections=sections, images=self._images
        )

    @cached_property
    def _images(self) -> dict[str, Image]:
        from orchestrator.report.figures.canvas import to_pictures

        return to_pictures(self.figures)
