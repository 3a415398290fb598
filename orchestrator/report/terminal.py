"""Sections in the terminal."""

from __future__ import annotations

from collections.abc import Iterable

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from orchestrator.report.links import Links
from orchestrator.report.parts import Section
from orchestrator.report.wording import Sheet
from orchestrator.text import printable

MIN_NOTE, MAX_NOTE = 10, 28  # characters


def show(sections: Iterable[Section], console: Console, links: Links) -> None:
    def line(text: str) -> None:
        console.print(Text(printable(text)), soft_wrap=True)

    for section in sections:
        if section.sheet or section.sentences or section.sketch or section.items or section.answers:
            console.print(Text(f"\n{printable(section.title)}", "bold"))
        if section.sheet:
            _show_sheet(_as_text(section.sheet, console.width), console)
        if section.sketch:
            console.print(Text(section.sketch), soft_wrap=True)
        for caveat in section.caveats:
            console.print(Text(caveat, "yellow"))
        for sentence in (*(answer.text for answer in section.answers), *section.sentences):
            line(sentence)
        for item in section.items:
            if text := " ".join([item.text, *item.error.split()]):
                line(text)
            if item.game_id and (page := links.replay(item.game_id)):
                line(f"Replay: {page}")
        if section.command:
            line(f"  {section.command}")


def _as_text(sheet: Sheet, width: int) -> Sheet:
    """With its tags in brackets, and its notes cut short."""
    sections = [[list(row) for row in section] for section in sheet.sections]
    rows = [row for section in sections for row in section]
    for row, tags in zip(rows, sheet.tags, strict=False):
        row[1] += "".join(f" ({tag})" for tag in tags)
    if sheet.has_notes:
        room = width - sum(taken + 1 for taken in _widths(sheet.header, rows)[:-1])
        limit = min(max(room, MIN_NOTE), MAX_NOTE)
        for row in rows:
            row[-1] = row[-1] if len(row[-1]) <= limit else f"{row[-1][: limit - 1]}…"
    return Sheet(sheet.header, sections)


def _widths(header: list[str], rows: list[list[str]]) -> list[int]:
    return [
        max(*(cell_len(row[column]) for row in rows), *map(cell_len, f"{heading} .".split()))
        for column, heading in enumerate(header)
    ]


def _show_sheet(sheet: Sheet, console: Console) -> None:
    """Columns that do not fit continue in a further table, so that no figure is ever cut."""
    rows = [row for section in sheet.sections for row in section]
    widths = _widths(sheet.header, rows)
    widths[1] = min(widths[1], console.width // 2)
    blocks = [[0, 1]]
    for column in range(2, len(widths)):
        needed = sum(widths[shown] + 1 for shown in blocks[-1]) + widths[column]
        if needed > console.width and len(blocks[-1]) > 2:
            blocks.append([0, 1])
        blocks[-1].append(column)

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
