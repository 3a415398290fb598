"""A bot's logs, drawings and marks, in any game; docs/drawing.md describes them."""
from core_ext.referee cimport as_python

import re

from msgspec.json import encode

DRAWING, MARK = "(drawing)", "(mark)"
# Only under `debug`: a refused order, as its reason, a space and its JSON.
REFUSAL, MAX_REFUSALS = "(refusal)", 100_000
COLOURS = {
    "red": "#d7191c",
    "orange": "#e69f00",
    "yellow": "#f0c419",
    "green": "#009e73",
    "blue": "#0072b2",
    "purple": "#8e44ad",
    "black": "#000000",
    "grey": "#6b7480",
    "white": "#ffffff",
}

cdef enum:
    MAX_VALUES = 100_000
    MAX_TEXT = 200  # characters of a name, a logged text or a mark
    MAX_LABEL = 40
    MAX_SHAPES = 100_000
    MAX_SHAPES_A_TURN = 500
    MAX_MARKS = 1000
    SHAPES_AN_ENTRY = 24  # however they are escaped, these fit the store's limit for a text
    FAR = 1 << 24

cdef dict known_colours = {None: "", **COLOURS}
cdef object is_hex_colour = re.compile("#[0-9a-fA-F]{6}").fullmatch


cdef object checked_colour(colour):
    if colour is None or isinstance(colour, str):
        if (known := known_colours.get(colour)) is not None:
            return known
        if is_hex_colour(colour):
            return str(colour)
    raise ValueError(f"a colour is #rrggbb or one of {', '.join(COLOURS)}, not {colour!r}")


cdef class Pen:
    """A place is (x, y), or has `x` and `y`. A game with other places or units overrides them."""

    def __init__(self, int32_t slot, int32_t tick, list logs not None):
        self.slot, self.tick, self.logs = slot, tick, logs
        self.shapes, self.shown = [], []

    def __reduce__(self):
        counts = self.value_count, self.shape_count, self.mark_count, self.has_dropped
        state = self.shapes, self.stored, self.shown, counts
        return type(self), (self.slot, self.tick, self.logs), state

    def __setstate__(self, state):
        self.shapes, self.stored, self.shown, counts = state
        self.value_count, self.shape_count, self.mark_count, self.has_dropped = counts

    cdef Spot spot(self, place) except *:
        try:
            x, y = (place.x, place.y) if hasattr(place, "x") else place
        except (TypeError, ValueError):
            raise TypeError(f"a place is a thing or (x, y), not {place!r}") from None
        return Spot(self.length(x), self.length(y))

    cdef int32_t length(self, double length) except? -1:
        if length != length:
            raise ValueError("a coordinate or a radius is NaN")
        return <int32_t>max(-FAR, min(length, FAR))

    def line(self, start, end, colour=None):
        cdef Spot a, b
        if start is not None and end is not None and self.has_room():
            a, b = self.spot(start), self.spot(end)
            self.shapes.append(("line", checked_colour(colour), a.x, a.y, b.x, b.y))

    def circle(self, centre, double radius, colour=None):
        cdef Spot at
        if centre is not None and self.has_room():
            at, size = self.spot(centre), max(self.length(radius), 0)
            self.shapes.append(("circle", checked_colour(colour), at.x, at.y, size))

    def label(self, place, text, colour=None):
        cdef Spot at
        if place is not None and self.has_room():
            at, text = self.spot(place), str(text)[:MAX_LABEL]
            if not text.isascii():
                text = text.encode(errors="replace").decode()  # JSON cannot hold half a surrogate
            self.shapes.append(("label", checked_colour(colour), at.x, at.y, text))

    def mark(self, text):
        if self.mark_count < MAX_MARKS:
            self.note(MARK, str(text)[:MAX_TEXT])
        elif self.mark_count == MAX_MARKS:
            self.note(MARK, f"No more marks are kept: a game has room for {MAX_MARKS:,}.")
        self.mark_count = min(self.mark_count, MAX_MARKS) + 1

    def log(self, dict values not None):
        self.log_at(self.tick, values)

    cdef int log_at(self, int32_t tick, dict values) except -1:
        for name, value in values.items():
            if name == DRAWING or name == MARK:
                raise ValueError(f"the name {name} is kept for view.draw")
            if self.value_count < MAX_VALUES:
                value = as_python(value)
                value = float(value) if hasattr(value, "__float__") else str(value)[:MAX_TEXT]
                self.logs.append((self.slot, tick, name[:MAX_TEXT], value))
                self.value_count += 1
        return 0

    cdef bint has_room(self) except -1:
        if len(self.shapes) < MAX_SHAPES_A_TURN:
            return self.shape_count <= MAX_SHAPES
        if not self.has_dropped:
            self.has_dropped = True
            self.note(MARK, f"Some shapes are left out: a turn has room for {MAX_SHAPES_A_TURN}.")
        return False

    cdef int note(self, str name, value) except -1:
        self.logs.append((self.slot, self.tick, name, value))
        return 0

    cpdef int start_turn(self, int32_t tick) except -1:
        if tick != self.tick and (self.shapes or self.shown):
            self.flush()
            self.shapes, self.stored = [], 0
        self.tick = tick
        return 0

    cpdef list flush(self):
        """Store what has been drawn so far in this turn. Returns the logs."""
        cdef Py_ssize_t start = self.stored, end = len(self.shapes)
        if self.shapes == self.shown:
            return self.logs
        self.shape_count += end - start
        if self.shape_count > MAX_SHAPES and end > start:
            self.note(MARK, f"No more shapes are kept: a game has room for {MAX_SHAPES:,}.")
            del self.shapes[start:]
            end = start
        while True:
            self.note(DRAWING, encode(self.shapes[start:start + SHAPES_AN_ENTRY]).decode())
            start += SHAPES_AN_ENTRY
            if start >= end:
                break
        self.shown, self.stored = self.shapes[:], end
        return self.logs
