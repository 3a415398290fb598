"""The field at one tick, as a picture."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from math import atan2, ceil, degrees

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from orchestrator.errors import ArenaError
from orchestrator.replay.film import SLOT_COLOURS, TEAM, Area, Film, Layer
from orchestrator.replay.tracks import Columns, Tracks

SMOOTHING = 4  # Pillow draws hard edges, so sprites are drawn this much larger and shrunk
LEAST_AREA = 4  # tiles a side
INK = "#1f2933"


class Stills:
    def __init__(self, film: Film, size: int, area: Area | None) -> None:
        left, top, right, bottom = area = area or (0, 0, film.width, film.height)
        least = min(LEAST_AREA, film.width, film.height)
        if not (
            0 <= left <= right - least <= film.width - least
            and 0 <= top <= bottom - least <= film.height - least
        ):
            raise ArenaError(
                f"An area is left, top, right and bottom within {film.width} by {film.height} "
                f"tiles, and at least {least} tiles a side."
            )
        self._film, self._tracks, self._corner = film, Tracks(film), (left, top)
        self._zoom = size / max(right - left, bottom - top)  # pixels to a tile
        self.size = ceil((right - left) * self._zoom), ceil((bottom - top) * self._zoom)
        palette = np.array([ImageColor.getrgb(c) for c in film.ground_colours], np.uint8)
        tiles = np.frombuffer(film.ground, np.uint8).reshape(film.height, film.width)
        self._ground = Image.fromarray(palette[tiles]).resize(
            self.size, Image.Resampling.NEAREST, area
        )
        self._layers = np.array([look.layer for look in film.looks])
        self._reach = np.array([look.reach for look in film.looks])
        self._backdrop = self._ground.copy()
        self._scenery: dict[int, tuple[int, int, int, int]] = {}  # what the backdrop shows
        self._sprite = cache(self._draw_sprite)

    def at(self, tick: int) -> Image.Image:
        things = self._tracks.at(tick)
        x, y = self._on_picture(things["x"], things["y"])
        layers = self._layers[things["look"]]
        margin = (self._reach[things["look"]] + 1) * self._zoom
        near = (-margin < x) & (x < self.size[0] + margin)
        near &= (-margin < y) & (y < self.size[1] + margin)
        still = near & (layers == Layer.SCENERY)
        self._update_backdrop(
            *(c[still].tolist() for c in (things["thing"], things["look"], things["slot"], x, y))
        )

        picture = self._backdrop.copy()
        draw = ImageDraw.Draw(picture, "RGBA")
        self._draw_orders(draw, things, x, y)
        shown = sorted(np.flatnonzero(near & ~still).tolist(), key=lambda i: (layers[i], y[i]))
        for i in shown:
            code, slot, badge = (things[name].item(i) for name in ("look", "slot", "badge"))
            look = self._film.looks[code]
            angle = round(degrees(atan2(-things["dy"][i], things["dx"][i]))) if look.turns else 0
            opacity = 100 - things["age"].item(i) // 25 * 25 if look.fades else 100
            _stamp(picture, self._sprite(code, slot, angle, opacity), x[i], y[i])
            if badge >= 0:
                _stamp(picture, self._sprite(badge, slot), x[i], y[i])
        for i in shown:
            look = self._film.looks[things["look"][i]]
            if look.shapes and 0 <= things["health"][i] < look.max_health:
                reach = max(look.reach * self._zoom, look.min_pixels / 2)
                _draw_health(draw, x[i], y[i], reach, things["health"][i] / look.max_health)
        return picture

    def key(self, pixels: int) -> list[tuple[str, Image.Image]]:
        return [
            (look.name, self._draw_sprite(code, 0, zoom=pixels / 2 / look.reach))
            for code, look in enumerate(self._film.looks)
            if look.in_key
        ]

    def _on_picture(self, x: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
        return [
            ((values / self._film.tile - start) * self._zoom).round().astype(int)
            for values, start in zip((x, y), self._corner, strict=True)
        ]

    def _update_backdrop(self, ids: Sequence[int], *columns: Sequence[int]) -> None:
        """Draw again only around the scenery that has come or gone."""
        before = self._scenery
        self._scenery = now = dict(zip(ids, zip(*columns, strict=True), strict=True))
        changed = [now.get(thing) or before[thing] for thing in now.keys() ^ before.keys()]
        patches = [(0, 0, *self.size)] if len(changed) * 50 > len(now) else []
        for look, slot, x, y in () if patches else changed:
            half = self._sprite(look, slot).width // 2 + 1
            patches.append((x - half, y - half, x + half, y + half))
        if not patches:
            return
        scenery = np.array(columns, int).T
        margin = self._reach[scenery[:, :1]] * self._zoom + 3
        for patch in patches:
            ground = self._ground.crop(patch)
            touching = (scenery[:, 2:] > patch[:2] - margin) & (scenery[:, 2:] < patch[2:] + margin)
            for look, slot, x, y in scenery[touching.all(axis=1)].tolist():
                _stamp(ground, self._sprite(look, slot), x - patch[0], y - patch[1])
            self._backdrop.paste(ground, patch[:2])

    def _draw_orders(
        self, draw: ImageDraw.ImageDraw, things: Columns, x: np.ndarray, y: np.ndarray
    ) -> None:
        goal_x, goal_y = self._on_picture(things["goal_x"], things["goal_y"])
        for i in np.flatnonzero(things["order"] >= 0).tolist():
            if colour := self._film.orders[things["order"][i]].colour:
                ends = [
                    (x[j], y[j]) for j in np.flatnonzero(things["thing"] == things["target"][i])
                ]
                ends += [(goal_x[i], goal_y[i])] if things["goal_x"][i] >= 0 else []
                draw.line([(x[i], y[i]), *ends[:1]], f"{colour}38")

    def _draw_sprite(
        self, code: int, slot: int, angle: int = 0, opacity: int = 100, zoom: float | None = None
    ) -> Image.Image:
        look = self._film.looks[code]
        zoom = zoom or max(self._zoom, look.min_pixels / 2 / (look.reach or 1))
        half, scale = ceil(look.reach * zoom) + 1, zoom * SMOOTHING
        sprite = Image.new("RGBA", (2 * half * SMOOTHING,) * 2)
        draw = ImageDraw.Draw(sprite)
        for shape in look.shapes:
            points = [
                (half * SMOOTHING + x * scale, half * SMOOTHING + y * scale)
                for x, y in shape.points
            ]
            draw.polygon(points, SLOT_COLOURS[slot] if shape.fill == TEAM else shape.fill)
            if shape.outline:
                width = round(SMOOTHING * min(max(0.04 * zoom, 0.6), 2))
                outline = SLOT_COLOURS[slot] if shape.outline == TEAM else shape.outline
                draw.line([*points, *points[:2]], outline, width, "curve")
        sprite = sprite.rotate(angle).reduce(SMOOTHING)
        sprite.putalpha(sprite.getchannel("A").point(lambda alpha: alpha * opacity // 100))
        return sprite


def _stamp(picture: Image.Image, sprite: Image.Image, x: int, y: int) -> None:
    picture.paste(sprite, (int(x) - sprite.width // 2, int(y) - sprite.height // 2), sprite)


def _draw_health(draw: ImageDraw.ImageDraw, x: int, y: int, reach: float, share: float) -> None:
    left, bottom = x - reach, y - reach - 2
    top = bottom - min(max(reach // 4, 1), 3)
    draw.rectangle((left, top, x + reach, bottom), INK)
    colour = "#3ddc84" if share > 0.6 else "#ffd23f" if share > 0.3 else "#ff5d5d"
    draw.rectangle((left, top, left + 2 * reach * share, bottom), colour)
