"""The engine's end of a bot's process: starting it, calling it, timing it and ending it."""

import os
import pickle
import select
import signal
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, Self

from core_ext.pipe import Pipe
from orchestrator.bot import FailedElsewhere
from orchestrator.system.activity import Activity
from orchestrator.system.memory import SharedMemory
from orchestrator.system.processes import describe_ending, end_descendants, kill_group
from orchestrator.system.time_limit import SLICE_SECONDS, TimeLimit
from orchestrator.tournament.bots.seats.process import messages
from orchestrator.tournament.bots.seats.process.messages import DONE, Launch, Loaded
from orchestrator.tournament.bots.seats.process.spawner import Spawner
from orchestrator.tournament.bots.seats.seat import tidy

SLICE_MILLISECONDS = round(1000 * SLICE_SECONDS)
EXIT_SECONDS = 10.0  # for a bot to finish writing after its game

Holder = Callable[[], tuple[int, int]]  # as `ViewLender.holder`


class BotRaised(FailedElsewhere):
    """The message is the bot's traceback. Its process lives on."""

    def __init__(self, text: str, orders: bytes) -> None:
        super().__init__(tidy(text))
        self.orders = orders


class BotDied(FailedElsewhere):
    """Its process is gone. The cause completes "The bot ..."."""

    def __init__(self, cause: str, maybe_external: bool = False) -> None:
        super().__init__(f"The bot {cause}")
        self.maybe_external = maybe_external  # killed by a signal, perhaps not by its own fault


class BotTimedOut(BotDied):
    pass


