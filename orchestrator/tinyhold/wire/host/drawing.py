"""The extensions `draw` and `log`, through which an outside bot uses its seat's pen."""

from typing import Any

import msgspec

from core_ext.tinyhold.view import TilePen

TILE = 256  # a tile's side in the protocol's points (section 6.1)


class Place(msgspec.Struct):
    """A point or a tile."""

    x: float | None = None
    y: float | None = None
    tx: float | None = None
    ty: float | None = None

    def tile(self) -> tuple[float, float]:
        if self.x is not None and self.y is not None:
            return self.x / TILE - 0.5, self.y / TILE - 0.5
        if self.tx is not None and self.ty is not None:
            return self.tx, self.ty
        raise ValueError("a place is a point {x, y} or a tile {tx, ty}")


class Shape(msgspec.Struct, tag_field="kind", tag=str.lower):
    pass


class Line(Shape, rename={"start": "from"}):
    start: Place
    to: Place
    colour: str | None = None


class Circle(Shape):
    at: Place
    radius: float
    colour: str | None = None


class Label(Shape):
    at: Place
    text: str | int | float
    colour: str | None = None


class Mark(Shape):
    text: str | int | float


class Draw(msgspec.Struct):
    shapes: list[Line | Circle | Label | Mark]


class Log(msgspec.Struct):
    values: dict[str, float | bool | str | None]


def use_pen(pen: TilePen, message: dict[str, Any]) -> None:
    """Raises a ValueError that says what is wrong with the message."""
    if message["type"] == "log":
        values = msgspec.convert(message, Log).values
        # JSON has null where a bot had NaN.
        return pen.log({name: float("nan") if v is None else v for name, v in values.items()})
    for shape in msgspec.convert(message, Draw).shapes:
        match shape:
            case Line():
                pen.line(shape.start.tile(), shape.to.tile(), shape.colour)
            case Circle():
                pen.circle(shape.at.tile(), shape.radius / TILE, shape.colour)
            case Label():
                pen.label(shape.at.tile(), shape.text, shape.colour)
            case Mark():
                pen.mark(shape.text)
