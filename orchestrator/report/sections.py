"""Text, tables and figures that are shown alike in the terminal and in a notebook."""

from __future__ import annotations

import io
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from orchestrator.report.wording import Sheet
from orchestrator.text import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Section(NamedTuple):
    title: str
    sheet: Sheet | None = None
    sentences: tuple[str, ...] = ()
    command: str = ""
    figures: tuple[str, ...] = ()  # by name
    sketch: str = ""  # stands for the figures in the terminal
    replay: str = ""  # a page, by its path within the run


class Sections(ABC):
    @abstractmethod
    def sections(self) -> Iterator[Section]: ...

    @abstractmethod
    def figures(self) -> Iterator[tuple[str, Figure]]: ...

    @abstractmethod
    def summary(self) -> object:
        """What `--json` prints."""

    def show(self, console: Console) -> None:
        for section in self.sections():
            self._show_section(section, console)

    def _show_section(self, section: Section, console: Console) -> None:
        if section.sheet:
            show_sheet(printable(section.title), section.sheet, console)
        elif section.sentences or section.sketch:
            console.print(Text(f"\n{printable(section.title)}", "bold"))
        if section.sketch:
            console.print(Text(section.sketch), soft_wrap=True)
        for sentence in section.sentences:
            console.print(Text(printable(sentence)), soft_wrap=True)
        if section.command:
            console.print(Text(f"  {printable(section.command)}"), soft_wrap=True)

    def __repr__(self) -> str:
        text = io.StringIO()
        self.show(Console(file=text, width=100, color_system=None, force_jupyter=False))
        return text.getvalue().strip()

    def _repr_html_(self) -> str:
        # Imported here, since they are slow and the terminal needs neither.
        from orchestrator.report.figures.canvas import to_images
        from orchestrator.report.pages import render

        images = to_images(self.figures())
        return render("findings.html", sections=list(self.sections()), images=images)


def show_sheet(title: str, sheet: Sheet, console: Console) -> None:
    """Columns that do not fit continue in a further table, so that no figure is ever cut."""
    rows = [row for section in sheet.sections for row in section]
    widths = [
        max(*(cell_len(row[column]) for row in rows), *map(cell_len, f"{heading} .".split()))
        for column, heading in enumerate(sheet.header)
    ]
    widths[1] = min(widths[1], console.width // 2)
    blocks = [[0, 1]]
    for column in range(2, len(widths)):
        needed = sum(widths[shown] + 1 for shown in blocks[-1]) + widths[column]
        if needed > console.width and len(blocks[-1]) > 2:
            blocks.append([0, 1])
        blocks[-1].append(column)

    console.print(Text(f"\n{title}", "bold"))
    for block in blocks:
        roomy = sum(widths[column] + 2 for column in block) <= console.width
        table = Table(
            box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, roomy)
        )
        for column in block:
            table.add_column(
                Text(sheet.header[column]),
                justify="left" if column == 1 else "right",
                width=widths[column],
                overflow="fold",
            )
        for number, section in enumerate(sheet.sections):
            if number:
                table.add_row()
            for row in section:
                table.add_row(*(Text(row[column]) for column in block))
        console.print(table)
