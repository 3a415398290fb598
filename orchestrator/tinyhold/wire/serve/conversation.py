"""A Python bot's side of the connection with one browser page, which may play several games."""

import secrets
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from math import gcd
from threading import Thread
from typing import Any

import msgspec
from websockets.exceptions import ConnectionClosed

from core_ext.tinyhold.rules import RuleBook
from core_ext.tinyhold.snaps import Snapshot
from orchestrator.bot import account_of
from orchestrator.tinyhold.bot import Bot
from orchestrator.tinyhold.wire import MAX_COMMANDS, MESSAGES_PER_SECOND, SWITCHES
from orchestrator.tinyhold.wire import messages as wire
from orchestrator.tinyhold.wire.captures import observed_rules
from orchestrator.tinyhold.wire.following import FollowedGame
from orchestrator.tinyhold.wire.lenient import read
from orchestrator.tinyhold.wire.serve.inbox import Inbox, Mail
from orchestrator.tinyhold.wire.serve.page import Page

MESSAGES_PER_TURN = 2  # at most, since a view takes 200 commands
RATE_SECONDS = 1.05  # a little more than the game's second, for jitter
MOST_BUILDINGS = 500  # the real game states no limit
PARTING_SECONDS = 1.0  # for the bot to finish its turn, once the game has disconnected
KEPT_GAMES = 4
RECORDED_TURNS = 4  # the real game is asked for a snapshot at least this often, for the recording


@dataclass
class PythonBot:
    make_bot: Callable[[int], Bot]  # given the game's seed
    # The games whose connection was lost, oldest first.
    interrupted: deque[FollowedGame] = field(default_factory=lambda: deque(maxlen=KEPT_GAMES))

    @contextmanager
    def converse(self, page: Page) -> Iterator[Callable[[wire.Message], None]]:
        with closing(Conversation(self, page)) as conversation:
            yield conversation.hear


class Conversation:
    """The bot thinks in a thread of its own, so that the page's messages never queue up."""

    def __init__(self, player: PythonBot, page: Page) -> None:
        self._player, self._page, self._inbox = player, page, Inbox()
        self._game: FollowedGame | None = None
        self._is_news = False
        self._every_turns = 1
        self._requests = (f"{secrets.token_hex(4)}-{number}" for number in count())
        self._sent_at: deque[float] = deque(maxlen=MESSAGES_PER_SECOND - MESSAGES_PER_TURN + 1)
        self._grid: Mail | None = None  # it belongs to the snapshot that follows it (section 5.1)
        self._is_arena = page.hello.arena_rules is not None
        self._extended = self._is_arena and set(SWITCHES) <= set(page.hello.extensions or ())
        if self._extended:
            self._send(type="config", **dict.fromkeys(SWITCHES, True))
        self._thread = Thread(target=self._play, daemon=True)
        self._thread.start()

    def hear(self, message: wire.Message) -> None:
        envelope = message.envelope
        if envelope.type == "navigationGrid":
            self._grid = Mail(envelope.type, message.data)
        elif envelope.type in ("gameStarted", "gameEnded"):
            self._grid = None
            self._inbox.put(Mail(envelope.type, message.data))
        elif envelope.type == "turn":
            if self._grid:
                self._inbox.put(self._grid)
                self._grid = None
            if self._extended and envelope.delta:
                self._inbox.put(Mail("delta", envelope.delta))
            else:
                self._inbox.put(Mail("turn", envelope.snapshot))

    def close(self) -> None:
        self._inbox.close()
        self._thread.join(PARTING_SECONDS)

    def _play(self) -> None:
        with suppress(ConnectionClosed):
            while waiting := self._inbox.take():
                for mail in waiting:
                    with self._page.passing_over(f"a `{mail.kind}`"):
                        self._read(mail)
                if self._game and self._is_news:
                    with self._page.passing_over("a turn"):
                        self._act(self._game)
                    time.sleep(self._seconds_to_wait())
        if self._game:
            self._player.interrupted.append(self._game)
            self._game = None

    def _seconds_to_wait(self) -> float:
        """The wait until a whole turn's messages fit the rate limit.

        It is 0 against the arena, which measures that limit in game time.
        """
        if self._is_arena or len(self._sent_at) != self._sent_at.maxlen:
            return 0
        return max(0, self._sent_at[0] + RATE_SECONDS - time.monotonic())

    def _read(self, mail: Mail) -> None:
        if mail.kind in ("gameStarted", "gameEnded"):
            self._game = None
        if mail.kind == "gameStarted":
            self._game, self._is_news = self._start(read(mail.data, wire.GameStarted)), True
        elif self._game and mail.kind == "navigationGrid":
            grids = read(mail.data, wire.Grids)
            self._game.snapshot_loader.load_grids(grids.passable, grids.buildable)
        elif self._game:
            snapshot = read(mail.data, Snapshot)
            if mail.kind == "turn":
                snapshot.removed = None
            self._game.snapshot_loader.load(snapshot)
            self._is_news = True

    def _start(self, started: wire.GameStarted) -> FollowedGame:
        interrupted = self._player.interrupted
        if known := next((game for game in list(interrupted) if game.continues_as(started)), None):
            interrupted.remove(known)
            known.snapshot_loader.load_grids(started.map.passable, started.map.buildable)
            known.snapshot_loader.load(started.snapshot)
            return known
        rules = observed_rules(self._page.hello, started)
        if not self._is_arena:
            rules["arena"]["maxBuildings"] = MOST_BUILDINGS
        bot = self._player.make_bot(started.seed)
        return FollowedGame(started, RuleBook(rules), bot, may_hide=not self._is_arena)

    def _act(self, game: FollowedGame) -> None:
        self._is_news = False
        try:
            game.think()
        except Exception as error:
            account = account_of(error)
            kind = account.rpartition("\n")[2].partition(":")[0]
            self._page.tell_once(kind, f"The bot plays on after:\n{account}")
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
        turns = gcd(game.view.turn, game.due_turn, 0 if self._is_arena else RECORDED_TURNS) or 1
        if turns != self._every_turns:
            self._every_turns = turns
            self._send(type="config", snapshotEveryTurns=turns)
        if self._extended:
            self._send(type="turnDone", tick=game.engine.tick)

    def _send(self, **message: Any) -> None:
        self._page.send(msgspec.json.encode(message))
