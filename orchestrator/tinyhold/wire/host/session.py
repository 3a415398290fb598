"""The game's side of one connection: it numbers what it sends, and answers what it gets."""

from collections import deque
from collections.abc import Mapping
from hashlib import blake2b
from typing import Any, TypeVar

import msgspec
from msgspec import UNSET

from core_ext.tinyhold.names import BUILDING_NAMES
from core_ext.tinyhold.turns import TurnTaker
from orchestrator.tinyhold.rules import read_number
from orchestrator.tinyhold.wire import (
    EXTENSIONS,
    MAX_COMMANDS,
    MAX_MESSAGE_BYTES,
    MESSAGES_PER_SECOND,
    TICK_SECONDS,
)
from orchestrator.tinyhold.wire.host.broadcast import Broadcast
from orchestrator.tinyhold.wire.host.connection import Connection
from orchestrator.tinyhold.wire.host.drawing import use_pen
from orchestrator.tinyhold.wire.protocol.from_bot import (
    MAX_REQUEST_ID,
    Config,
    Draw,
    Log,
    QueryBuild,
)
from orchestrator.tinyhold.wire.protocol.from_game import (
    CommandError,
    CommandResult,
    ErrorMessage,
    FromGame,
    GameVersion,
    Hello,
    QueryBuildResult,
    WarningMessage,
)

GAME_VERSION = "1.4.0"  # the first that has the Bot API
REMEMBERED_REQUESTS = 256
EXPLANATIONS = {
    "unknown-kind": "There is no command of this kind.",
    "bad-shape": "A field is missing, has the wrong type or has too many items.",
    "foreign-slot": "`player` is not your slot.",
    "unknown-entity": "No entity has this id now.",
    "not-owner": "The entity is not yours.",
    "not-carrying": "None of the units carries anything.",
    "bad-target": "The target does not accept resources.",
    "out-of-map": "The place is off the map.",
    "duplicate": "This requestId has been used before.",
    "stale-game": "This gameId is not that of the running game.",
    "no-game": "No game is running.",
    "turn-budget": "The commands do not fit into this turn's 8 kB.",
    "too-large": "The message has more than 256 kB.",
    "unknown-type": "There is no message of this type.",
}

Message = dict[str, Any]
T = TypeVar("T")
_DECODER = msgspec.json.Decoder(Message, float_hook=read_number)


class BadMessage(Exception):
    """Answered with the error `bad-json`."""


