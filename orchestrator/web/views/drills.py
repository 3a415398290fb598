"""What stands in for results and ratings in the run of a drill."""

from __future__ import annotations

import pandas as pd

from orchestrator.report.wording import Sheet
from orchestrator.text import printable
from orchestrator.web.views import games
from orchestrator.web.visit import Values, Visit

WORST = 5  # games


def overall(visit: Visit) -> Values:
    snapshot = visit.snapshot
    scores = _scores(visit, snapshot.games[snapshot.rated(visit.query.variant)])
    return {"table": _means(visit, scores, "bot")}


def selection(visit: Visit) -> Values:
    return {"table": _means(visit, _scores(visit, games.selected(visit)), "bot")}


def record(visit: Visit) -> Values:
    snapshot, bot = visit.snapshot, visit.query.bot
    sides = snapshot.sides(bot, visit.query.variant)
    scores = _scores(visit, sides)
    scores = scores[scores["bot"] == bot]
    if scores.empty:
        return {"rating": None}
    worst = scores.nsmallest(WORST, "score")["game_id"].unique()
    places = pd.Index(snapshot.ids_of(sides).to_pylist()).get_indexer(pd.Index(worst))
    return {
        "rating": snapshot.drilling.table.loc[bot],
        "opponents": _means(visit, scores, "opponent"),
        "maps": _means(visit, scores, "map"),
        "worst": snapshot.rows_of(sides.iloc[places]),
    }


def _scores(visit: Visit, played: pd.DataFrame) -> pd.DataFrame:
    scores = visit.snapshot.drilling.scores
    return scores[scores["game_id"].isin(visit.snapshot.ids_of(played).to_pylist())]


def _means(visit: Visit, scores: pd.DataFrame, by: str) -> Sheet | None:
    means = scores.groupby(by)["score"].agg(["mean", "size"]).sort_values("mean", ascending=False)
    rows = [
        [str(number), printable(name), f"{100 * mean:.1f}", f"{count:,}"]
        for number, (name, mean, count) in enumerate(means.itertuples(), 1)
    ]
    sheet = Sheet(["#", by.capitalize(), "Mean score", "Games"], [rows])
    return (sheet if by == "map" else visit.linked(sheet)) if rows else None
