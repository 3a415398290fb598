"""Standings in the terminal."""

from __future__ import annotations

import pandas as pd
from rich.console import Console
from rich.text import Text

from orchestrator.analysis.ratings import Ratings, rate
from orchestrator.report import wording
from orchestrator.report.sections import show_sheet
from orchestrator.text import counted, printable

__all__ = ["show_ratings", "show_sheet", "show_standings"]

MAX_COLUMNS = 40  # of bots or maps


def show_standings(games: pd.DataFrame, console: Console) -> None:
    if games.empty:
        console.print("No games have been played.")
    else:
        show_ratings(rate(games), console)


def show_ratings(ratings: Ratings, console: Console) -> None:
    title = f"Ratings from {counted(ratings.total_games, 'game')}"
    if ratings.anchor is not None:
        title += f", with {printable(ratings.anchor)} at 0"
    show_sheet(title, wording.ranking(ratings), console)
    for caveat in wording.caveats(ratings):
        console.print(Text(caveat, "yellow"))
    if side := wording.side_advantage(ratings):
        console.print(Text(side))
    if (bot := wording.challenger(ratings)) is not None:
        show_sheet(wording.record_title(bot), wording.record(ratings, bot), console)
    elif len(ratings.bots) <= MAX_COLUMNS:
        title = "Score of the row's bot against the column's"
        show_sheet(title, wording.cross_table(ratings), console)
    if 1 < len(ratings.maps) <= MAX_COLUMNS:
        show_sheet("Elo on each map", wording.elo_by_map(ratings), console)
    console.print()
