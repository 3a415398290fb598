"""The pages about a whole run: what it found, and its ratings."""

from __future__ import annotations

import threading
from collections.abc import Iterator

import pandas as pd
from cachetools import LRUCache, cached
from matplotlib.figure import Figure

from orchestrator.analysis.sources import withdrawal_text
from orchestrator.report import ratings as told
from orchestrator.report import wording
from orchestrator.report.figures import play, standings
from orchestrator.report.pages import Image
from orchestrator.report.parts import Section
from orchestrator.web.drawing import draw, inline
from orchestrator.web.snapshot import Snapshot
from orchestrator.web.visit import Values, Visit

MAX_DRAWN = 30  # bots in a figure
LEADERS = 12  # bots in a table of scores


def page(visit: Visit) -> Values:
    visit.snapshot.variant(visit.query.variant)
    return {}


def findings(visit: Visit) -> Values:
    return {"sections": visit.snapshot.sections}


def figure(visit: Visit) -> Values:
    image = _images(visit.snapshot).get(visit.query.id)
    forms = (image, image.narrow) if image and image.narrow else ()
    return {"image": image, "forms": [inline(form, visit) for form in forms]}


def ranking(visit: Visit) -> Values:
    ratings = visit.snapshot.ratings(visit.query.variant)
    if ratings is None:
        return {"sections": []}
    left_out = sorted(visit.snapshot.run.manifest.withdrawn.difference(ratings.bots))
    table = told.ranking(ratings)._replace(sentences=tuple(map(withdrawal_text, left_out)))
    return {"sections": [table], "images": {}}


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
        rest = "A bot that has no row here has its match-ups on its own page."
        match_ups = match_ups._replace(sentences=(rest,))
    maps = [told.score_by_map(ratings, leaders)] if len(ratings.maps) > 1 else []
    course = Section("How the games went", figures=("lengths",))
    return {"sections": [match_ups, *maps, course], "images": draw(figures)}


def _lengths(games: pd.DataFrame) -> pd.DataFrame:
    return games.groupby(["outcome", "ticks"], observed=True).size().reset_index(name="games")


@cached(LRUCache(1), key=lambda snapshot: snapshot.edition, condition=threading.Condition())
def _images(snapshot: Snapshot) -> dict[str, Image]:
    return draw(snapshot.findings.figures) if snapshot.sections else {}
