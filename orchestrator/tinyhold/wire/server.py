"""A Python bot as a Bot API server."""

import re
import secrets
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from math import gcd
from pathlib import Path
from typing import Any

import msgspec
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import Server, ServerConnection, serve

from core_ext.tinyhold.rules import RuleBook
from core_ext.tinyhold.snaps import Snapshot
from orchestrator.bot import account_of
from orchestrator.errors import ArenaError
from orchestrator.tinyhold.bot import Bot
from orchestrator.tinyhold.rules import load_rules
from orchestrator.tinyhold.wire import MAX_COMMANDS, MESSAGES_PER_SECOND, ORIGIN, SWITCHES
from orchestrator.tinyhold.wire import messages as wire
from orchestrator.tinyhold.wire.captures import Captures, observed_rules
from orchestrator.tinyhold.wire.following import FollowedGame

ORIGINS = re.compile(rf"{re.escape(ORIGIN)}|http://(localhost|127\.0\.0\.1)(:[0-9]+)?")
MAX_READ_BYTES = 32 << 20
HELLO_SECONDS = 10.0
MESSAGES_PER_TURN = 2  # at most, since a view takes 200 commands
RATE_SECONDS = 1.05  # a little more than the game's second, for jitter
MOST_BUILDINGS = 500  # the real game states no limit


@dataclass
class BotServer:
    make_bot: Callable[[int], Bot]  # given the game's seed
    key: str
    captures: Path
    report: Callable[[str], None]
    interrupted: list[FollowedGame] = field(default_factory=list)  # games whose connection was lost

    def listen(self, port: int) -> Server:
        try:
            return serve(
                self._converse,
                "127.0.0.1",
                port,
                origins=[ORIGINS],
                compression=None,
                max_size=MAX_READ_BYTES,
                ping_interval=None,
            )
        except OSError as error:
            raise ArenaError(f"Cannot listen on port {port}: {error.strerror}.") from None

    def _converse(self, socket: ServerConnection) -> None:
        conversation = None
        try:
            first = socket.recv(HELLO_SECONDS, decode=False)
            envelope = msgspec.json.decode(first, type=wire.Envelope)
            is_key = secrets.compare_digest(ascii(envelope.key), ascii(self.key))
            if envelope.type != "hello" or not is_key:
                self.report("Refused a connection with a wrong key.")
                return socket.close(1008, "wrong key")
            conversation = Conversation(self, socket, msgspec.json.decode(first, type=wire.Hello))
            conversation.run()
        except (ConnectionClosed, TimeoutError):
            pass
        except (
            msgspec.DecodeError,
            ValueError,
            OverflowError,
            RecursionError,
            ArenaError,
        ) as error:
            self.report(f"Cannot follow the game: {error}")
            socket.close(1007, "unusable message")
        finally:
            if conversation and conversation.game:
                self.interrupted[:] = [*self.interrupted[-3:], conversation.game]
            if conversation:
                self.report("The game has disconnected.")


