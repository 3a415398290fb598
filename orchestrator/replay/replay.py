"""A game to watch."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.errors import ArenaError
from orchestrator.replay.film import Area, CaptionedFilm
from orchestrator.replay.page import write_page
from orchestrator.replay.tracks import readings_of

if TYPE_CHECKING:
    from PIL.Image import Image

REPORT = "report.html"
MOMENTS = 6
FRAME_HEIGHT = 720  # pixels, in a notebook


class Replay(CaptionedFilm):
    @property
    def span(self) -> tuple[int, int]:
        """The first tick and the last."""
        ticks = readings_of(self.film)[:, 0]
        return int(ticks[0]), int(ticks[-1])

    def html(self, report: str = "") -> str:
        """A page that needs no server and no network. It links to `report`, if that is given."""
        return write_page(self, report)

    def picture(
        self, at: int | Sequence[int] = (), *, size: int | None = None, area: Area | None = None
    ) -> Image:
        """The game at a tick, or a filmstrip of several; by default six, up to its end."""
        from orchestrator.replay.pictures import filmstrip

        first, last = self.span
        spread = {first + (last - first) * (n + 1) // MOMENTS for n in range(MOMENTS)}
        return filmstrip(self, self._ticks(at) or sorted(spread), size, area)

    def save(
        self,
        path: str | PathLike[str],
        at: int | Sequence[int] = (),
        *,
        size: int | None = None,
        area: Area | None = None,
    ) -> Path:
        """Write .html, .png (see `picture`) or .gif (from the first tick in `at` to the last)."""
        path = Path(path).expanduser()
        kind, ticks = path.suffix.lower(), self._ticks(at)
        if kind not in (".html", ".png", ".gif"):
            raise ArenaError(f"A replay is saved as .html, .png or .gif, not as {path.name!r}.")
        if kind == ".html" and (ticks or size or area):
            raise ArenaError("Ticks, a size and an area are for a .png or a .gif, not for a page.")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if kind == ".html":
                self.save_page(path, bool(self.run and (self.run / REPORT).exists()))
            elif kind == ".png":
                self.picture(ticks, size=size, area=area).save(path)
            else:
                from orchestrator.replay.pictures import save_gif

                ends = ticks if len(ticks) > 1 else [*ticks, *self.span[len(ticks) :]]
                save_gif(self, path, min(ends), max(ends), size, area)
        except OSError as error:
            raise ArenaError(f"Cannot write {path}: {error.strerror or error}.") from None
        return path

    def save_page(self, path: Path, has_report: bool) -> None:
        """Only a page in the run's folder links to the report, since others are passed around."""
        report, folder = "", path.parent.resolve()
        if has_report and self.run and folder.is_relative_to(run := self.run.resolve()):
            report = "../" * len(folder.relative_to(run).parts) + REPORT
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(self.html(report), encoding="utf-8", errors="backslashreplace")

    def _ticks(self, at: int | Sequence[int]) -> list[int]:
        ticks = [int(tick) for tick in at] if hasattr(at, "__iter__") else [int(at)]
        first, last = self.span
        for tick in ticks:
            if not first <= tick <= last:
                raise ArenaError(f"The game has ticks {first} to {last}, and no tick {tick}.")
        return ticks

    def __repr__(self) -> str:
        return f"<Replay of {self.title}: {self.verdict}>"

    def _repr_html_(self) -> str:
        style = f"width:100%;height:{FRAME_HEIGHT}px;border:1px solid #e4e7eb"
        page = escape(self.html())
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


def verdict(sides: Sequence[str], outcome: str | None, score_a: float) -> str:
    if outcome is None:
        return "Still running"
    if outcome == "unfinished":
        return "Left unfinished"
    if outcome == "drill":
        return f"In the drill, {sides[0]} scores {100 * score_a:.0f} of 100"
    if score_a == 0.5:
        return {"tick-limit": "Draw at the tick limit", "forfeit": "Both forfeit"}.get(
            outcome, "Draw"
        )
    return f"{sides[score_a == 0]} wins" + " by forfeit" * (outcome == "forfeit")
