"""Standings in the terminal."""

from __future__ import annotations

import pandas as pd
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from orchestrator.analysis import wording
from orchestrator.analysis.ratings import Ratings, rate

MAX_COLUMNS = 40  # of bots or maps


def show_standings(games: pd.DataFrame, console: Console) -> None:
    if games.empty:
        console.print("No games have been played.")
    else:
        show_ratings(rate(games), console)


def show_ratings(ratings: Ratings, console: Console) -> None:
    title = f"Ratings from {wording.counted(ratings.total_games, 'game')}"
    if ratings.anchor is not None:
        title += f", with {wording.printable(ratings.anchor)} at 0"
    show_sheet(title, wording.ranking(ratings), console)
    for caveat in wording.caveats(ratings):
        console.print(Text(caveat, "yellow"))
    if side := wording.side_advantage(ratings):
        console.print(Text(side))
    if len(ratings.bots) <= MAX_COLUMNS:
        title = "Score of the row's bot against the column's"
        show_sheet(title, wording.cross_table(ratings), console)
    if 1 < len(ratings.maps) <= MAX_COLUMNS:
        show_sheet("Elo on each map", wording.elo_by_map(ratings), console)
    console.print()


def show_sheet(title: str, sheet: wording.Sheet, console: Console) -> None:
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
