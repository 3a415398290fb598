"""Pages as HTML. A page is made of panels, which a browser can also fetch one by one."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from jinja2 import ChoiceLoader, PackageLoader
from markupsafe import Markup

from orchestrator.errors import ArenaError
from orchestrator.report.pages import TEMPLATES
from orchestrator.web.query import Query
from orchestrator.web.views import drills, games, standings, version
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
    HOME: standings.page,
    "version": version.page,
    "source": version.source_page,
    "games": games.page,
    "game": games.game_page,
}
PANELS = {
    "ranking": Panel(standings.ranking, is_live=True),
    "league": Panel(standings.league, is_live=True),
    "warnings": Panel(standings.warnings, is_live=True, template="findings"),
    "findings": Panel(standings.findings, "Weighing the games…", is_live=True),
    "chart": Panel(standings.chart, "Drawing the chart…", is_live=True),
    "scores": Panel(standings.scores, "Adding up the match-ups…", True, template="findings"),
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
