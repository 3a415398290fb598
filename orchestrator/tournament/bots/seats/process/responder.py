"""Loads a bot, and answers the engine's calls to it."""

import atexit
import faulthandler
import gc
import mmap
import os
import pickle
import signal
import socket
import sys
import traceback
from collections.abc import Callable, Mapping
from typing import Any

from core_ext.pipe import Pipe, TurnFailed
from orchestrator.bot import Observer, make_bot
from orchestrator.errors import ArenaError
from orchestrator.game import ViewBorrower
from orchestrator.system.memory import limit_memory
from orchestrator.tournament.bots.seats.process import console, ending, imports, loading, messages
from orchestrator.tournament.bots.seats.process.finder import Finder
from orchestrator.tournament.bots.seats.process.forking import ForkPoint
from orchestrator.tournament.bots.seats.process.messages import (
    DONE,
    END,
    FAILED,
    TURN,
    Launch,
    Loaded,
)
from orchestrator.tournament.bots.seats.process.watcher import Watcher


class Responder:
    """The methods after `play` are those that a REQUEST can name."""

    def __init__(
        self, game: Any, launch: Launch, pipe: Pipe, side_channel: socket.socket, stacks: int
    ) -> None:
        self._game, self._launch, self._pipe, self._side_channel = game, launch, pipe, side_channel
        self._send = console.connect(pipe) if launch.is_interactive else console.silence(pipe)
        faulthandler.enable(stacks, all_threads=False)
        faulthandler.register(signal.SIGUSR1, stacks, all_threads=False)
        self._ours: set[str] = set()  # the modules that were imported before the bot
        atexit.register(ending.flush_files_of_threads)  # so that it runs after the bot's handlers
        self._exit_handlers = atexit._ncallbacks()
        self._watcher = Watcher(launch)
        self._finder = Finder(launch, self._watcher)
        self._fork_point = ForkPoint(launch.ownership.is_users)
        self._class: Any = None
        self._bot: Any = None
        self._observer: Observer | None = None
        self._borrower: ViewBorrower | None = None
        self._peers: dict[int, Pipe] = {}  # to the players of other slots

    def prepare(self) -> None:
        """Do the setup that all games share, once, in the loader."""
        self._answer(self._prepare)

    def play(self, seed: int) -> None:
        """Play one game, and exit. Returns instead if the bot needs Python's normal shutdown."""
        pipe, send = self._pipe, self._send
        send(messages.STARTED, b"%d" % os.getpid())
        self._answer(self._begin, seed)
        while (payload := self._take_turns()) and pipe.kind != END:
            self._answer(self._request, payload)
        logs = self._borrower.finish() if self._borrower else []
        if self._observer:
            self._observer.finish()
        send(DONE, pickle.dumps(logs))
        self._bot = self._observer = None
        if ending.has_lasting_threads():
            ending.limit_wait_for_threads(float(payload), lambda: send(messages.GAVE_UP, b""))
        elif not self._watcher.has_written and atexit._ncallbacks() <= self._exit_handlers:
            ending.exit_at_once()
        gc.unfreeze()

    def make(self, settings: Mapping[str, float], observer: Observer | None) -> None:
        bot = make_bot(self._class, settings)
        self._bot, self._observer = observer.around(bot) if observer else bot, observer

    def borrow(self, opening: object, slot: int | None, peers: list[int]) -> None:
        """With a `slot`, the side channel brings the game's memory, its bells and peers' pipes."""
        memory = None
        if slot is not None:
            descriptors = socket.recv_fds(self._side_channel, 1, 2 + len(peers))[1]
            memory, bells = map(_mapped, descriptors[:2])
            self._pipe.use_bells(bells, slot, messages.ENGINE_BELL)
            for peer, descriptor in zip(peers, descriptors[2:], strict=True):
                os.set_inheritable(descriptor, False)
                self._peers[peer] = Pipe(-1, descriptor)
                self._peers[peer].use_bells(bells, slot, peer)
        self._borrower = self._game.borrow_view(opening, memory)

    def call(self, method: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> object:
        """The result, and whether the bot changed what it was given."""
        before = pickle.dumps((arguments, keywords))
        result = getattr(self._bot, method)(*arguments, **keywords)
        return result, pickle.dumps((arguments, keywords)) != before

    def get(self, name: str) -> object:
        """A list that holds the attribute's value, or is empty if the bot has no such attribute."""
        return [getattr(self._bot, name)] if hasattr(self._bot, name) else []

    def set(self, name: str, value: object) -> None:
        setattr(self._bot, name, value)

    def find_imports(self, also: list[str]) -> messages.Imports:
        return imports.find_imports(self._launch, self._finder, self._class, self._ours, also)

    def describe(self, modules: list[str]) -> object:
        from orchestrator.tournament.bots.notebook_changes import describe_modules

        return describe_modules(modules, self._launch.copy)

    def _prepare(self) -> Loaded | None:
        limit_memory(self._launch.memory_limit)
        self._watcher.start()
        loading.enter(self._launch, self._finder)
        self._ours.update(sys.modules)
        if self._launch.reloads:
            loading.preload(self._launch)
            return None
        return self._load(0)

    def _begin(self, seed: int) -> Loaded | None:
        if self._launch.reloads:
            return self._load(seed)
        self._fork_point.resume(seed)
        return None

    def _load(self, seed: int) -> Loaded:
        point = self._fork_point
        with point.importing(seed):
            self._class = loading.load_class(self._launch, self._game.bot_class)
            loading.preload(self._launch)
        methods = (name for name in dir(self._class) if callable(getattr(self._class, name, None)))
        return Loaded(
            self._class.parameters(),
            frozenset(methods),
            point.obstacle,
            frozenset(point.open_files),
            point.generators.seeds,
        )

    def _request(self, payload: bytes) -> object:
        method, arguments = pickle.loads(payload)
        return getattr(self, method)(*arguments)

    def _answer(self, work: Callable[..., object], *arguments: object) -> None:
        try:
            answer = pickle.dumps(work(*arguments))
        except BaseException as failure:
            self._fail(failure)
        else:
            self._send(DONE, answer)

    def _take_turns(self) -> bytes:
        """Returns the first message that is not a turn."""
        while self._borrower:
            try:
                return self._pipe.take_turns(TURN, DONE, self._borrower, self._bot, self._peers)
            except TurnFailed as failed:
                self._fail(failed.args[0], self._borrower)
        return self._pipe.receive() or b""

    def _fail(self, failure: BaseException, borrower: ViewBorrower | None = None) -> None:
        limit_memory(None)  # formatting the failure needs memory too
        if isinstance(failure, ArenaError) and self._class is None:
            text = str(failure)
        else:
            text = "".join(traceback.format_exception(failure))
        self._send(FAILED, pickle.dumps((text, borrower.orders() if borrower else b"")))


def _mapped(descriptor: int) -> mmap.mmap:
    try:
        return mmap.mmap(descriptor, 0)
    finally:
        os.close(descriptor)
