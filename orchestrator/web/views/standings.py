"""The first page: who is best, or what a study found."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import PurePosixPath

import pandas as pd
from matplotlib.figure import Figure

from orchestrator.analysis.league import Standings
from orchestrator.report import wording
from orchestrator.report.figures import play, standings
from orchestrator.web.drawing import draw
from orchestrator.web.query import NotFound
from orchestrator.web.visit import Values, Visit

MAX_DRAWN = 30  # bots in a figure
NEWEST = 3  # versions that are named above a league's table
LEADERS = 12  # bots in a table of scores


def page(visit: Visit) -> Values:
    visit.snapshot.variant(visit.query.variant)
    return {}


def ranking(visit: Visit) -> Values:
    ratings = visit.snapshot.ratings(visit.query.variant)
    return {"ratings": ratings, "table": ratings and visit.linked(wording.ranking(ratings))}


def league(visit: Visit) -> Values:
    league = _league_of(visit)
    rows = league.table.to_dict("records")
    for row in rows:
        tags = {"built in": row["built_in"], "retired": row["retired"], "set aside": row["problem"]}
        row["tags"] = [tag for tag, applies in tags.items() if applies]
    return {
        "rows": rows,
        "newest": [m.name for m in reversed(league.record.members) if not m.built_in][:NEWEST],
        "anchor": league.record.anchor,
        "stands": visit.snapshot.outlook,
    }


def warnings(visit: Visit) -> Values:
    """The warnings of `league show`. Its failures may quote source, so here they are links."""
    table = _league_of(visit).table
    failing = table[(table["forfeits"] > 0) & ~table["retired"]]
    return {
        "sections": [(section, "") for section in visit.snapshot.weaknesses],
        "images": {},
        "failing": failing[:LEADERS].to_dict("records"),
        "more": max(len(failing) - LEADERS, 0),
    }


def findings(visit: Visit) -> Values:
    snapshot = visit.snapshot
    if snapshot.games.empty and snapshot.command:
        return {"sections": [], "images": {}}
    found = snapshot.run.findings()
    sections = [(part, PurePosixPath(part.replay).stem) for part in found.sections()]
    # A study's figures have several panels side by side, so on a phone they scroll.
    return {"sections": sections, "images": draw(found.figures, narrow=not snapshot.command)}


def chart(visit: Visit) -> Values:
    ratings = visit.snapshot.ratings(visit.query.variant)

    def figures() -> Iterator[tuple[str, Figure]]:
        if league := visit.snapshot.league:
            yield from league.figures()
        elif ratings and len(ratings.bots) <= MAX_DRAWN:
            yield "ranking", standings.ranking(ratings)

    return {"images": draw(figures)}


def scores(visit: Visit) -> Values:
    snapshot, variant = visit.snapshot, visit.query.variant
    if (ratings := snapshot.ratings(variant)) is None:
        return {"ratings": None}
    members, challenger = snapshot.members, wording.challenger(ratings)
    own = [bot for bot in ratings.bots if bot in members and not members[bot].built_in]
    leaders = ([bot for bot in own if members[bot].is_active] or ratings.bots)[:LEADERS]
    # A leader that loses to one style shows it here, however low that style is rated.
    styles = [bot for bot in ratings.bots if bot in members and members[bot].built_in]

    def figures() -> Iterator[tuple[str, Figure]]:
        if challenger is not None and len(ratings.bots) <= MAX_DRAWN:
            yield "opponents", standings.record(ratings, challenger)
        yield "lengths", play.lengths(lengths, snapshot.run.game.tick_seconds)

    lengths = _lengths(snapshot.games.loc[snapshot.rated(variant), ["outcome", "ticks"]])
    return {
        "ratings": ratings,
        "leaders": leaders,
        "cross_table": ratings.cross_table.loc[leaders, list(dict.fromkeys(leaders + styles))],
        "challenger": challenger,
        "by_map": standings.scores_by_map(ratings).loc[leaders],
        "link_match_up": lambda text, bot, to: visit.link(text, "games", bot=bot, opponent=to),
        "link_map": lambda text, bot, name: visit.link(text, "games", bot=bot, map=name),
        "images": draw(figures),
    }


def _lengths(games: pd.DataFrame) -> pd.DataFrame:
    return games.groupby(["outcome", "ticks"], observed=True).size().reset_index(name="games")


def _league_of(visit: Visit) -> Standings:
    if visit.snapshot.league is None:
        raise NotFound("This run is not a league. Load the page again.")
    return visit.snapshot.league.standings
