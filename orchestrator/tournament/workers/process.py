"""A child process that plays games, watched for hangs and death."""

import mmap
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from multiprocessing.connection import Pipe, wait
from pathlib import Path
from typing import Any

import psutil

from orchestrator.errors import ArenaError
from orchestrator.game import WATCH_CALLS, WATCH_SLOT
from orchestrator.system.processes import describe_ending, end_descendants
from orchestrator.system.scratch import Scratch
from orchestrator.tournament.bots.process.interpreter import ENVIRONMENT
from orchestrator.tournament.options import Limits
from orchestrator.tournament.workers.messages import (
    WATCH_BUILT_IN,
    WATCH_BYTES,
    WATCH_GAME,
)

POLL_SECONDS = 0.05
ENGINE_TIMEOUT = 120.0  # seconds without a call into any bot
TAIL_BYTES = 2000


class Death(Exception):
    """The process is gone. `slot` is whose code was running, or -1."""

    def __init__(self, game: int, slot: int, cause: str, maybe_outside: bool) -> None:
        self.game, self.slot, self.cause = game, slot, cause
        self.maybe_outside = maybe_outside  # a signal that an administrator or the kernel sends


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
        self._process = psutil.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.child", *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=[theirs.fileno()],
            cwd=cwd if Path(cwd).is_dir() else None,
            env={**environment, **ENVIRONMENT},
            start_new_session=True,
        )
        theirs.close()
        self._output: int = self._process.stdout.fileno()
        os.set_blocking(self._output, False)
        self._tail = b""

    def call(self, method: str, *arguments: object) -> Any:
        """Call a method of the child's `Runner`."""
        self._watch[WATCH_GAME] = 0
        try:
            self._channel.send((method, arguments))
            self._await_answer()
            answer = self._channel.recv()
        except (EOFError, OSError, psutil.NoSuchProcess):
            raise self._ended() from None
        if isinstance(answer, ArenaError):
            raise answer
        return answer

    def kill(self) -> None:
        end_descendants(self._process.pid)  # some have left the group
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        for stream in (self._channel, self._process.stdin, self._process.stdout):
            stream.close()
        self._scratch.close()

    def _await_answer(self) -> None:
        call, used = self._current_call(), 0.0
        checked, cpu = time.monotonic(), self._cpu_seconds()
        while self._channel not in wait([self._channel, self._output], POLL_SECONDS):
            self._read_output()
            now = time.monotonic()
            if (latest := self._current_call()) != call:
                call, used = latest, 0.0
                checked, cpu = now, self._cpu_seconds()
            elif now - checked >= POLL_SECONDS:
                if self._process.poll() is not None:
                    raise EOFError
                # Waiting for a busy core is not the bot's doing, and nor is a suspended machine.
                before, cpu = cpu, self._cpu_seconds()
                running = self._process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_STOPPED)
                used += cpu - before if running else min(now - checked, 2 * POLL_SECONDS)
                checked = now
                if used > (timeout := self._timeout()) and self._current_call() == call:
                    raise self._hung(timeout)

    def _current_call(self) -> tuple[int, int, int]:
        return self._watch[WATCH_GAME], self._watch[WATCH_CALLS], self._watch[WATCH_SLOT]

    def _cpu_seconds(self) -> float:
        times = self._process.cpu_times()
        return float(times.user + times.system)

    def _timeout(self) -> float:
        return ENGINE_TIMEOUT if self._running_slot() < 0 else self._limits.turn_timeout

    def _running_slot(self) -> int:
        """Other bots than the built-in ones are timed, and blamed, by the child itself."""
        slot = self._watch[WATCH_SLOT]
        return slot if slot >= 0 and self._watch[WATCH_BUILT_IN] >> slot & 1 else -1

    def _read_output(self) -> None:
        with suppress(BlockingIOError):
            chunk = os.read(self._output, 1 << 20)
            self._tail = (self._tail + chunk)[-TAIL_BYTES:]

    def _hung(self, timeout: float) -> Death:
        death = self._death(f"timed out: it spent more than {timeout:g} s on a turn")
        self._process.send_signal(signal.SIGUSR1)  # which makes it print where it is
        wait([self._output], 1.0)
        time.sleep(POLL_SECONDS)
        death.cause += self._last_words()
        return death

    def _ended(self) -> Death:
        try:
            status = int(self._process.wait(1.0) or 0)
        except psutil.TimeoutExpired:
            return self._death("closed its connection to the arena")
        how = describe_ending(status)
        outside = -status in (signal.SIGKILL, signal.SIGTERM)
        return self._death(f"ended its process with {how}{self._last_words()}", outside)

    def _last_words(self) -> str:
        """The stack that the child printed last. Other output may be another bot's."""
        self._read_output()
        text = self._tail.decode(errors="replace")
        start = max(text.rfind("Stack (most recent"), text.rfind("Traceback (most recent"))
        return f"\n{text[start:]}" if start >= 0 else ""

    def _death(self, cause: str, maybe_outside: bool = False) -> Death:
        return Death(self._watch[WATCH_GAME], self._running_slot(), cause, maybe_outside)
