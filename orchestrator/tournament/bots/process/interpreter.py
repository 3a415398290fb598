"""The engine's end of a bot's process: starting it, calling it, timing it and ending it."""

import os
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from core_ext.pipe import Pipe
from orchestrator.installed import game_location
from orchestrator.outside.activity import SLICE_SECONDS, Activity, Patience
from orchestrator.system.processes import describe_ending, end_descendants
from orchestrator.tournament.bots.process import messages
from orchestrator.tournament.bots.process.messages import DONE, Launch, Loaded

ENVIRONMENT = {"PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1", "PYTHONIOENCODING": "utf-8:replace"}
SLICE_MILLISECONDS = round(1000 * SLICE_SECONDS)
EXIT_SECONDS = 10.0  # for a bot to finish writing after its game


class BotRaised(Exception):
    """The message is the bot's traceback. Its process lives on."""

    def __init__(self, text: str, orders: bytes) -> None:
        super().__init__(text)
        self.orders = orders


class BotDied(Exception):
    """Its process is gone. The message completes "The bot ..."."""

    def __init__(self, cause: str, maybe_outside: bool = False) -> None:
        super().__init__(cause)
        self.maybe_outside = maybe_outside  # by a signal that an administrator or the kernel sends


class BotTimedOut(BotDied):
    pass


class Guard:
    """The process from which all loaders are forked. It is started when first needed."""

    def __init__(self, game: str, folder: Path) -> None:
        self._game, self._folder = game, folder
        self._process: subprocess.Popen[bytes] | None = None
        self._control: socket.socket | None = None
        self._lock = threading.Lock()

    def fork_loader(self, descriptors: list[int]) -> None:
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._start()
            assert self._control
            socket.send_fds(self._control, [b"."], descriptors)

    def close(self) -> None:
        if self._control and self._process:
            self._control.close()
            self._process.wait()

    def _start(self) -> None:
        self.close()
        self._control, theirs = socket.socketpair()
        arguments = [game_location(self._game), str(theirs.fileno()), str(self._folder)]
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.main", *arguments],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=os.environ | ENVIRONMENT,
                start_new_session=True,
            )


