"""What bots have drawn, on a picture. core_ext/pen.pxd says how it is stored."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec
from PIL import Image, ImageColor, ImageDraw, ImageFont

from core_ext.pen import DRAWING
from orchestrator.replay.film import SLOT_COLOURS, Area, CaptionedFilm, disc
from orchestrator.text import inert

LIGHT = 150  # of 255; a lighter colour gets a dark halo, as in viewer/dom.js


class Drawings:
    def __init__(self, replay: CaptionedFilm, area: Area | None) -> None:
        self._film = film = replay.film
        self._area = area or (0, 0, film.width, film.height)
        self._entries: dict[int, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        for slot, tick, name, value in replay.logs:
            if name == DRAWING:
                self._entries[slot][tick].append(str(value))

    def shapes_at(self, tick: int) -> Iterator[tuple[int, list[Any]]]:
        """Each shape with the slot that drew it."""
        for slot, by_tick in self._entries.items():
            latest = max((drawn for drawn in by_tick if drawn <= tick), default=-1)
            for entry in by_tick.get(latest, ()):
                yield from ((slot, shape) for shape in msgspec.json.decode(entry))

    def paint(self, picture: Image.Image, tick: int, font: ImageFont.FreeTypeFont) -> None:
        left, top, right, _ = (edge * self._film.tile for edge in self._area)
        scale, draw = picture.width / (right - left), ImageDraw.Draw(picture)

        def pixel(x: float, y: float) -> tuple[float, float]:
            return (x - left) * scale, (y - top) * scale

        for slot, (kind, colour, x, y, *rest) in self.shapes_at(tick):
            colour, at = colour or SLOT_COLOURS[slot], pixel(x, y)
            is_light = ImageColor.getcolor(colour, "L") > LIGHT  # type: ignore[operator]
            halo = "black" if is_light else "white"
            if kind == "label":
                text = inert(rest[0]).replace("\n", " ")
                draw.text(at, text, colour, font, "mm", stroke_width=2, stroke_fill=halo)
                continue
            # Unlike an ellipse, a polygon takes no time where it is outside the picture.
            rim = disc(rest[0] * scale, *at, sides=120) if kind == "circle" else []
            points = [*rim, rim[0]] if rim else [at, pixel(*rest)]
            if is_light:
                draw.line(points, halo, 4)
            draw.line(points, colour, 2)
