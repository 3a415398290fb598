"""A child process that plays games, watched for hangs and death."""

import mmap
import os
import signal
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from multiprocessing.connection import Pipe, wait
from pathlib import Path
from typing import Any

from orchestrator.errors import ArenaError
from orchestrator.game import WATCH_CALLS, WATCH_SLOT
from orchestrator.system.activity import Activity
from orchestrator.system.guard import Guarded
from orchestrator.system.processes import describe_ending
from orchestrator.system.scratch import Scratch
from orchestrator.system.time_limit import SLICE_SECONDS, TimeLimit
from orchestrator.tournament.bots.seats.process.spawner import ENVIRONMENT
from orchestrator.tournament.options import Limits
from orchestrator.tournament.workers.messages import (
    WATCH_BUILT_IN,
    WATCH_BYTES,
    WATCH_GAME,
    WATCH_PID,
)

ENGINE_TIMEOUT = 120.0  # seconds without a call into any bot
TAIL_BYTES = 2000


class Death(Exception):
    """The process is gone. `slot` is whose code was running, or -1."""

    def __init__(self, game: int, slot: int, cause: str, maybe_external: bool) -> None:
        self.game, self.slot, self.cause = game, slot, cause
        self.maybe_external = (
            maybe_external  # killed by a signal, perhaps not through its own fault
        )


class GameProcess:
    def __init__(self, game: str, limits: Limits, cwd: str, environment: Mapping[str, str]) -> None:
        self.known_codes: set[str] = set()
        self._limits = limits
        self._scratch = Scratch()
        self._folder = self._scratch.path
        with (self._folder / "watch").open("w+b") as file:
            file.truncate(WATCH_BYTES)
            self._watch = memoryview(mmap.mmap(file.fileno(), WATCH_BYTES)).cast("q")
        self._watch[WATCH_SLOT] = -1
        self._channel, theirs = Pipe()
        arguments = [game, self._folder, theirs.fileno(), limits.memory_limit, limits.turn_timeout]
        self._output, their_output = os.pipe()
        self._process = Guarded(
            [sys.executable, "-P", "-m", f"{__package__}.child", *map(str, arguments)],
            {**environment, **ENVIRONMENT},
            cwd=cwd if Path(cwd).is_dir() else None,
            output=their_output,
            descriptors=[theirs.fileno()],
            folder=self._folder,
        )
        theirs.close()
        os.close(their_output)
        os.set_blocking(self._output, False)
        self._tail = b""

    def call(self, method: str, *arguments: object) -> Any:
        """Call a method of the child's `Runner`."""
        self._watch[WATCH_GAME] = 0
        try:
            self._channel.send((method, arguments))
            self._await_answer()
            answer = self._channel.recv()
        except (EOFError, OSError):
            raise self._ended() from None
        if isinstance(answer, ArenaError):
            raise answer
        return answer

    def kill(self) -> None:
        self._process.end()
        self._channel.close()
        os.close(self._output)
        self._scratch.close()

    def _await_answer(self) -> None:
        call, time_limit = self._current_call(), None
        while self._channel not in wait([self._channel, self._output], SLICE_SECONDS):
            self._read_output()
            if self._process.status() is not None:
                raise EOFError
            if (latest := self._current_call()) != call:
                call, time_limit = latest, None
            elif pid := self._watch[WATCH_PID]:
                time_limit = time_limit or TimeLimit(Activity(root=pid), self._timeout())
                if time_limit.is_spent() and self._current_call() == call:
                    raise self._hung(pid)

    def _current_call(self) -> tuple[int, int, int]:
        return self._watch[WATCH_GAME], self._watch[WATCH_CALLS], self._watch[WATCH_SLOT]

    def _timeout(self) -> float:
        return ENGINE_TIMEOUT if self._running_slot() < 0 else self._limits.turn_timeout

    def _running_slot(self) -> int:
        """The slot of the built-in bot that is running, or -1.

        The child times other bots itself.
        """
        slot = self._watch[WATCH_SLOT]
        return slot if slot >= 0 and self._watch[WATCH_BUILT_IN] >> slot & 1 else -1

    def _read_output(self) -> None:
        with suppress(BlockingIOError):
            chunk = os.read(self._output, 1 << 20)
            self._tail = (self._tail + chunk)[-TAIL_BYTES:]

    def _hung(self, pid: int) -> Death:
        death = self._death(f"timed out: it spent more than {self._timeout():g} s on a turn")
        os.kill(pid, signal.SIGUSR1)  # makes it print its stack
        wait([self._output], 1.0)
        time.sleep(SLICE_SECONDS)
        death.cause += self._last_words()
        return death

    def _ended(self) -> Death:
        if (status := self._process.status(wait=5.0)) is None:
            return self._death("closed its connection to the arena")
        how = describe_ending(status)
        outside = -status in (signal.SIGKILL, signal.SIGTERM)
        return self._death(f"ended its process with {how}{self._last_words()}", outside)

    def _last_words(self) -> str:
        """The stack that the child printed last."""
        self._read_output()
        text = self._tail.decode(errors="replace")
        start = max(text.rfind("Stack (most recent"), text.rfind("Traceback (most recent"))
        return f"\n{text[start:]}" if start >= 0 else ""

    def _death(self, cause: str, maybe_external: bool = False) -> Death:
        return Death(self._watch[WATCH_GAME], self._running_slot(), cause, maybe_external)
