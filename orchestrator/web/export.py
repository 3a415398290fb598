"""A run as a static site, which works from a folder or on any web host."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from orchestrator.errors import ArenaError
from orchestrator.text import digest
from orchestrator.web import rendering
from orchestrator.web.query import Query
from orchestrator.web.snapshot import Snapshot
from orchestrator.web.visit import HOME, REPLAY, Site, Visit

RECORD = ".exported"  # a line for each file of the last export, with its name and its hash


class StaticSite(Site):
    """It collects the pages that are linked to, in the order in which they are first asked for."""

    is_live = False

    def __init__(self, snapshot: Snapshot, with_source: bool, replays: int) -> None:
        super().__init__()
        self.shows_source = with_source
        self.files: dict[tuple[str, Query], str] = {}
        self.unwritten: deque[tuple[str, Query]] = deque()
        self._snapshot, self._replays = snapshot, replays

    def address(self, page: str, query: Query) -> str | None:
        if page in (HOME, "source") or query.variant == self._snapshot.variant(""):
            query = query.but(variant="")
        if (page, query) not in self.files:
            if not self._takes(page, query):
                return None
            self._replays -= page == REPLAY
            self.files[page, query] = _file_name(page, query)
            # A version's tabs follow it at once, so that the first versions get all their replays.
            is_tab = page in ("why", "failures")
            self.unwritten.insert(0 if is_tab else len(self.unwritten), (page, query))
        return self.files[page, query]

    def _takes(self, page: str, query: Query) -> bool:
        if page in ("version", "why", "failures"):
            return not self._snapshot.is_candidate(query.bot, query.variant)
        takes = {"source": self.shows_source, REPLAY: self._replays > 0}
        return page in (HOME, "ratings") or takes.get(page, False)


def export(run: Path, folder: Path, with_source: bool, replays: int) -> Iterator[str]:
    """Yields the name of each file, once it is written."""
    snapshot = Snapshot.of(run)
    if run.resolve().is_relative_to(folder.resolve()):
        raise ArenaError(
            f"{folder} holds the run, so publishing it would publish the bots' source. "
            "Choose a folder for the pages alone."
        )
    _clear(folder)
    site = StaticSite(snapshot, with_source, replays)
    site.address(HOME, Query())
    while site.unwritten:
        page, query = site.unwritten.popleft()
        visit, name = Visit(site, snapshot, query), site.files[page, query]
        try:
            text = rendering.render_page(page, visit)
        except ArenaError as error:
            text = rendering.render_failure(visit, "This page could not be made", str(error))
        content = text.encode(errors="backslashreplace")
        with (folder / RECORD).open("a", encoding="utf-8") as record:
            print(name, digest(content), file=record)
        with (folder / name).open("xb") as file:
            file.write(content)
        yield name


def _clear(folder: Path) -> None:
    """Remove the last export, which may have had source in it, and nothing else."""
    folder.mkdir(parents=True, exist_ok=True)
    record = folder / RECORD
    exported = set(record.read_text("utf-8").splitlines()) if record.exists() else set()
    pages = list(folder.glob("*.html"))
    if foreign := [p for p in pages if f"{p.name} {digest(p.read_bytes())}" not in exported]:
        raise ArenaError(
            f"{folder} has pages that are not as an export left them, such as "
            f"{min(foreign).name}. Move them away, or choose another folder."
        )
    for page in pages:
        page.unlink()
    record.unlink(missing_ok=True)


def _file_name(page: str, query: Query) -> str:
    """It is the same in every export. The hash tells names apart that differ only in case."""
    if not (parameters := query.parameters()):
        return "index.html" if page == HOME else f"{page}.html"
    words = re.sub(r"[^a-z0-9]+", "-", " ".join([page, *parameters.values()]).lower())
    return f"{words[:60].strip('-')}-{digest(*parameters.items())[:8]}.html"
