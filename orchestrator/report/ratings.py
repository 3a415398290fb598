"""Ratings as sections."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from orchestrator.report import wording
from orchestrator.report.parts import Grid, Section
from orchestrator.text import counted

if TYPE_CHECKING:
    from orchestrator.analysis.ratings import Ratings

MAX_COLUMNS = 40  # of bots or maps, in a sheet
MAX_GRID = 100  # bots; more are drawn as a figure


def overview(ratings: Ratings) -> Iterator[Section]:
    side = wording.side_advantage(ratings)
    yield ranking(ratings)._replace(sentences=(side,) if side else ())
    yield match_ups(ratings)
    if 1 < len(ratings.maps) <= MAX_COLUMNS:
        yield elo_by_map(ratings)


def ranking(ratings: Ratings) -> Section:
    title = f"Ratings from {counted(ratings.total_games, 'game')}"
    if ratings.anchor is not None:
        title += f", with {ratings.anchor} at 0"
    caveats = tuple(wording.caveats(ratings))
    return Section(title, wording.ranking(ratings), figures=("ranking",), caveats=caveats)


def match_ups(ratings: Ratings, rows: Sequence[str] = (), columns: Sequence[str] = ()) -> Section:
    """A gauntlet's record, or else the cross table: all of it, or the part that is named."""
    if (bot := wording.challenger(ratings)) is not None:
        is_duel = len(ratings.bots) == 2
        title = "Each bot's results" if is_duel else f"Results of {bot} against each opponent"
        return Section(title, wording.record(ratings, bot), figures=("opponents",))
    title, scores = "Score of the row's bot against the column's", ratings.cross_table
    if rows:
        return Section(title, grid=Grid(scores.loc[list(rows), list(columns)], "opponent"))
    if len(scores) > MAX_GRID:
        return Section(title, figures=("cross-table",))
    sheet = wording.cross_table(ratings) if len(scores) <= MAX_COLUMNS else None
    return Section(title, sheet, grid=Grid(scores, "opponent"))


def score_by_map(ratings: Ratings, rows: Sequence[str]) -> Section:
    from orchestrator.report.figures.standings import scores_by_map  # slow to import

    scores = scores_by_map(ratings).loc[list(rows)]
    return Section("Score of the row's bot on the column's map", grid=Grid(scores, "map"))


def elo_by_map(ratings: Ratings) -> Section:
    return Section("Elo on each map, with its 95% interval", wording.elo_by_map(ratings))
