"""The game's messages (section 5.1)."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType

from core_ext.tinyhold.names import ERROR_NAMES, PROBLEM_NAMES
from core_ext.tinyhold.snaps import Snap, Tile
from orchestrator.tinyhold.wire import EXTENSIONS
from orchestrator.tinyhold.wire.protocol.catalog import ArenaRules, RulesCatalog
from orchestrator.tinyhold.wire.protocol.state import Delta, Snapshot
from orchestrator.tinyhold.wire.protocol.words import one_of

_WRONG_GAME = ("no-game", "stale-game", "ranked")
_REFUSALS = [name for name in ERROR_NAMES if name != "turn-limit"]  # that one is a view's own
ErrorCode = Annotated[
    str, one_of("ErrorCode", ["bad-json", "unknown-type", "too-large", *_WRONG_GAME])
]
CommandErrorCode = Annotated[
    str, one_of("CommandErrorCode", [*_REFUSALS, "duplicate", *_WRONG_GAME])
]
Grid = Annotated[bytes, Meta(description="Base64 of a byte for each tile, row by row; 1 is yes.")]


class FromGame(Snap, tag_field="type", tag=lambda name: name[0].lower() + name[1:]):
    seq: int


class GameVersion(Snap):
    version: str
    commit: str


class Hello(FromGame):
    """The first message. Only the arena sends `extensions` and `arenaRules`."""

    protocol: Literal[1]
    key: str
    game: GameVersion
    rules: RulesCatalog
    rules_hash: str
    extensions: list[Annotated[str, one_of("Extension", EXTENSIONS)]] | UnsetType = UNSET
    arena_rules: ArenaRules | UnsetType = UNSET


class Seat(Snap):
    slot: int
    team: int


class Slot(Seat):
    controller: Literal["you", "human", "ai"]
    difficulty: str | UnsetType = UNSET


class Spawn(Snap):
    slot: int
    tile: Tile


class MapInfo(Snap):
    revision: int
    width: int
    height: int
    passable: Grid
    buildable: Grid
    spawns: list[Spawn]


class GameStarted(FromGame):
    game_id: str
    mode: Literal["offline", "online"]
    seed: int
    map_id: str
    players: int
    you: Seat
    slots: list[Slot]
    map: MapInfo
    snapshot: Snapshot


class Turn(FromGame):
    """It has a `snapshot`, or a `delta` in its place if the bot has asked for deltas."""

    game_id: str
    turn: int
    tick: int
    snapshot: Snapshot | UnsetType = UNSET
    delta: Delta | UnsetType = UNSET


class NavigationGrid(FromGame):
    """It comes just before a `turn`, if a grid has changed."""

    game_id: str
    tick: int
    revision: int
    width: int
    height: int
    passable: Grid
    buildable: Grid


class CommandError(Snap):
    """The index is -1 if the whole message is refused."""

    index: int
    code: CommandErrorCode
    message: str


class CommandResult(FromGame):
    request_id: str
    accepted_at_tick: int
    applied: list[int]
    errors: list[CommandError]


class QueryBuildResult(FromGame):
    request_id: str
    ok: bool
    problem: Annotated[str, one_of("Problem", PROBLEM_NAMES)] | UnsetType = UNSET


class GameEnded(FromGame):
    game_id: str
    tick: int
    result: Literal["decided", "draw", "abandoned", "network"]
    winner_team: int | None
    detail: str | UnsetType = UNSET


class WarningMessage(FromGame, tag="warning"):
    code: Literal["rate-limit", "skipped-turns", "ranked"]
    message: str
    count: int | UnsetType = UNSET
    request_id: str | UnsetType = UNSET


class ErrorMessage(FromGame, tag="error"):
    code: ErrorCode
    message: str
    request_id: str | UnsetType = UNSET


GameMessage = Annotated[
    Hello
    | GameStarted
    | Turn
    | NavigationGrid
    | CommandResult
    | QueryBuildResult
    | GameEnded
    | WarningMessage
    | ErrorMessage,
    Meta(title="GameMessage"),
]
