"""What a page is made from: a snapshot, a query, and the site that its links lead into."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlencode

from markupsafe import Markup, escape

from orchestrator.report.links import Links
from orchestrator.report.wording import Sheet
from orchestrator.text import printable
from orchestrator.web.query import Query
from orchestrator.web.snapshot import Snapshot

HOME, REPLAY = "standings", "replay"  # the names of two pages

Values = dict[str, Any]  # for a template


class Site:
    """The live site."""

    is_live = True
    shows_source = True

    def address(self, page: str, query: Query) -> str | None:
        """None if the site lacks that page."""
        parameters = urlencode(query.parameters())
        return ("/" if page == HOME else f"/{page}") + f"?{parameters}" * bool(parameters)


@dataclass(frozen=True)
class Visit(Links):
    site: Site
    snapshot: Snapshot
    query: Query

    is_private = False  # a version's own page has its errors, where the site shows source

    @property
    def shows_commands(self) -> bool:
        return self.site.is_live  # they hold the run's path

    def address(self, page: str, **parameters: Any) -> str | None:
        """Pages about many games stay with the chosen variant."""
        if page == REPLAY and not self.snapshot.has_replays:
            return None
        variant = "" if "id" in parameters else self.query.variant
        return self.site.address(page, Query(**{"variant": variant, **parameters}))

    def link(self, text: str, page: str, tick: int = 0, **parameters: Any) -> Markup:
        """Plain text, if the site lacks the page."""
        if (address := self.address(page, **parameters)) is None:
            return escape(text)
        return Markup('<a href="{}">{}</a>').format(address + f"#tick={tick}" * bool(tick), text)

    def bot_link(self, bot: str) -> Markup:
        return self.link(printable(bot), "version", bot=bot)

    def linked(self, sheet: Sheet) -> Sheet:
        bots = self.snapshot.bots_by_text
        sections = [
            [[rank, self.bot_link(bots[n]) if n in bots else n, *rest] for rank, n, *rest in rows]
            for rows in sheet.sections
        ]
        return replace(sheet, sections=sections)

    def games(self, bot: str, by: str, name: str) -> str | None:
        return self.address("games", bot=bot, **{by: name})

    def errors(self, bot: str) -> str | None:
        address = self.address("version", bot=bot)
        return address and f"{address}#errors"

    def replay(self, game_id: str) -> str | None:
        return self.address(REPLAY, id=game_id)
