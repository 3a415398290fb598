"""A `Film` is a game's frames as plain data. The page, the GIF and the PNG are drawn from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from math import cos, sin, tau
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from orchestrator.game import Setup

if TYPE_CHECKING:
    from orchestrator.replay.facts import Facts
    from orchestrator.replay.review import Review
    from orchestrator.replay.story import Story

MAX_FRAMES = 20_000  # a longer game is filmed in longer steps

Area = tuple[float, float, float, float]  # left, top, right and bottom, in tiles

# Okabe and Ito's blues for side A and oranges for side B, by slot.
SLOT_COLOURS = ("#0072b2", "#d55e00", "#3fa7e0", "#e69f00")
TEAM = "team"  # used as a colour, it stands for the colour of the thing's slot


class Layer(IntEnum):
    SCENERY = 0  # never moves or changes its look, so there can be very many
    MARKS = 1  # on the ground; cannot be clicked
    STRUCTURES = 2
    PIECES = 3
    EFFECTS = 4  # cannot be clicked


@dataclass(frozen=True)
class Shape:
    """A polygon, in tiles from the thing's centre. Colours are #rrggbb or TEAM."""

    points: Sequence[tuple[float, float]]
    fill: str
    outline: str | None = None


@dataclass(frozen=True)
class Look:
    name: str
    layer: Layer
    shapes: Sequence[Shape]
    max_health: int = 0  # if not 0, the thing has a health bar and its removal counts as a loss
    min_pixels: int = 0  # it is drawn at least this wide, however far the view is zoomed out
    in_key: bool = False
    turns: bool = False  # drawn pointing right, and turned the way it moves
    fades: bool = False  # it fades out over its lifetime
    is_avatar: bool = False  # a slot's things with such looks are one character, life after life
    counts_as: str = ""  # the scoreboard counts it in the row of the look that has this name

    @property
    def reach(self) -> float:
        """Half the side of the square that holds it."""
        return max((abs(v) for shape in self.shapes for p in shape.points for v in p), default=0)


@dataclass(frozen=True)
class Order:
    name: str
    # The colour of the line to the target or goal. With None, the line is drawn only for the
    # selected thing.
    colour: str | None = None


@dataclass(frozen=True)
class Detail:
    """One of the numbers that a click on a thing shows."""

    label: str
    names: Sequence[str] = ()  # to show in place of 0, 1, 2...


@dataclass(frozen=True)
class Film:
    width: int  # in tiles; a tile is about the size of a piece
    height: int
    tile: int  # a tile's side in the coordinates of `rows`
    ground: bytes  # for each tile, row by row, an index into `ground_colours`
    ground_colours: Sequence[str]
    looks: Sequence[Look]
    rows: bytes  # from `core_ext.reel.Reel`, whose numbers index `looks`, `orders` and `details`
    slots: int
    gauges: Sequence[str]  # the graphs' titles
    readings: bytes  # int32, a row for each frame: its tick, then each slot's gauges
    tick_seconds: float
    state_hash: str  # at the last frame
    orders: Sequence[Order] = ()
    details: Sequence[Detail] = ()
    speed: int = 8  # at which a long game starts to play: a power of two, up to 64
    # The gauges beside the field. A row of two reads as "12 / 20".
    scoreboard: Sequence[Sequence[str]] = ()
    # The keys of a command that hold ids of things. A thing's id is its first detail.
    addressees: Sequence[str] = ()
    # A game that finds these while it films need not be replayed again for each.
    review: "Review | None" = None
    order_facts: "Facts | None" = None


def frame_step(ticks: int, finest: int) -> int:
    """The ticks from one frame to the next: a multiple of `finest`."""
    return finest * max(1, -(-ticks // (finest * MAX_FRAMES)))


def box(left: float, top: float, right: float, bottom: float) -> list[tuple[float, float]]:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def disc(radius: float, x: float = 0, y: float = 0, sides: int = 20) -> list[tuple[float, float]]:
    angles = [tau * corner / sides for corner in range(sides)]
    return [(round(x + radius * sin(a), 3), round(y - radius * cos(a), 3)) for a in angles]


def star(outer: float, inner: float, tips: int) -> list[tuple[float, float]]:
    rings = disc(outer, sides=2 * tips), disc(inner, sides=2 * tips)
    return [rings[corner % 2][corner] for corner in range(2 * tips)]


@runtime_checkable
class HasReplays(Protocol):
    """Optional for a `Game`: it gives the replay page and its pictures."""

    def film(self, setup: Setup, commands: bytes, ticks: int) -> Film:
        """What the recorded commands lead to, frame by frame."""


@dataclass(frozen=True, repr=False)
class CaptionedFilm:
    """A film, with all that is shown beside it."""

    film: Film
    sides: tuple[str, str]
    caption: str  # where it was played
    verdict: str
    errors: Mapping[int, str] = field(default_factory=dict)  # why a slot forfeited
    logs: Sequence[tuple[int, int, str, float | str]] = ()  # slot, tick, name, value
    story: "Story | None" = None  # of a stored game that has reviews
    # The columns `tick`, `slot`, `command` and `fate` of the orders that were given.
    given: Mapping[str, Sequence[object]] | None = None
    run: Path | None = None  # the folder of the run that it belongs to

    @property
    def title(self) -> str:
        return " vs ".join(self.sides)
