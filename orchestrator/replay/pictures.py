"""A replay as a PNG of one moment or several, or as a GIF."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from math import ceil, sqrt
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from orchestrator.errors import ArenaError
from orchestrator.replay.drawings import Drawings
from orchestrator.replay.film import SLOT_COLOURS, Area, CaptionedFilm
from orchestrator.replay.stills import INK, Stills
from orchestrator.replay.tracks import readings_of
from orchestrator.text import inert

GREY = "#6b7480"
GAP, LINE, HEADER = 12, 18, 52  # pixels
SIZES = range(320, 4097)
MAX_PIXELS = 100_000_000
MAX_MOMENTS = 36
MAX_GAUGES = 6  # that fit under a panel
GIF_FRAMES, GIF_MILLISECONDS, GIF_LAST_MILLISECONDS = 200, 80, 2000
MAX_GIF_SIZE = 1200


def filmstrip(
    replay: CaptionedFilm, ticks: Sequence[int], size: int | None, area: Area | None
) -> Image.Image:
    if len(ticks) > MAX_MOMENTS:
        raise ArenaError(f"A filmstrip holds up to {MAX_MOMENTS} moments, not {len(ticks)}.")
    size = size or (860 if len(ticks) == 1 else 600)
    if size**2 * len(ticks) > MAX_PIXELS:
        raise ArenaError(f"{len(ticks)} moments of {size} pixels make too large a picture.")
    sheet = _Sheet(replay, size, area, len(ticks))
    return sheet.draw(ticks)


def save_gif(
    replay: CaptionedFilm, path: Path, first: int, last: int, size: int | None, area: Area | None
) -> None:
    if size and size > MAX_GIF_SIZE:
        raise ArenaError(f"A GIF's size is at most {MAX_GIF_SIZE} pixels, not {size}.")
    sheet = _Sheet(replay, size or 600, area, 1)
    # Never slower than the game itself.
    real_time = (last - first) * replay.film.tick_seconds * 1000 / GIF_MILLISECONDS
    ticks = np.linspace(first, last, min(GIF_FRAMES, ceil(real_time) + 1)).astype(int).tolist()
    # With one palette for all frames, unchanged pixels take no space in the file.
    samples = np.vstack(
        [np.asarray(sheet.draw([tick])) for tick in ticks[:: -ceil(len(ticks) / 4)]]
    )
    palette = Image.fromarray(samples).quantize(255, Image.Quantize.FASTOCTREE)
    frames = (sheet.draw([t]).quantize(palette=palette, dither=Image.Dither.NONE) for t in ticks)
    durations = [GIF_MILLISECONDS] * (len(ticks) - 1) + [GIF_LAST_MILLISECONDS]
    next(frames).save(path, save_all=True, append_images=frames, duration=durations, loop=0)


class _Sheet:
    """A title, panels in rows with the gauges under each, and a key."""

    def __init__(self, replay: CaptionedFilm, size: int, area: Area | None, panels: int) -> None:
        if size not in SIZES:
            raise ArenaError(f"A size is from {SIZES[0]} to {SIZES[-1]} pixels, not {size}.")
        self._replay, self._readings = replay, readings_of(replay.film)
        self._stills = stills = Stills(replay.film, size, area)
        self._drawings = Drawings(replay, area)
        self._across = panels if panels <= 3 else ceil(sqrt(panels))
        self._cell = max(stills.size[0], SIZES[0]) + GAP, stills.size[1] + 3 * LINE + 2 * GAP
        width = GAP + self._across * self._cell[0]
        x, y = GAP, HEADER + ceil(panels / self._across) * self._cell[1]
        key = []
        for name, icon in stills.key(14):
            room = icon.width + 4 + round(_font(12).getlength(name)) + GAP
            x, y = (x, y) if x + room <= width else (GAP, y + LINE + 2)
            key.append((name, icon, x, y))
            x += room
        self._blank = Image.new("RGB", (width, y + LINE + GAP // 2), "white")
        draw = ImageDraw.Draw(self._blank)
        for name, icon, x, y in key:
            self._blank.paste(icon, (x, y), icon)
            draw.text((x + icon.width + 4, y + 1), name, GREY, _font(12))
        x = GAP
        a, b = (_fitted(side, _font(17, bold=True), width / 2 - 3 * GAP) for side in replay.sides)
        for text, colour in ((a, SLOT_COLOURS[0]), ("  vs  ", GREY), (b, SLOT_COLOURS[1])):
            draw.text((x, 8), text, colour, _font(17, bold=True))
            x += round(_font(17, bold=True).getlength(text))
        about = _fitted(f"{replay.verdict} · {replay.caption}", _font(12), width - 2 * GAP)
        draw.text((GAP, 31), about, GREY, _font(12))

    def draw(self, ticks: Sequence[int]) -> Image.Image:
        picture = self._blank.copy()
        for panel, tick in enumerate(ticks):
            left = GAP + panel % self._across * self._cell[0]
            top = HEADER + panel // self._across * self._cell[1]
            still = self._stills.at(tick)
            self._drawings.paint(still, tick, _font(12, bold=True))
            picture.paste(still, (left, top))
            self._draw_gauges(picture, tick, left, top + self._stills.size[1] + GAP // 2)
        return picture

    def _draw_gauges(self, picture: Image.Image, tick: int, left: int, top: int) -> None:
        film, width = self._replay.film, self._cell[0] - GAP
        row = self._readings[self._readings[:, 0].searchsorted(tick, "right") - 1, 1:]
        names, by_slot = film.gauges[:MAX_GAUGES], row.reshape(film.slots, -1)[:, :MAX_GAUGES]
        size = 12 if width >= 520 else 9
        column = width * 0.76 / max(len(names), 1)
        minutes, seconds = divmod(int(tick * film.tick_seconds), 60)
        clock = f"{minutes}:{seconds:02} · tick {tick}"
        draw = ImageDraw.Draw(picture)
        for line, colour in enumerate((INK, *SLOT_COLOURS[:2])):
            label = self._replay.sides[line - 1] if line else clock
            values = [f"{n:,}" for n in by_slot[line - 1 :: 2].sum(0)] if line else names
            y, font = top + line * LINE, _font(size)
            draw.text((left, y), _fitted(label, font, width * 0.29), colour, font)
            for place, value in enumerate(reversed(values)):
                draw.text((left + width - place * column, y), value, colour, font, "ra")


@cache
def _font(size: int, bold: bool = False) -> ImageFont.FreeTypeFont:
    """Matplotlib's DejaVu, without the time that importing matplotlib takes."""
    spec = find_spec("matplotlib")
    assert spec
    folder = Path(str(spec.origin)).parent / "mpl-data" / "fonts" / "ttf"
    path = folder / f"DejaVuSans{'-Bold' * bold}.ttf"
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def _fitted(text: str, font: ImageFont.FreeTypeFont, width: float) -> str:
    text = inert(text[:200]).replace("\n", " ")
    while font.getlength(text) > width:
        text = f"{text[:-2]}…"
    return text