class Session(TurnTaker):
    connection: Connection
    game: Broadcast | None

    def __init__(self, connection: Connection, key: str, rules: Mapping[str, Any]) -> None:
        super().__init__(connection)
        self.rules = rules
        self.refused = 0  # commands in messages that never reached the validator
        self._requests: deque[str] = deque(maxlen=REMEMBERED_REQUESTS)
        self._last_games_requests: set[str] = set()
        self.reuses_request_ids = False
        self._message_ticks: deque[int] = deque(maxlen=MESSAGES_PER_SECOND)
        self._dropped_requests: list[str] = []
        catalog = msgspec.to_builtins(rules, enc_hook=dict)
        arena_rules = catalog.pop("arena")
        canonical = msgspec.json.encode(catalog, order="sorted")
        hello = Hello(
            self.next_seq(),
            protocol=1,
            key=key,
            game=GameVersion(GAME_VERSION, commit="arena"),
            rules=catalog,
            rules_hash=blake2b(canonical, digest_size=4).hexdigest(),
            extensions=list(EXTENSIONS),
            arena_rules=arena_rules,
        )
        self._send(hello)

    def start_game(self, game: Broadcast) -> None:
        self.game = game
        self._last_games_requests = set(self._requests)
        self._requests.clear()
        self._message_ticks.clear()
        self.received = 0
        self.begin_turn()
        self.connection.send(game.started(self.next_seq(), self.wants_deltas, self.wants_steps))

    def send_changed_grid(self) -> None:
        assert self.game
        if grid := self.game.changed_grid(self.sent + 1):
            self.next_seq()
            self.connection.send(grid)

    def end_game(self, forfeiters: set[int]) -> None:
        assert self.game
        self.send_warnings()
        self.connection.send(self.game.ended(self.next_seq(), forfeiters))
        self.connection.flush()
        self.game, self.owes_turn_done = None, False

    def send_warnings(self) -> None:
        """Send the queued warnings.

        They are queued because game time stands still during a turn, so a bot that retries after
        each warning would never finish.
        """
        if self.skipped and not self.is_behind():
            text = "Turns were skipped, because the bot did not read them."
            self._send(WarningMessage(self.next_seq(), "skipped-turns", text, self.skipped))
            self.skipped = 0
        for request in self._dropped_requests:
            text = f"More than {MESSAGES_PER_SECOND} messages with commands in a second."
            self._send(WarningMessage(self.next_seq(), "rate-limit", text, request_id=request))
        self._dropped_requests.clear()
        self.has_warnings = self.skipped > 0
        self.connection.flush()

    def answer(self, data: bytes | None) -> None:
        message: Message = {}
        if data and len(data) > MAX_MESSAGE_BYTES:
            return self._error("too-large", message)
        try:
            message = _decoded(data)
            match message.get("type"):
                case "commands":
                    self._commands(message)
                case "turnDone" if self.says_turn_done:
                    self.owes_turn_done &= message.get("tick") != self.shown_tick
                case "queryBuild":
                    self._query_build(message)
                case "config":
                    self._config(_checked(message, Config))
                case "draw":
                    self._use_pen(message, Draw)
                case "log":
                    self._use_pen(message, Log)
                case str():
                    self._error("unknown-type", message)
                case _:
                    raise BadMessage("The message has no `type`.")
        except BadMessage as fault:
            self._error("bad-json", message, str(fault))

    def _commands(self, message: Message) -> None:
        """It is checked piece by piece, since each kind of fault has an answer of its own."""
        request, commands, game = _request_id(message), message.get("commands"), self.game
        count = min(len(commands), MAX_COMMANDS) if isinstance(commands, list) else 1
        if game and self._exceeds_rate(game.engine.tick):
            self.refused += count
            self._dropped_requests.append(request)
            self.has_warnings = True
            return
        applied, errors = [], []
        if code := self._fault_of_whole(message):
            self.refused += count
            errors.append(CommandError(-1, code, EXPLANATIONS[code]))
        elif game:
            for index, command in enumerate(message["commands"]):
                if code := game.engine.submit(game.slot, command):
                    errors.append(CommandError(index, code, EXPLANATIONS[code]))
                else:
                    applied.append(index)
        tick = game.engine.tick if game else -1
        self._send(CommandResult(self.next_seq(), request, tick, applied, errors))

    def _exceeds_rate(self, tick: int) -> bool:
        ticks = self._message_ticks
        if len(ticks) == MESSAGES_PER_SECOND and (tick - ticks[0]) * TICK_SECONDS < 1:
            return True
        ticks.append(tick)
        return False

    def _fault_of_whole(self, message: Message) -> str | None:
        if message["requestId"] in self._requests:
            return "duplicate"
        self._requests.append(message["requestId"])
        self.reuses_request_ids |= message["requestId"] in self._last_games_requests
        commands, game = message.get("commands"), self.game
        if not game or message.get("gameId") != game.game_id:
            return "stale-game" if game else "no-game"
        if not isinstance(commands, list) or len(commands) > MAX_COMMANDS:
            return "bad-shape"
        if game.engine.delay:
            size = sum(len(msgspec.json.encode(command)) for command in commands)
            return "turn-budget" if size > game.engine.budget_left(game.slot) else None
        return None

    def _query_build(self, message: Message) -> None:
        # Any `gameId` but the right one is stale, whatever its type.
        query, game = _checked(message | {"gameId": ""}, QueryBuild), self.game
        if query.what not in BUILDING_NAMES:
            raise BadMessage("`what` must be a building.")
        if not game or message.get("gameId") != game.game_id:
            return self._error("stale-game" if game else "no-game", message)
        problem = game.engine.build_problem(query.what, query.at.tx, query.at.ty) or UNSET
        self._send(QueryBuildResult(self.next_seq(), query.request_id, problem is UNSET, problem))

    def _use_pen(self, message: Message, kind: type[Draw] | type[Log]) -> None:
        if not self.game:
            return self._error("no-game", message)
        try:
            use_pen(self.game.pen, msgspec.convert(message, kind))
        except ValueError as error:
            raise BadMessage(f"In `{message['type']}`: {error}") from None

    def _config(self, config: Config) -> None:
        if config.snapshot_every_turns is not UNSET:
            self.every_turns = config.snapshot_every_turns
        elif config.turn_done is UNSET and config.deltas is UNSET:
            raise BadMessage("`config` needs `snapshotEveryTurns`.")
        if config.turn_done is not UNSET:
            self.says_turn_done = config.turn_done
            self.owes_turn_done &= config.turn_done
        if config.deltas is not UNSET:
            self.wants_deltas, self.wants_steps = config.deltas, config.steps

    def _error(self, code: str, cause: Message, text: str = "") -> None:
        error = ErrorMessage(self.next_seq(), code, text or EXPLANATIONS[code])
        if isinstance(cause.get("requestId"), str):
            error.request_id = cause["requestId"]
        self._send(error)

    def _send(self, message: FromGame) -> None:
        self.connection.send([msgspec.json.encode(message)])


def _decoded(data: bytes | None) -> Message:
    if data is None:
        raise BadMessage("Messages must be text frames.")
    try:
        return _DECODER.decode(data)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise BadMessage(f"The message is not a JSON object: {error}") from None


def _checked(message: Message, kind: type[T]) -> T:
    try:
        return msgspec.convert(message, kind)
    except msgspec.ValidationError as error:
        raise BadMessage(f"In `{message['type']}`: {error}") from None


def _request_id(message: Message) -> str:
    request = message.get("requestId")
    if not isinstance(request, str) or not 1 <= len(request) <= MAX_REQUEST_ID:
        raise BadMessage(f"`requestId` must be a text of 1 to {MAX_REQUEST_ID} characters.")
    return request