class Interpreter:
    """One loader process and its current player (see `main`). It is closed after `BotDied`.

    A time limit of None is no limit. `on_wait` is called repeatedly during any long wait.
    """

    def __init__(self, spawner: Spawner, on_wait: Callable[[], None]) -> None:
        self.pid = self._loader = 0
        self.is_closed = False
        self._on_wait = on_wait
        # Says whose turn it is, since a game in shared memory may play many turns per answer.
        self.holder: Holder = _alone
        self._answer_kind = DONE
        self._has_endless_threads = False
        self._death: BotDied | None = None
        their_reader, self.writer = os.pipe()
        self.reader, their_writer = os.pipe()
        self._pipe = Pipe(self.reader, self.writer)
        self._side_channel, their_side = socket.socketpair()
        self._stacks = tempfile.TemporaryFile()  # noqa: SIM115
        theirs = [their_reader, their_writer, their_side.detach()]
        try:
            spawner.fork_loader([*theirs, self._stacks.fileno()])
        finally:
            for descriptor in theirs:
                os.close(descriptor)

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

    def share(self, slot: int, memory: int, bells: SharedMemory, peers: list[int]) -> None:
        """Send the descriptors that `Responder.borrow` takes."""
        self._pipe.use_bells(bells, messages.ENGINE_BELL, slot)
        descriptors = [memory, bells.descriptor, *peers]
        with suppress(OSError):  # the next request finds out how the bot ended
            socket.send_fds(self._side_channel, [b"."], descriptors)

    def end(self, thread_seconds: float) -> tuple[list[tuple[int, int, str, float | str]], float]:
        """Ends the game's process, and returns the bot's logs and the CPU seconds that it took."""
        self.holder, waited = _alone, 0.0 if self._has_endless_threads else thread_seconds
        logs = pickle.loads(self.ask(messages.END, b"%f" % waited, EXIT_SECONDS))
        self._pipe.drop_bells()
        self._answer_kind = messages.EXITED
        try:
            return logs, float(self._await({0: self}, _alone, waited + EXIT_SECONDS, "").split()[1])
        except BotDied:
            return logs, 0.0
        finally:
            self._answer_kind, self.pid = DONE, self._loader

    def ask(self, kind: int, payload: bytes, seconds: float | None, task: str = "a turn") -> bytes:
        if self._death:
            raise self._death
        try:
            answer = self._pipe.exchange(kind, payload, SLICE_MILLISECONDS)
        except EOFError:
            raise self._lost() from None
        if answer is not None and self._is_answer(answer):
            return answer
        return self._await({self.holder()[0]: self}, self.holder, seconds, task)

    def relay(self, players: Mapping[int, Self], seconds: float | None) -> None:
        """Hand over a game in shared memory, and wait until one of its players hands it back."""
        if self._death:
            raise self._death
        try:
            if self._pipe.hand_over(messages.TURN):
                return
            answer = self._pipe.receive(SLICE_MILLISECONDS) if len(players) == 1 else None
        except EOFError:
            raise self._lost() from None
        if answer is None or not self._is_answer(answer):
            self._await(players, self.holder, seconds, "a turn")

    def close(self) -> None:
        """Kills whatever still runs."""
        if not self.is_closed:
            self.is_closed, self._death = True, self._death or BotDied("has been ended")
            if self.pid != self._loader:
                end_descendants(self._loader)
            if self._loader:
                kill_group(self._loader)
            os.close(self.reader)
            os.close(self.writer)
            self._side_channel.close()
            self._stacks.close()

    def _is_answer(self, payload: bytes) -> bool:
        """Any other message is handled. If it tells of a death, the next `_await` raises it."""
        if (kind := self._pipe.kind) != DONE:
            with suppress(BotDied):
                self._handle(kind, payload)
        return kind == DONE

    def _poll(self) -> bytes | None:
        """Takes one message, and returns it if it is the answer."""
        try:
            payload = self._pipe.receive(0)
        except EOFError:
            raise self._lost() from None
        if payload is None or self._pipe.kind == self._answer_kind:
            return payload
        self._handle(self._pipe.kind, payload)
        return None

    def _await(
        self, players: Mapping[int, Self], holder: Holder, seconds: float | None, task: str
    ) -> bytes:
        """If a player dies while another is running, it is blamed only when its own turn comes."""
        turn, time_limit, looked = holder(), None, time.monotonic()
        while True:
            for player in self._readable(players.values()):
                with suppress(BotDied):
                    if (answer := player._poll()) is not None:
                        return answer
            slot, _ = now = holder()
            if death := (player := players[slot])._death:
                raise death
            if time.monotonic() - looked >= SLICE_SECONDS:
                looked = time.monotonic()
                self._on_wait()
                if now != turn:
                    turn, time_limit = now, None
                elif seconds is not None and player.pid:
                    time_limit = time_limit or TimeLimit(Activity(root=player.pid), seconds)
                    if time_limit.is_spent():
                        raise player._timed_out(f"it spent more than {seconds:g} s on {task}")

    def _readable(self, players: Iterable[Self]) -> list[Self]:
        """Waits briefly for any of them to have a message."""
        living = {player.reader: player for player in players if not player.is_closed}
        if buffered := [player for player in living.values() if player._pipe.buffered]:
            return buffered
        waiting = select.poll()
        for descriptor in living:
            waiting.register(descriptor, select.POLLIN)
        return [living[descriptor] for descriptor, _ in waiting.poll(SLICE_MILLISECONDS)]

    def _handle(self, kind: int, payload: bytes) -> None:
        if kind == messages.STARTED:
            self.pid = int(payload)
            self._loader = self._loader or self.pid
        elif kind == messages.FAILED:
            raise BotRaised(*pickle.loads(payload))
        elif kind == messages.EXITED:
            status = int(payload.split()[0])
            cause = f"ended its process with {describe_ending(status)}{self._last_stack()}"
            if status == messages.OUT_OF_MEMORY:
                cause = "used up its memory: MemoryError"
            raise self._died(BotDied(cause, -status in (signal.SIGKILL, signal.SIGTERM)))
        elif kind == messages.GAVE_UP:
            self._has_endless_threads = True
        elif kind == messages.READING:
            self._pipe.send(messages.TYPED, _typed_line())
        else:
            stream = sys.stdout if kind == messages.STDOUT else sys.stderr
            stream.write(payload.decode(errors="replace"))

    def _lost(self) -> BotDied:
        return self._died(BotDied(f"ended its process{self._last_stack()}", maybe_external=True))

    def _died(self, death: BotDied) -> BotDied:
        self._death = death
        self.close()
        return death

    def _timed_out(self, how: str) -> BotDied:
        with suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGUSR1)  # makes it dump its stack
        deadline = time.monotonic() + 1
        while "in <module>" not in self._last_stack() and time.monotonic() < deadline:
            time.sleep(0.005)
        return self._died(BotTimedOut(f"timed out: {how}{self._last_stack()}"))

    def _last_stack(self) -> str:
        text = os.pread(self._stacks.fileno(), 1 << 16, 0).decode(errors="replace")
        _, start, stack = text.partition("Stack (most recent")
        return f"\n{start}{stack.partition('Extension modules')[0].rstrip()}" if start else ""


def _alone() -> tuple[int, int]:
    return 0, 0


def _typed_line() -> bytes:
    sys.stdout.flush()
    try:
        return f"{input()}\n".encode(errors="replace")
    except (EOFError, OSError):
        return b""
