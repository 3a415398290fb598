"""What a page is made from: a snapshot, a query, and the site that its links lead into."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlencode

from markupsafe import Markup, escape

from orchestrator.report.links import Links
from orchestrator.report.parts import Answer
from orchestrator.report.wording import Sheet
from orchestrator.text import printable
from orchestrator.web.query import Query
from orchestrator.web.snapshot import Snapshot

HOME, REPLAY = "home", "replay"  # the names of two pages

Values = dict[str, Any]  # for a template


class Site:
    """The live site. Its addresses are relative, so that it works under a proxy's prefix."""

    is_live = True
    shows_source = True

    def __init__(self, root: str = "./", identity: str = "", command: str = "") -> None:
        """`identity` tells the run from others, and `command` serves it again."""
        self.root, self.identity, self.command = root, identity, command

    def address(self, page: str, query: Query) -> str | None:
        """None if the site lacks that page."""
        parameters = urlencode(query.parameters())
        return self.root + page * (page != HOME) + f"?{parameters}" * bool(parameters)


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
        if (address := self.address("version", bot=bot)) is None:
            return escape(printable(bot))
        owner = "built-in" if bot in self.snapshot.built_in else "own"
        return Markup('<a class="{}" href="{}">{}</a>').format(owner, address, printable(bot))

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
        return self.address("failures", bot=bot)

    def evidence(self, answer: Answer) -> str | None:
        wanted = self.address(answer.page, bot=answer.bot, against=answer.against)
        return wanted or (self.address("version", bot=answer.bot) if answer.bot else None)

    def replay(self, game_id: str) -> str | None:
        return self.address(REPLAY, id=game_id)
