"""A Snapshot (section 6.2) as it is read from the wire. Unknown fields are ignored."""

from msgspec import Struct


class Snap(Struct, rename="camel", gc=False):
    pass


class Tile(Snap):
    """Counted from the top left of the map."""

    tx: int
    ty: int


class Point(Snap):
    x: float
    y: float


class Size(Snap):
    """In tiles."""

    w: int
    h: int


class Goods(Snap):
    gold: float = 0
    wood: float = 0


class Order(Snap):
    kind: str
    target: int | None = None
    to: Tile | None = None
    phase: str = ""
    resource: str = ""
    sweep: bool = False


class Movement(Snap):
    destination: Tile
    stalled_ticks: int = 0


class Production(Snap):
    queue: list[str]
    progress: float = 0
    rally: Tile | None = None


class EntitySnap(Snap):
    id: int
    uid: int
    type: str
    owner: int
    pos: Point
    hp: float = 1
    order: Order | None = None
    carrying: Goods | None = None
    hidden: bool = False
    cooldown: float = 0
    mana: float = 0
    movement: Movement | None = None
    origin: Tile | None = None
    size: Size | None = None
    built: bool = False
    build_progress: float = 0
    production: Production | None = None
    amount: float = 0


class PlayerSnap(Snap):
    slot: int
    team: int
    gold: float
    wood: float
    pop: int
    pop_cap: int


class Snapshot(Snap):
    tick: int
    players: list[PlayerSnap]
    entities: list[EntitySnap]
    removed: list[int] | None = None  # only in a delta, whose `entities` are those that changed
