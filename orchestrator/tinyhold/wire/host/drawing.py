"""The extensions `draw` and `log`, through which an outside bot uses its seat's pen."""

from core_ext.tinyhold.view import TilePen
from orchestrator.tinyhold.wire.protocol.from_bot import Circle, Draw, Label, Line, Log, Mark, Place

TILE = 256  # a tile's side in the protocol's points (section 6.1)


def use_pen(pen: TilePen, message: Draw | Log) -> None:
    """Raises a ValueError that says what is wrong with the message."""
    if isinstance(message, Log):
        values = message.values
        # JSON has null where a bot had NaN.
        return pen.log({name: float("nan") if v is None else v for name, v in values.items()})
    for shape in message.shapes:
        match shape:
            case Line():
                pen.line(_tile(shape.start), _tile(shape.to), shape.colour)
            case Circle():
                pen.circle(_tile(shape.at), shape.radius / TILE, shape.colour)
            case Label():
                pen.label(_tile(shape.at), shape.text, shape.colour)
            case Mark():
                pen.mark(shape.text)


def _tile(place: Place) -> tuple[float, float]:
    if place.x is not None and place.y is not None:
        return place.x / TILE - 0.5, place.y / TILE - 0.5
    if place.tx is not None and place.ty is not None:
        return place.tx, place.ty
    raise ValueError("a place is a point {x, y} or a tile {tx, ty}")
