"""Makes sure that no process that the arena starts outlives it.

Each command runs under a small guard process, whose standard input is a pipe from the arena. That
pipe closes however the arena ends, even by `kill -9`. The guard then ends the command and all its
descendants. If it was given a folder, it removes that too.
"""

import json
import os
import select
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO, Any

from orchestrator.system.processes import Descendants

ORDERS_VARIABLE = "ARENA_GUARD"
LOOK_SECONDS = 0.1
SIGNALLED = 128  # added to a signal's number, as shells do, for the guard's exit status


class Guarded:
    """A command under a guard. A string is run by a shell.

    The command's standard input stays open, and nothing is written to it.
    """

    def __init__(
        self,
        command: str | Sequence[str],
        environment: Mapping[str, str],
        cwd: str | os.PathLike[str] | None = None,
        output: int | IO[Any] | None = None,
        descriptors: Sequence[int] = (),
        folder: str | os.PathLike[str] | None = None,
        grace_seconds: float = 0.0,
        max_output: int | None = None,
    ) -> None:
        """The command inherits `descriptors`. With `grace_seconds`, SIGTERM precedes SIGKILL.

        With `max_output`, `output` must be a file, and the command is ended once that file has more
        than `max_output` bytes.
        """
        orders = [command, descriptors, folder and os.fspath(folder), grace_seconds, max_output]
        self._grace_seconds = grace_seconds
        self._guard = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            cwd=cwd,
            env={**environment, ORDERS_VARIABLE: json.dumps(orders)},
            pass_fds=descriptors,
            start_new_session=True,
        )
        self.guard_pid = self._guard.pid

    def status(self, wait: float | None = 0) -> int | None:
        """The exit code, or a negated signal number; None if it still runs after `wait` seconds."""
        try:
            status = self._guard.wait(wait)
        except subprocess.TimeoutExpired:
            return None
        return SIGNALLED - status if 0 < status - SIGNALLED < signal.NSIG else status

    def end(self) -> None:
        assert self._guard.stdin
        # Closing the pipe is not enough, since a fork of this process may hold it open.
        with suppress(OSError):
            self._guard.send_signal(signal.SIGTERM)
        self._guard.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._guard.wait(5 + 5 * self._grace_seconds)


def main() -> int:
    command, descriptors, folder, grace_seconds, max_output = json.loads(
        os.environ.pop(ORDERS_VARIABLE)
    )
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    for number in (signal.SIGCHLD, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    descendants = Descendants()
    is_text = isinstance(command, str)
    child = subprocess.Popen(command, shell=is_text, process_group=0, pass_fds=descriptors)
    for descriptor in descriptors:
        os.close(descriptor)
    is_over = False  # whether the arena has ended, or has asked the guard to stop
    while not is_over and child.poll() is None:
        ready = select.select([0, woken], [], [], LOOK_SECONDS)[0]
        is_over = 0 in ready or (bool(ready) and signal.SIGTERM in os.read(woken, 256))
        descendants.look()
        if max_output and os.fstat(1).st_size > max_output:
            descendants.end(grace_seconds, child.pid)
            os.ftruncate(1, 0)
            print(f"[It printed more than {max_output >> 20} MB in one game.]", flush=True)
            return 1
    status = child.poll()
    descendants.end(grace_seconds, child.pid)
    if folder and (is_over or select.select([0], [], [], 0)[0]):
        shutil.rmtree(folder, ignore_errors=True)
    return 1 if status is None else status if status >= 0 else SIGNALLED - status


if __name__ == "__main__":
    sys.exit(main())
