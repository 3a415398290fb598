"""The game's side of one connection: it numbers what it sends, and answers what it gets."""

from collections import deque
from collections.abc import Mapping
from hashlib import blake2b
from typing import Any

import msgspec

from core_ext.tinyhold.names import BUILDING_NAMES
from orchestrator.tinyhold.wire import (
    EXTENSIONS,
    MAX_COMMANDS,
    MAX_EVERY_TURNS,
    MAX_MESSAGE_BYTES,
    MESSAGES_PER_SECOND,
    SWITCHES,
    TICK_SECONDS,
    TICKS_PER_TURN,
)
from orchestrator.tinyhold.wire.host.broadcast import Broadcast
from orchestrator.tinyhold.wire.host.connection import Connection
from orchestrator.tinyhold.wire.host.drawing import use_pen
from orchestrator.tinyhold.wire.host.preload import Shortener

GAME_VERSION = "1.4.0"  # the first that has the Bot API
MAX_BACKLOG = 2 << 20  # bytes, above which turns are skipped (section 4)
REMEMBERED_REQUESTS = 256
MAX_REQUEST_ID = 64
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
_DECODER = msgspec.json.Decoder(Message)


class BadMessage(Exception):
    """Answered with the error `bad-json`."""


class Session:
    def __init__(self, connection: Connection, key: str, rules: Mapping[str, Any]) -> None:
        self.connection, self.rules = connection, rules
        self.game: Broadcast | None = None
        self.sent = 0
        self.refused = 0  # commands in messages that never reached the validator
        self.owes_turn_done = False
        self.says_turn_done = self.wants_deltas = self._wants_steps = False
        self.shortener: Shortener | None = None
        self._every_turns = 1
        self._skipped = self._shown_tick = 0
        self._requests: deque[str] = deque(maxlen=REMEMBERED_REQUESTS)
        self._last_games_requests: set[str] = set()
        self.reuses_request_ids = False
        self._message_ticks: deque[int] = deque(maxlen=MESSAGES_PER_SECOND)
        self._dropped_requests: list[str] = []
        catalog = msgspec.to_builtins(rules, enc_hook=dict)
        arena_rules = catalog.pop("arena")
        canonical = msgspec.json.encode(catalog, order="sorted")
        hello = {
            "protocol": 1,
            "key": key,
            "game": {"version": GAME_VERSION, "commit": "arena"},
            "rules": catalog,
            "rulesHash": blake2b(canonical, digest_size=4).hexdigest(),
            "extensions": EXTENSIONS,
            "arenaRules": arena_rules,
        }
        self._send("hello", hello)

    def start_game(self, game: Broadcast) -> None:
        self.game = game
        self._last_games_requests = set(self._requests)
        self._requests.clear()
        self._message_ticks.clear()
        snapshot = game.snapshot(self.wants_deltas, self._wants_steps)
        self._show("gameStarted", game.started(), snapshot)

    def show_turn(self) -> bool:
        """False if the bot has asked not to see this turn, or is too far behind."""
        game = self.game
        assert game
        if game.engine.tick // TICKS_PER_TURN % self._every_turns:
            return False
        if self.connection.backlog > MAX_BACKLOG:
            self._skipped += 1
            return False
        self.send_warnings()
        if grid := game.changed_grid():
            self._send("navigationGrid", grid)
        state = game.delta(self._wants_steps) if self.wants_deltas else game.snapshot(False)
        self._show("turn", game.turn(), state)
        return True

    def end_game(self, forfeiters: set[int]) -> None:
        assert self.game
        self.send_warnings()
        self._send("gameEnded", self.game.ended(forfeiters))
        self.game, self.owes_turn_done = None, False

    def send_warnings(self) -> None:
        """Send the queued warnings.

        They are queued because game time stands still during a turn, so a bot that retries after
        each warning would never finish.
        """
        if self._skipped and self.connection.backlog <= MAX_BACKLOG:
            text = "Turns were skipped, because the bot did not read them."
            self._send(
                "warning", {"code": "skipped-turns", "message": text, "count": self._skipped}
            )
            self._skipped = 0
        for request in self._dropped_requests:
            text = f"More than {MESSAGES_PER_SECOND} messages with commands in a second."
            self._send("warning", {"code": "rate-limit", "message": text, "requestId": request})
        self._dropped_requests.clear()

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
                    self.owes_turn_done &= message.get("tick") != self._shown_tick
                case "queryBuild":
                    self._query_build(message)
                case "config":
                    self._config(message)
                case "draw" | "log":
                    self._use_pen(message)
                case str():
                    self._error("unknown-type", message)
                case _:
                    raise BadMessage("The message has no `type`.")
        except BadMessage as fault:
            self._error("bad-json", message, str(fault))

    def _commands(self, message: Message) -> None:
        request, commands, game = _request_id(message), message.get("commands"), self.game
        count = min(len(commands), MAX_COMMANDS) if isinstance(commands, list) else 1
        if game and self._exceeds_rate(game.engine.tick):
            self.refused += count
            self._dropped_requests.append(request)
            return
        applied, errors = [], []
        if code := self._fault_of_whole(message):
            self.refused += count
            errors.append({"index": -1, "code": code, "message": EXPLANATIONS[code]})
        elif game:
            for index, command in enumerate(message["commands"]):
                if code := game.engine.submit(game.slot, command):
                    errors.append({"index": index, "code": code, "message": EXPLANATIONS[code]})
                else:
                    applied.append(index)
        tick = game.engine.tick if game else -1
        result = {"requestId": request, "acceptedAtTick": tick, "applied": applied}
        self._send("commandResult", {**result, "errors": errors})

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
        request, at, game = _request_id(message), message.get("at"), self.game
        tile = [_whole(at.get(axis)) for axis in ("tx", "ty")] if isinstance(at, dict) else [None]
        if message.get("what") not in BUILDING_NAMES or None in tile:
            raise BadMessage("`what` must be a building, and `at` a tile {tx, ty}.")
        if not game or message.get("gameId") != game.game_id:
            return self._error("stale-game" if game else "no-game", message)
        problem = game.engine.build_problem(message["what"], tile[0] or 0, tile[1] or 0)
        result = {"ok": False, "problem": problem} if problem else {"ok": True}
        self._send("queryBuildResult", {"requestId": request, **result})

    def _use_pen(self, message: Message) -> None:
        if not self.game:
            return self._error("no-game", message)
        try:
            use_pen(self.game.pen, message)
        except ValueError as error:
            raise BadMessage(f"In `{message['type']}`: {error}") from None

    def _config(self, message: Message) -> None:
        asked = {name: message[name] for name in SWITCHES if type(message.get(name)) is bool}
        turns = _whole(message.get("snapshotEveryTurns", self._every_turns if asked else None))
        if turns is None or not 1 <= turns <= MAX_EVERY_TURNS:
            raise BadMessage(f"`snapshotEveryTurns` must be from 1 to {MAX_EVERY_TURNS}.")
        self._every_turns = turns
        self.says_turn_done = asked.get("turnDone", self.says_turn_done)
        self.owes_turn_done &= self.says_turn_done
        self.wants_deltas = asked.get("deltas", self.wants_deltas)
        if asked.get("deltas"):
            self._wants_steps = message.get("steps") is True

    def _error(self, code: str, cause: Message, text: str = "") -> None:
        fields = {"code": code, "message": text or EXPLANATIONS[code]}
        if isinstance(cause.get("requestId"), str):
            fields["requestId"] = cause["requestId"]
        self._send("error", fields)

    def _show(self, kind: str, fields: Message, state: list[bytes]) -> None:
        assert self.game
        self._shown_tick, self.owes_turn_done = self.game.engine.tick, self.says_turn_done
        self.game.pen.start_turn(self._shown_tick)
        self._send(kind, fields, *state)

    def _send(self, kind: str, fields: Message, *encoded_fields: bytes) -> None:
        self.sent += 1
        text = msgspec.json.encode({"type": kind, "seq": self.sent, **fields})
        pieces = [text[:-1], *encoded_fields, b"}"]
        if self.shortener and kind == "turn" and not self.wants_deltas:
            self.connection.send_shortened(self.shortener.shorten(pieces))
        else:
            self.connection.send(pieces)


def _decoded(data: bytes | None) -> Message:
    if data is None:
        raise BadMessage("Messages must be text frames.")
    try:
        return _DECODER.decode(data)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise BadMessage(f"The message is not a JSON object: {error}") from None


def _request_id(message: Message) -> str:
    request = message.get("requestId")
    if not isinstance(request, str) or not 1 <= len(request) <= MAX_REQUEST_ID:
        raise BadMessage(f"`requestId` must be a text of 1 to {MAX_REQUEST_ID} characters.")
    return request


def _whole(value: object) -> int | None:
    """JSON may write a whole number as 3.0."""
    is_whole = type(value) is int or (type(value) is float and value.is_integer())
    return int(value) if is_whole else None  # type: ignore[call-overload]
