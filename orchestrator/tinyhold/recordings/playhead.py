"""An engine that follows a recording, snapshot by snapshot."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile
from typing import Any

import msgspec
from msgspec.structs import replace

from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.hindsight import Hindsight
from core_ext.tinyhold.rules import RuleBook
from core_ext.tinyhold.snaps import EntitySnap, Point, Snapshot
from core_ext.tinyhold.snapshot_loader import SnapshotLoader
from orchestrator.tinyhold.recordings.file import RecordingFile
from orchestrator.tinyhold.rules import Catalog, load_rules
from orchestrator.tinyhold.wire import messages as wire
from orchestrator.tinyhold.wire.following import NO_TICK_LIMIT
from orchestrator.tinyhold.wire.lenient import read
from orchestrator.tinyhold.wire.terrain import layout_of

# The catalog states neither limit, and a playhead must have room for all that was recorded.
ROOMY = {"queueLimit": 10, "maxBuildings": 500}
HEAD_LINES = 3  # up to the first `gameStarted`
UNKNOWN_ID = 2**31 - 1


class _Shown(Snapshot):
    steps: list[int] = msgspec.field(default_factory=list)  # see docs/protocol.md


class _Sent(msgspec.Struct):
    type: str
    commands: list[Any] = []


class Playhead:
    def __init__(
        self, file: RecordingFile, rules: Catalog | None = None, max_ticks: int = NO_TICK_LIMIT
    ) -> None:
        started, self._file = file.started, file
        self.rules = load_rules(rules or file.rules | {"arena": file.rules["arena"] | ROOMY})
        book, seed, online = RuleBook(self.rules), started.seed % 2**64, started.mode == "online"
        try:
            self.engine = Engine(book, layout_of(started), seed, max_ticks, online, bases=False)
            self._loader = SnapshotLoader(self.engine, file.slots)
        except (ValueError, OverflowError) as error:
            raise file.unusable(error) from None
        self.slot = file.slot  # that the bot had
        self.ended: wire.GameEnded | None = None
        self.sent: list[Any] = []  # the bot's commands, unchecked, between the last two snapshots
        self.our_ids = self._loader.our_ids  # by the recorded game's id of each entity
        self._entities: dict[int, EntitySnap] = {}
        self._hindsight = Hindsight(self.engine)
        self._load(started.snapshot)

    def roll(self, until: int = NO_TICK_LIMIT) -> Iterator[int]:
        """Load each snapshot up to that tick, and yield its tick. A playhead moves only once."""
        for shown in takewhile(lambda shown: shown.tick <= until, self._snapshots()):
            before = self.engine.tick
            self._load(shown)
            if self.engine.tick > before:
                yield self.engine.tick
                self.sent = []

    def turns(self) -> Iterator[list[Any]]:
        """Stop at each snapshot, and yield the commands that the bot sent on seeing it."""
        for shown in self._snapshots():
            if shown.tick > self.engine.tick:
                yield self.sent
                self.sent = []
            self._load(shown)
        yield self.sent

    def with_our_ids(self, command: object) -> object:
        def ours(value: object) -> object:
            if isinstance(value, list):
                return list(map(ours, value))
            return self.our_ids.get(value, UNKNOWN_ID) if type(value) is int else value

        if not isinstance(command, dict):
            return command
        named = command.keys() & {"units", "target", "building"}
        # `player` has the recorded game's number for the slot.
        return {k: ours(v) if k in named else v for k, v in command.items() if k != "player"}

    def game_id_of(self, actor_id: int) -> int:
        """The id that the recorded game gave to an actor of `engine`."""
        return int(self._loader.with_game_ids({"target": actor_id})["target"])

    def _snapshots(self) -> Iterator[Snapshot]:
        """Each must be loaded before the next is asked for."""
        for line, text in islice(self._file.lines(), HEAD_LINES, None):
            shown = None
            with suppress(ValueError, RecursionError):  # as `serve` did, pass over the unreadable
                if line.type in ("turn", "gameStarted"):
                    shown = read(line.delta or line.snapshot, _Shown)
                elif line.type == "gameEnded":
                    self.ended = read(text, wire.GameEnded)
                elif line.type == "bot":
                    sent = msgspec.json.decode(line.message, type=_Sent)
                    self.sent += sent.commands if sent.type == "commands" else []
            if shown is not None:
                shown.entities += self._stepped(shown.steps)
                yield shown

    def _load(self, snapshot: Snapshot) -> None:
        for entity in snapshot.entities:
            self._entities[entity.id] = entity
        self._loader.load(snapshot)
        self._hindsight.catch_up()

    def _stepped(self, steps: list[int]) -> Iterator[EntitySnap]:
        for entity_id, hp, a, b, cooldown in zip(*[iter(steps)] * 5, strict=False):
            old = self._entities.get(entity_id)
            if old and old.origin:
                production = old.production and replace(old.production, progress=b)
                yield replace(old, hp=hp, build_progress=a, production=production)
            elif old:
                yield replace(old, hp=hp, pos=Point(a, b), cooldown=cooldown)