class Conversation:
    """The connection with one browser page, which may play several games."""

    def __init__(self, server: BotServer, socket: ServerConnection, hello: wire.Hello) -> None:
        if hello.protocol != 1:
            raise ValueError(f"it speaks protocol {hello.protocol}, not 1")
        self._server, self._socket, self._hello = server, socket, hello
        self.game: FollowedGame | None = None
        self._unread = msgspec.Raw()  # the newest whole snapshot, until it is loaded
        self._is_news = False
        self._every_turns = 1
        self._requests = (f"{secrets.token_hex(4)}-{number}" for number in count())
        self._sent_at: deque[float] = deque(maxlen=MESSAGES_PER_SECOND - MESSAGES_PER_TURN + 1)
        self._told: set[str] = set()
        server.report("The game has connected.")
        self._extended = set(SWITCHES) <= set(hello.extensions or ())
        if self._extended:
            self._send(type="config", **dict.fromkeys(SWITCHES, True))

    def run(self) -> None:
        while True:
            self._read(self._socket.recv(decode=False))
            with suppress(TimeoutError):
                while True:
                    self._read(self._socket.recv(self._seconds_to_wait(), decode=False))
            if self.game and self._is_news:
                self._act(self.game)

    def _seconds_to_wait(self) -> float:
        """The wait until a whole turn's messages fit the rate limit.

        It is 0 against the arena, which measures that limit in game time.
        """
        if self._hello.extensions is not None or len(self._sent_at) != self._sent_at.maxlen:
            return 0
        return max(0, self._sent_at[0] + RATE_SECONDS - time.monotonic())

    def _read(self, data: bytes) -> None:
        envelope, game = msgspec.json.decode(data, type=wire.Envelope), self.game
        if envelope.type == "gameStarted":
            self._start(msgspec.json.decode(data, type=wire.GameStarted))
        elif envelope.type == "turn" and game:
            self._is_news = True
            if envelope.delta:
                self._load(game)
                game.snapshot_loader.load(msgspec.json.decode(envelope.delta, type=Snapshot))
            self._unread = envelope.snapshot
        elif envelope.type == "navigationGrid" and game:
            grids = msgspec.json.decode(data, type=wire.Grids)
            game.snapshot_loader.load_grids(grids.passable, grids.buildable)
        elif envelope.type == "gameEnded" and game:
            ended = msgspec.json.decode(data, type=wire.GameEnded)
            verdict = "won" if ended.winner_team == game.you.team else "lost"
            verdict = verdict if ended.result == "decided" else ended.result
            self._server.report(f"Game {game.game_id}: {verdict} at tick {ended.tick:,}.")
            self.game = None
        elif envelope.type in ("warning", "error"):
            self._mention(msgspec.json.decode(data, type=wire.Notice))
        elif envelope.type == "commandResult":
            for notice in msgspec.json.decode(data, type=wire.CommandResult).errors:
                self._mention(notice)

    def _start(self, started: wire.GameStarted) -> None:
        server = self._server
        self.game, self._unread, self._is_news = None, msgspec.Raw(), True
        self._told.clear()
        if known := next((game for game in server.interrupted if game.continues_as(started)), None):
            server.interrupted.remove(known)
            known.snapshot_loader.load_grids(started.map.passable, started.map.buildable)
            known.snapshot_loader.load(started.snapshot)
            self.game = known
            return
        rules = observed_rules(self._hello, started)
        rules["arena"] = {"maxBuildings": MOST_BUILDINGS} | rules["arena"]
        book = RuleBook(load_rules(rules))
        self.game = FollowedGame(started, book, server.make_bot(started.seed))
        server.report(f"Game {started.game_id}: {started.map_id}, slot {started.you.slot}.")
        Captures(server.captures, server.report).save(self._hello, started, self.game.layout)

    def _load(self, game: FollowedGame) -> None:
        if self._unread:
            game.snapshot_loader.load(msgspec.json.decode(self._unread, type=Snapshot))
            self._unread = msgspec.Raw()

    def _act(self, game: FollowedGame) -> None:
        self._load(game)
        self._is_news = False
        try:
            game.think()
        except Exception as error:
            account = account_of(error)
            kind = account.rpartition("\n")[2].partition(":")[0]
            self._tell_once(kind, f"The bot plays on after:\n{account}")
        commands = game.take_commands()
        for start in range(0, len(commands), MAX_COMMANDS):
            self._send(
                type="commands",
                requestId=next(self._requests),
                gameId=game.game_id,
                commands=commands[start : start + MAX_COMMANDS],
            )
            self._sent_at.append(time.monotonic())
        # Every turn that the bot may want next is a multiple of this.
        if (turns := gcd(game.view.turn, game.due_turn) or 1) != self._every_turns:
            self._every_turns = turns
            self._send(type="config", snapshotEveryTurns=turns)
        if self._extended:
            self._send(type="turnDone", tick=game.engine.tick)

    def _mention(self, notice: wire.Notice) -> None:
        self._tell_once(notice.code, f"The game says {notice.code}: {notice.message}")

    def _tell_once(self, topic: str, text: str) -> None:
        """Report each topic only once in a game."""
        if topic not in self._told:
            self._told.add(topic)
            self._server.report(text)

    def _send(self, **message: Any) -> None:
        self._socket.send(msgspec.json.encode(message), text=True)
