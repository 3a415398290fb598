"""The list of games with its filter, and the pages of one game."""

from __future__ import annotations

import re
import threading
from dataclasses import replace
from math import ceil

import pandas as pd
from cachetools import LRUCache, cached
from markupsafe import Markup

from orchestrator.analysis.ratings import rate
from orchestrator.explanations.game_explanation import GameExplanation
from orchestrator.replay.replay import verdict
from orchestrator.report import wording
from orchestrator.store.records import GameRow
from orchestrator.studies.forfeits import cause_of
from orchestrator.text import printable
from orchestrator.web import selection
from orchestrator.web.drawing import draw
from orchestrator.web.logged import logged_names
from orchestrator.web.query import BadQuery, NotFound
from orchestrator.web.views.version import page as version_page
from orchestrator.web.visit import HOME, REPLAY, Values, Visit

_MOMENT = re.compile(r"(?<=\()tick ([0-9]{1,9})(?=\))")


def page(visit: Visit) -> Values:
    """A filter that cannot be used is shown in its form, with the reason."""
    try:
        selection.check_filter(visit.snapshot, visit.query)
    except (BadQuery, NotFound) as error:
        return {"refusal": str(error)}
    return {"refusal": ""} | (version_page(visit) if visit.query.bot else {})


def suggestions(visit: Visit) -> Values:
    sides = visit.snapshot.sides(visit.query.bot, visit.query.variant)
    return {"names": logged_names(visit.snapshot, sides)}


def listing(visit: Visit) -> Values:
    games, query = selected(visit), visit.query
    return {
        "total": len(games),
        "results": {
            name: int(test(games["score"]).sum())
            for name, test in selection.RESULTS.items()
            if query.bot
        },
        "score": games["score"].mean() if query.bot else None,
        "rows": visit.snapshot.rows_of(selection.page_of(games, query)),
        "pages": ceil(len(games) / selection.PAGE_SIZE),
    }


def ratings(visit: Visit) -> Values:
    snapshot, query, games = visit.snapshot, visit.query, selected(visit)
    is_rated = snapshot.rated(query.variant)[games.index]
    rated = games if is_rated.all() else games[is_rated]
    fit = whole = snapshot.ratings(query.variant)
    if whole and len(rated) < whole.total_games:
        anchor = query.bot or whole.anchor  # in one bot's games, all others are measured against it
        has_anchor = ((rated["bot_a"] == anchor) | (rated["bot_b"] == anchor)).any()
        fit = rate(rated, anchor if has_anchor else None) if len(rated) else None
    return {
        "ratings": fit,
        "table": fit and visit.linked(wording.ranking(fit)),
        "left_out": len(games) - len(rated),
        "is_biased": selection.depends_on_play(query),
    }


def game_page(visit: Visit) -> Values:
    run, row = visit.snapshot.run, _row(visit)
    return {
        "row": row,
        "verdict": verdict((row.bot_a, row.bot_b), row.outcome, row.score_a),
        "failed": [seat for seat in run.rows("players", row.game_id).to_pylist() if seat["error"]],
    }


def story(visit: Visit) -> Values:
    found = GameExplanation(visit.snapshot.run, _row(visit).game_id)
    *details, in_short = found.sections()
    # The page already has the verdict, and a link in place of the command.
    sections = [in_short._replace(sentences=in_short.sentences[1:]), *details]

    def with_links(sentence: str) -> Markup:
        """Each moment leads to its place in the replay."""
        pieces: list[str] = _MOMENT.split(printable(sentence))
        pieces[1::2] = [
            visit.link(f"tick {tick}", REPLAY, int(tick), id=found.row.game_id)
            for tick in pieces[1::2]
        ]
        return Markup().join(pieces)

    return {"sections": sections, "images": draw(found.figures), "with_links": with_links}


def replay(visit: Visit) -> str:
    run, row = visit.snapshot.run, _row(visit)
    watched = run.replay(row.game_id)
    if not visit.site.shows_source:  # a traceback quotes the source
        causes = {n: cause_of(run, row.game_id, watched.sides[n % 2]) for n in watched.errors}
        watched = replace(watched, errors=causes)
    return watched.html(visit.address("game", id=row.game_id) or visit.address(HOME) or "")


# The list and the ratings need the same selection, and one by logged values takes a while.
@cached(
    LRUCache(4),
    key=lambda visit: (visit.query.unpaged(), visit.snapshot.edition),
    condition=threading.Condition(),
)
def selected(visit: Visit) -> pd.DataFrame:
    return selection.select(visit.snapshot, visit.query.unpaged())


def _row(visit: Visit) -> GameRow:
    return visit.snapshot.row(visit.query.id)
