"""The base class of what a run found, which is made from the stored run alone."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.replay.film import HasReplays
from orchestrator.replay.stored import page_path, write_pages
from orchestrator.report.links import Links
from orchestrator.report.parts import Section as Section
from orchestrator.report.sections import Sections

if TYPE_CHECKING:
    from orchestrator.report.pages import Image
    from orchestrator.store.stored_run import StoredRun

REPORT = "report.html"
MAX_REPLAYS = 48

Chapters = dict[str, list[Section]]  # by their titles


class Findings(Sections):
    """The terminal and a notebook show its `sections`, and its report shows its `chapters`."""

    run: StoredRun
    page = REPORT  # the name of its report's file

    @property
    def is_blocked(self) -> bool:
        """Whether bots' crashes prevent a verdict."""
        return False

    @property
    def heading(self) -> str:
        """Of the report. Without one, the run's name heads it."""
        return ""

    @property
    def subheading(self) -> str:
        return self.run.path.resolve().name if self.heading else ""

    @property
    def other_pages(self) -> Mapping[str, str]:
        """The files that the report ends by linking to, each with the link's text."""
        return {}

    @property
    def links(self) -> Links:
        return FolderLinks(self.run.path, self.run.path)

    def chapters(self) -> Chapters:
        """What the report holds, which may be more than `sections`."""
        return {"": list(self.sections())}

    def write_report(self) -> Path:
        """Write the page, `figures/*.svg` and replays into the run's folder; return its path."""
        from orchestrator.report.pages import render, save_report  # slow to import

        list(self.sections())  # works out, once, what both threads need
        with ThreadPoolExecutor(1) as pool:  # drawing needs the GIL, and replaying games does not
            drawing = pool.submit(self.images)
            chapters = self.chapters()
            if isinstance(self.run.game, HasReplays):
                write_pages(self.run, _games_to_watch(chapters))
        path, images = self.run.path, drawing.result()
        page = render(
            "report.html",
            name=path.resolve().name,
            findings=self,
            chapters=chapters,
            images=images,
            links=FolderLinks(path, Path()),
        )
        save_report(path / self.page, page, images)
        return path / self.page

    def images(self) -> dict[str, Image]:
        """The report's figures."""
        from orchestrator.report.figures.canvas import to_pictures

        return to_pictures(self.figures)


class FolderLinks(Links):
    """To the replay pages that are in a run's folder, which the reader reaches as `start`."""

    def __init__(self, run: Path, start: Path) -> None:
        self._run, self._start = run, start

    def replay(self, game_id: str) -> str | None:
        exists = page_path(self._run, game_id).exists()
        return page_path(self._start, game_id).as_posix() if exists else None

    def replay_command(self, game_id: str) -> str:
        return shlex.join(["orchestrate", "replay", str(self._run), game_id])


def _games_to_watch(chapters: Chapters) -> list[str]:
    """Every list's first game comes before any list's second."""
    sections = [section for sections in chapters.values() for section in sections]
    places = [place for section in sections for place in enumerate(section.items)]
    items = [item for _, item in sorted(places, key=lambda place: place[0])]
    return list(dict.fromkeys(item.game_id for item in items if item.game_id))[:MAX_REPLAYS]
