"""The replay page: the viewer and a film in one file. viewer/film.js unpacks the film."""

from __future__ import annotations

import zlib
from base64 import b64encode
from dataclasses import replace
from functools import cache
from importlib.resources import files
from math import isfinite

import msgspec
import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from core_ext.pen import DRAWING, MARK
from orchestrator.replay.film import SLOT_COLOURS, CaptionedFilm
from orchestrator.replay.tracks import columns_of, readings_of

VIEWER = files("orchestrator.replay") / "viewer"
STYLES = ("panel.css", "legend.css", "layout.css")
SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16, 32, 64)
LEAST_SECONDS = 15  # that a replay lasts at its first speed, unless the game itself was shorter


def write_page(replay: CaptionedFilm, report: str = "") -> str:
    """`report` is the address that the page links back to."""
    payload = b64encode(zlib.compress(_pack(replay), level=1)).decode()
    film, ticks = replay.film, readings_of(replay.film)[:, 0]
    fastest = min(film.speed, max((ticks[-1] - ticks[0]) * film.tick_seconds / LEAST_SECONDS, 1))
    speed = max(speed for speed in SPEEDS if speed <= fastest)
    return _template().render(replay=replay, payload=payload, report=report, speed=speed)


@cache
def _template() -> Template:
    # An import map lets real modules live inside the one file.
    modules = {
        file.name.removesuffix(".js"): b64encode(file.read_bytes()).decode()
        for file in VIEWER.iterdir()
        if file.name.endswith(".js")
    }
    imports = {name: f"data:text/javascript;base64,{code}" for name, code in modules.items()}
    style = "".join((VIEWER / name).read_text("utf-8") for name in STYLES)
    loader = PackageLoader("orchestrator.replay", "viewer")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    shared = {"imports": imports, "style": style, "speeds": SPEEDS, "colours": SLOT_COLOURS}
    return environment.get_template("page.html", globals=shared)


def _pack(replay: CaptionedFilm) -> bytes:
    """A line of JSON, then each array delta-encoded, in the narrowest integer type that fits."""
    film = replay.film
    arrays = {
        **columns_of(film),
        "ground": np.frombuffer(film.ground, np.uint8).astype(np.int32),
        "readings": readings_of(film).T.ravel(),
    }
    layout, blocks = [], []
    for name, values in arrays.items():
        steps = np.diff(values, prepend=np.int32(0))
        steps = steps if steps[1:].any() else steps[:1]  # a column that this game does not use
        largest = max(int(steps.max(initial=0)), -int(steps.min(initial=0)))
        width = 1 if largest < 1 << 7 else 2 if largest < 1 << 15 else 4
        layout.append((name, len(values), len(steps), width))
        blocks.append(steps.astype(f"<i{width}").tobytes())
    header = {
        "film": replace(film, ground=b"", rows=b"", readings=b"", review=None, order_facts=None),
        "arrays": layout,
        "sides": [_encodable(side) for side in replay.sides],
        "colours": SLOT_COLOURS,
        "story": replay.story,
        "given": replay.given,
        "logs": [
            (slot, tick, _encodable(name), _shown(value))
            for slot, tick, name, value in replay.logs
            if name not in (DRAWING, MARK)
        ],
        "drawings": _entries(replay, DRAWING),
        "marks": _entries(replay, MARK),
    }
    return b"".join([msgspec.json.encode(header), b"\n", *blocks])


def _entries(replay: CaptionedFilm, wanted: str) -> list[tuple[int, int, float | str]]:
    return [(slot, tick, _shown(text)) for slot, tick, name, text in replay.logs if name == wanted]


def _shown(value: float | str) -> float | str:
    return _encodable(str(value)) if isinstance(value, str) or not isfinite(value) else value


def _encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
