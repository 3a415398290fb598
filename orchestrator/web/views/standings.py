"""The first page: who is best, or what a study found."""

from __future__ import annotations

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from orchestrator.report import ratings as told
from orchestrator.report import wording
from orchestrator.report.figures import play, standings
from orchestrator.report.parts import Section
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
    return {"sections": [told.ranking(ratings)] if ratings else [], "images": {}}


def league(visit: Visit) -> Values:
    table, *_, outlook = _league_sections(visit)
    members = reversed(visit.snapshot.members.values())
    newest = [member.name for member in members if not member.built_in][:NEWEST]
    return {"outlook": outlook, "newest": newest, "sections": [table], "images": {}}


def warnings(visit: Visit) -> Values:
    _, *sections, _ = _league_sections(visit)
    # Their command would only open these pages.
    return {"sections": [section._replace(command="") for section in sections], "images": {}}


def findings(visit: Visit) -> Values:
    run = visit.snapshot.run
    if visit.snapshot.games.empty and run.manifest.study:
        return {"sections": [], "images": {}}
    # A study's figures have several panels side by side, so on a phone they scroll.
    found, narrow = run.findings(), not run.manifest.study
    return {"sections": list(found.sections()), "images": draw(found.figures, narrow)}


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
        return {"sections": [], "images": {}}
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
    match_ups = told.match_ups(ratings, leaders, list(dict.fromkeys(leaders + styles)))
    if match_ups.grid and len(leaders) < len(ratings.bots):
        rest = "The rows are the leaders; each version's own page has all of its match-ups."
        match_ups = match_ups._replace(sentences=(rest,))
    maps = [told.score_by_map(ratings, leaders)] if len(ratings.maps) > 1 else []
    course = Section("How the games went", figures=("lengths",))
    return {"sections": [match_ups, *maps, course], "images": draw(figures)}


def _lengths(games: pd.DataFrame) -> pd.DataFrame:
    return games.groupby(["outcome", "ticks"], observed=True).size().reset_index(name="games")


def _league_sections(visit: Visit) -> list[Section]:
    """Its table, any warnings, and its outlook."""
    if not visit.snapshot.league_sections:
        raise NotFound("This run is not a league. Load the page again.")
    return visit.snapshot.league_sections
