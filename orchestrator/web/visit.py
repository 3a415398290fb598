"""What a page is made from: a snapshot, a query, and the site that its links lead into."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from markupsafe import Markup, escape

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
class Visit:
    site: Site
    snapshot: Snapshot
    query: Query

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
        """The sheet, with the bots in its second column as links."""
        bots = self.snapshot.bots_by_text
        sections = [
            [[rank, self.bot_link(bots[n]) if n in bots else n, *rest] for rank, n, *rest in rows]
            for rows in sheet.sections
        ]
        return Sheet(sheet.header, sections)
