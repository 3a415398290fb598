"""The base class of all that can be shown in the terminal and in a notebook."""

from __future__ import annotations

import io
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import Console

from orchestrator.report.links import Links
from orchestrator.report.parts import Section as Section
from orchestrator.report.terminal import show

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Sections(ABC):
    @abstractmethod
    def sections(self) -> Iterator[Section]: ...

    @abstractmethod
    def figures(self) -> Iterator[tuple[str, Figure]]: ...

    @abstractmethod
    def summary(self) -> object:
        """What `--json` prints."""

    @property
    def links(self) -> Links:
        return Links()

    def show(self, console: Console) -> None:
        show(self.sections(), console, self.links)

    def __repr__(self) -> str:
        text = io.StringIO()
        self.show(Console(file=text, width=100, color_system=None, force_jupyter=False))
        return text.getvalue().strip()

    def _repr_html_(self) -> str:
        # Imported here, since they are slow and the terminal needs neither.
        from orchestrator.report.figures.canvas import to_images
        from orchestrator.report.pages import render_for_notebook

        return render_for_notebook(self.sections(), to_images(self.figures()))
