"""The game's messages (section 5.1) as a bot reads them."""

from typing import NamedTuple

import msgspec

from core_ext.tinyhold.snaps import Snap, Snapshot, Tile
from orchestrator.tinyhold.rules import Catalog


class Envelope(Snap):
    """Just enough of a message to dispatch it, without decoding its snapshot."""

    type: str
    key: object = None
    snapshot: msgspec.Raw = msgspec.Raw()
    delta: msgspec.Raw = msgspec.Raw()


class Message(NamedTuple):
    data: bytes
    envelope: Envelope  # its type is empty if the message cannot be read
    is_text: bool


class Hello(Snap):
    protocol: int
    rules: Catalog
    rules_hash: str = ""
    extensions: list[str] | None = None  # only the arena sends these two
    arena_rules: Catalog | None = None


class Slot(Snap):
    slot: int
    team: int
    controller: str = "human"
    difficulty: str = ""


class Spawn(Snap):
    slot: int
    tile: Tile


class Grids(Snap):
    width: int
    height: int
    passable: bytes
    buildable: bytes


class MapInfo(Grids):
    spawns: list[Spawn]


class GameStarted(Snap):
    game_id: str
    mode: str
    seed: int
    map_id: str
    you: Slot
    slots: list[Slot]
    map: MapInfo
    snapshot: Snapshot


class GameEnded(Snap):
    tick: int
    result: str
    winner_team: int | None = None


class Notice(Snap):
    """A warning, an error, or one of a commandResult's errors."""

    code: str
    message: str = ""


class CommandResult(Snap):
    errors: list[Notice]
