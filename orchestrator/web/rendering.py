"""Pages as HTML. A page is made of panels, which a browser can also fetch one by one."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from hashlib import sha256
from importlib.resources import files
from typing import NamedTuple

from jinja2 import ChoiceLoader, PackageLoader
from markupsafe import Markup

from orchestrator.errors import ArenaError
from orchestrator.report.pages import TEMPLATES
from orchestrator.web.query import Query
from orchestrator.web.views import drills, games, overview, version, versus
from orchestrator.web.visit import HOME, REPLAY, Values, Visit

View = Callable[[Visit], Values]


class Panel(NamedTuple):
    view: View
    # What a browser shows while it fetches the panel. Without it, the panel comes with its page.
    waiting: str = ""
    is_live: bool = False  # it is fetched again whenever the run has changed
    # The server makes the panel anew when this changes.
    stamp: Callable[[Visit], Hashable] = lambda visit: visit.snapshot.edition
    is_costly: bool = False  # it keeps every core busy, so only one is made at a time
    preview: str = ""  # a quick panel that a browser shows until this one has come
    template: str = ""  # if it is not the one of its name


# Each has a template of its name.
PAGES: dict[str, View] = {
    HOME: overview.page,
    "ratings": overview.page,
    "version": version.page,
    "why": version.page,
    "failures": version.page,
    "versus": versus.page,
    "source": version.page,
    "games": games.page,
    "game": games.game_page,
}
PANELS = {
    "findings": Panel(overview.findings, is_live=True),
    "figure": Panel(overview.figure, "Drawing the chart…", is_live=True),
    "account": Panel(versus.account, "Replaying those losses…", True, version.growth),
    "ranking": Panel(overview.ranking, is_live=True),
    "scores": Panel(overview.scores, "Adding up the match-ups…", is_live=True),
    "duel": Panel(versus.duel, is_live=True),
    "accounts": Panel(versus.accounts, "Replaying their losses…", True, versus.growth),
    "partings": Panel(versus.partings, "Finding where their games part…", True, versus.growth),
    "record": Panel(version.record, is_live=True),
    "explanation": Panel(
        version.explanation,
        "Replaying its games to find out, which can take a minute…",
        is_live=True,
        stamp=version.growth,
        is_costly=True,
        preview="glance",
    ),
    "glance": Panel(version.glance, stamp=version.growth),
    "failures": Panel(version.failures, "Reading its errors…", True, version.forfeit_count),
    "habits": Panel(version.habits, "Reading its newest games…", True, version.growth),
    "diff": Panel(version.diff, "Reading the files…"),
    "suggestions": Panel(games.suggestions, "Looking for the names that it logs…"),
    "listing": Panel(games.listing),
    "selection": Panel(games.ratings, "Rating these games…"),
    "drill-scores": Panel(drills.overall, "Adding up the scores…", is_live=True),
    "drill-record": Panel(drills.record, "Adding up its scores…", is_live=True),
    "drill-selection": Panel(drills.selection, "Adding up the scores…", template="drill-scores"),
    "story": Panel(games.story, "Replaying the game…"),
}

_TEMPLATES = TEMPLATES.overlay(
    loader=ChoiceLoader(
        [
            PackageLoader("orchestrator.web"),
            PackageLoader("orchestrator.web", "static"),
            PackageLoader("orchestrator.report"),
        ]
    )
)

# A page's policy allows this script by its hash, so that tables sort in an export too.
_SORTING = (files("orchestrator.web") / "static/sorting.js").read_text("utf-8")
_SORTING_HASH = b64encode(sha256(_SORTING.encode()).digest()).decode()


def render_page(name: str, visit: Visit) -> str:
    if name == REPLAY:
        return games.replay(visit)
    return _render(f"{name}.html", visit, page=name, **PAGES[name](visit))


def render_panel(name: str, visit: Visit) -> str:
    panel = PANELS[name]
    return _render(f"panels/{panel.template or name}.html", visit, **panel.view(visit))


def render_failure(visit: Visit, title: str, message: str) -> str:
    """A whole page."""
    return _render("failure.html", visit, page="", title=title, message=message)


def render_panel_failure(visit: Visit, message: str) -> str:
    return _render("panels/failure.html", visit, message=message)


def _render(template: str, visit: Visit, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(
        visit=visit,
        site=visit.site,
        snapshot=visit.snapshot,
        query=visit.query,
        panel=partial(_place_panel, visit),
        Query=Query,
        sorting=(Markup(_SORTING), _SORTING_HASH),
        **values,
    )


def _place_panel(visit: Visit, name: str, waiting: str = "", query: Query | None = None) -> Markup:
    panel, visit = PANELS[name], replace(visit, query=query or visit.query)
    waiting, content = (waiting or panel.waiting) * visit.site.is_live, ""
    if not waiting:
        try:
            content = render_panel(name, visit)
        except ArenaError as error:
            content = render_panel_failure(visit, str(error))
    values = {"name": name, "is_live": panel.is_live, "preview": panel.preview, "waiting": waiting}
    return Markup(_render("panel.html", visit, content=Markup(content), **values))
