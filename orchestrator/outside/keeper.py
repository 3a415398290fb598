"""Runs a bot's command, and ends it with all its descendants when standard input ends.

The arena holds the other end of that pipe, so this also works after `kill -9` of the arena.
"""

import ctypes
import os
import select
import signal
import subprocess
import sys
from contextlib import suppress

import psutil

COMMAND_VARIABLE = "ARENA_BOT_COMMAND"
PR_SET_CHILD_SUBREAPER = 36
MAX_OUTPUT = 64 << 20  # bytes that the arena has not collected
GRACE_SECONDS = 1.0


def main() -> int:
    if sys.platform == "linux":  # orphans, even in sessions of their own, become our children
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    for number in (signal.SIGCHLD, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    bot = subprocess.Popen(os.environ.pop(COMMAND_VARIABLE), shell=True, process_group=0)
    while (status := bot.poll()) is None:
        ready = select.select([0, woken], [], [], 0.1)[0]
        if 0 in ready or (ready and signal.SIGTERM in os.read(woken, 256)):
            break
        if os.fstat(1).st_size > MAX_OUTPUT:
            _end_descendants()
            os.ftruncate(1, 0)
            print(f"[It printed more than {MAX_OUTPUT >> 20} MB in one game.]", flush=True)
            break
    _end_descendants()
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(bot.pid, signal.SIGKILL)
    return 1 if status is None else status if status >= 0 else 128 - status


def _end_descendants() -> None:
    how = signal.SIGTERM
    while descendants := psutil.Process().children(recursive=True):
        for process in descendants:
            with suppress(psutil.Error):
                process.send_signal(how)
        _, alive = psutil.wait_procs(descendants, GRACE_SECONDS)
        if how == signal.SIGKILL and len(alive) == len(descendants):
            return  # they belong to another user
        how = signal.SIGKILL


if __name__ == "__main__":
    sys.exit(main())
