"""The first page: who is best, or what a study found."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import PurePosixPath

import pandas as pd
from matplotlib.figure import Figure

from orchestrator.analysis import wording
from orchestrator.analysis.figures import play, standings
from orchestrator.web.drawing import draw
from orchestrator.web.visit import Values, Visit

MAX_DRAWN = 30  # bots in a figure
LEADERS = 16  # bots in a table of scores


def page(visit: Visit) -> Values:
    visit.snapshot.variant(visit.query.variant)
    return {}


def ranking(visit: Visit) -> Values:
    ratings = visit.snapshot.ratings(visit.query.variant)
    return {"ratings": ratings, "table": ratings and visit.linked(wording.ranking(ratings))}


def findings(visit: Visit) -> Values:
    if visit.snapshot.games.empty:
        return {"sections": [], "images": {}}
    found = visit.snapshot.run.findings()
    sections = [(part, PurePosixPath(part.replay).stem) for part in found.sections()]
    return {"sections": sections, "images": draw(found.figures)}


def chart(visit: Visit) -> Values:
    ratings = visit.snapshot.ratings(visit.query.variant)

    def figures() -> Iterator[tuple[str, Figure]]:
        if ratings and len(ratings.bots) <= MAX_DRAWN:
            yield "ranking", standings.ranking(ratings)

    return {"images": draw(figures)}


def scores(visit: Visit) -> Values:
    snapshot, variant = visit.snapshot, visit.query.variant
    if (ratings := snapshot.ratings(variant)) is None:
        return {"ratings": None}
    leaders = ratings.bots[:LEADERS]

    def figures() -> Iterator[tuple[str, Figure]]:
        if ratings.challenger is not None and len(ratings.bots) <= MAX_DRAWN:
            yield "opponents", standings.record(ratings, ratings.challenger)
        yield "lengths", play.lengths(lengths, snapshot.run.game.tick_seconds)

    lengths = _lengths(snapshot.games.loc[snapshot.rated(variant), ["outcome", "ticks"]])
    return {
        "ratings": ratings,
        "leaders": leaders,
        "cross_table": ratings.cross_table.loc[leaders, leaders],
        "by_map": standings.scores_by_map(ratings).loc[leaders],
        "images": draw(figures),
    }


def _lengths(games: pd.DataFrame) -> pd.DataFrame:
    return games.groupby(["outcome", "ticks"], observed=True).size().reset_index(name="games")
