"""The bot's messages (section 5.2) and commands (section 7)."""

from functools import reduce
from operator import or_
from typing import Annotated, Any

from msgspec import UNSET, Meta, UnsetType, defstruct

from core_ext.tinyhold.names import COMMAND_FIELDS
from core_ext.tinyhold.snaps import Snap, Tile
from orchestrator.tinyhold.wire import MAX_COMMANDS, MAX_EVERY_TURNS
from orchestrator.tinyhold.wire.protocol.words import BuildingType, Point, UnitType

MAX_REQUEST_ID = 64
MAX_GROUP = 200


def _command(kind: str, names: tuple[str, ...]) -> type:
    """The structure of a command, from the table by which the core reads it."""
    known: dict[str, tuple[Any, ...]] = {
        "units": ("units", Annotated[list[int], Meta(min_length=1, max_length=MAX_GROUP)]),
        "point": ("to", Point),
        "to": ("to", Tile),
        "at": ("at", Tile),
        "what": ("what", UnitType if kind == "train" else BuildingType),
        "sweep": ("sweep", bool),
    }
    if kind == "return-resources":
        known["target"] = ("target", int | None, None)
    fields = [*(known.get(name, (name, int)) for name in names), ("player", int | UnsetType, UNSET)]
    return defstruct(f"{kind.title().replace('-', '')}Command", fields, tag_field="kind", tag=kind)


_ANY_COMMAND: Any = reduce(or_, (_command(*entry) for entry in COMMAND_FIELDS.items()))
Command = Annotated[_ANY_COMMAND, Meta(title="Command")]
RequestId = Annotated[str, Meta(min_length=1, max_length=MAX_REQUEST_ID)]


class FromBot(Snap, tag_field="type", tag=lambda name: name[0].lower() + name[1:]):
    pass


class Commands(FromBot):
    request_id: RequestId
    game_id: str
    commands: Annotated[list[Command], Meta(max_length=MAX_COMMANDS)]


class QueryBuild(FromBot):
    """Asks whether a building could stand with its top left tile `at`."""

    request_id: RequestId
    game_id: str
    what: BuildingType
    at: Tile


class Config(FromBot):
    """It lasts for the connection. All but `snapshotEveryTurns` are extensions."""

    snapshot_every_turns: Annotated[int, Meta(ge=1, le=MAX_EVERY_TURNS)] | UnsetType = UNSET
    turn_done: bool | UnsetType = UNSET
    deltas: bool | UnsetType = UNSET
    steps: bool = False


class TurnDone(FromBot):
    """An extension: it ends the reply to the snapshot or delta of that tick."""

    tick: int


class Place(Snap):
    """A point or a tile."""

    x: float | None = None
    y: float | None = None
    tx: float | None = None
    ty: float | None = None


class AnyShape(Snap, tag_field="kind", tag=str.lower):
    pass


class Line(AnyShape, rename={"start": "from"}):
    start: Place
    to: Place
    colour: str | None = None


class Circle(AnyShape):
    """The radius is in 256ths of a tile."""

    at: Place
    radius: float
    colour: str | None = None


class Label(AnyShape):
    at: Place
    text: str | int | float
    colour: str | None = None


class Mark(AnyShape):
    text: str | int | float


class Draw(FromBot):
    """An extension: shapes for the replay, which last until the next turn."""

    shapes: list[Annotated[Line | Circle | Label | Mark, Meta(title="Shape")]]


class Log(FromBot):
    """An extension: values to store with the game."""

    values: dict[str, float | bool | str | None]


BotMessage = Annotated[
    Commands | QueryBuild | Config | TurnDone | Draw | Log, Meta(title="BotMessage")
]
