"""Helpers for tests that watch a replay in a `tab`."""

from tests.tabs.tab import DESKTOP

MARKUP = "</script><img src=x onerror=alert(1)>{{ 1 }}"


def watch(tab, path, tick=0, size=DESKTOP):
    tab.open(f"{path.resolve().as_uri()}#tick={tick}", size)
    at_tick(tab, tick)


def at_tick(tab, tick):
    tab.wait_for(f"document.getElementById('tick')?.textContent === 'tick {tick}'")


def tick_of(tab):
    return int(tab.first("#scrubber", "value"))


def seek(tab, tick):
    tab.evaluate(f"location.replace('#tick={tick}')")
    at_tick(tab, tick)


def spot(tab, film, x, y):
    """Where a place in the game's own units is on the page, while the whole map is in view."""
    box = tab.box("#field")
    zoom = min(box["width"] / film.width, box["height"] / film.height)
    return (
        box["x"] + box["width"] / 2 + (x / film.tile - film.width / 2) * zoom,
        box["y"] + box["height"] / 2 + (y / film.tile - film.height / 2) * zoom,
    )


def field(tab):
    return tab.first("#field", "toDataURL()")


def colour_at(tab, point):
    box, ratio = tab.box("#field"), tab.evaluate("devicePixelRatio")
    x, y = (point[0] - box["x"]) * ratio, (point[1] - box["y"]) * ratio
    pixel = tab.first("#field", f"getContext('2d').getImageData({x}, {y}, 1, 1).data.join()")
    return tuple(map(int, pixel.split(",")[:3]))


def card(tab):
    """What the card says, or None while it is closed."""
    if tab.first("#inspector", "hidden"):
        return None
    facts = zip(tab.each("#inspector dt"), tab.each("#inspector dd"), strict=True)
    return {"title": tab.first("#inspector h2"), **dict(facts)}