class Interpreter:
    """One loader, and its player of the moment. After `BotDied` it is closed.

    A time limit of None is no limit. `on_wait` is called all through any long wait.
    """

    def __init__(self, guard: Guard, on_wait: Callable[[], None]) -> None:
        self.pid = self._loader = 0
        self.is_closed = False
        self._on_wait = on_wait
        with ExitStack() as theirs:
            self._ours = ExitStack()
            their_reader, writer = os.pipe()
            reader, their_writer = os.pipe()
            self._side_channel, their_side = socket.socketpair()
            self._ours.enter_context(self._side_channel)
            self._stacks = self._ours.enter_context(tempfile.TemporaryFile())
            theirs.enter_context(their_side)
            for stack, descriptors in (
                (self._ours, (reader, writer)),
                (theirs, (their_reader, their_writer)),
            ):
                for descriptor in descriptors:
                    stack.callback(os.close, descriptor)
            guard.fork_loader(
                [their_reader, their_writer, their_side.fileno(), self._stacks.fileno()]
            )
        self._pipe = Pipe(reader, writer)

    def launch(self, launch: Launch, seconds: float | None) -> Loaded | None:
        """None if the bot is to be imported for each game."""
        answer = self.ask(messages.LAUNCH, pickle.dumps(launch), seconds, "starting")
        loaded: Loaded | None = pickle.loads(answer)
        return loaded

    def begin(self, seed: int, seconds: float | None) -> Loaded | None:
        """None if the bot was imported at the launch."""
        answer = self.ask(messages.FORK, b"%d" % seed, seconds, "starting")
        loaded: Loaded | None = pickle.loads(answer)
        return loaded

    def request(self, seconds: float | None, method: str, *arguments: object) -> Any:
        return pickle.loads(self.ask(messages.REQUEST, pickle.dumps((method, arguments)), seconds))

    def pass_descriptor(self, descriptor: int) -> None:
        with suppress(OSError):  # the next request finds out how the bot ended
            socket.send_fds(self._side_channel, [b"."], [descriptor])

    def end(self) -> tuple[list[tuple[int, int, str, float | str]], float]:
        """Ends the game's process, and returns the bot's logs and the CPU seconds that it took."""
        logs = pickle.loads(self.ask(messages.END, b"", EXIT_SECONDS))
        try:
            return logs, float(self._wait(None, EXIT_SECONDS, "", messages.EXITED).split()[1])
        except BotDied:
            return logs, 0.0

    def ask(self, kind: int, payload: bytes, seconds: float | None, task: str = "a turn") -> bytes:
        if self.is_closed:
            raise BotDied("has ended")
        pipe = self._pipe
        try:
            pipe.send(kind, payload)
            answer = pipe.receive(SLICE_MILLISECONDS)
        except EOFError:
            raise self._lost() from None
        if answer is not None and pipe.kind == DONE:
            return answer
        return self._wait(answer, seconds, task, DONE)

    def close(self) -> None:
        """Kills whatever still runs."""
        if not self.is_closed:
            self.is_closed = True
            if self.pid != self._loader:
                end_descendants(self._loader)
            if self._loader:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._loader, signal.SIGKILL)
            self._ours.close()

    def _wait(self, payload: bytes | None, seconds: float | None, task: str, until: int) -> bytes:
        patience, looked = None, time.monotonic()
        while payload is None or self._pipe.kind != until:
            if payload is not None:
                self._handle(self._pipe.kind, payload)
            if payload is None or time.monotonic() - looked > SLICE_SECONDS:
                looked = time.monotonic()
                self._on_wait()
                if seconds is not None and self.pid:
                    patience = patience or Patience(Activity(root=self.pid), seconds)
                    if patience.is_spent():
                        raise self._timed_out(f"it spent more than {seconds:g} s on {task}")
            try:
                payload = self._pipe.receive(SLICE_MILLISECONDS)
            except EOFError:
                raise self._lost() from None
        if until == messages.EXITED:
            self.pid = self._loader
        return payload

    def _handle(self, kind: int, payload: bytes) -> None:
        if kind == messages.STARTED:
            self.pid = int(payload)
            self._loader = self._loader or self.pid
        elif kind == messages.FAILED:
            raise BotRaised(*pickle.loads(payload))
        elif kind == messages.EXITED:
            status = int(payload.split()[0])
            cause = f"ended its process with {describe_ending(status)}{self._last_stack()}"
            self.close()
            raise BotDied(cause, -status in (signal.SIGKILL, signal.SIGTERM))
        elif kind == messages.READING:
            self._pipe.send(messages.TYPED, _typed_line())
        else:
            stream = sys.stdout if kind == messages.STDOUT else sys.stderr
            stream.write(payload.decode(errors="replace"))

    def _lost(self) -> BotDied:
        cause = f"ended its process{self._last_stack()}"
        self.close()
        return BotDied(cause, maybe_outside=True)

    def _timed_out(self, how: str) -> BotDied:
        with suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGUSR1)  # which makes it write down where it is
        deadline = time.monotonic() + 1
        while "in <module>" not in self._last_stack() and time.monotonic() < deadline:
            time.sleep(0.005)
        cause = f"timed out: {how}{self._last_stack()}"
        self.close()
        return BotTimedOut(cause)

    def _last_stack(self) -> str:
        text = os.pread(self._stacks.fileno(), 1 << 16, 0).decode(errors="replace")
        _, start, stack = text.partition("Stack (most recent")
        return f"\n{start}{stack.partition('Extension modules')[0].rstrip()}" if start else ""


def _typed_line() -> bytes:
    sys.stdout.flush()
    try:
        return f"{input()}\n".encode(errors="replace")
    except (EOFError, OSError):
        return b""
