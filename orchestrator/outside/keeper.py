"""Runs a bot's command, and ends it with all its descendants when standard input ends.

The arena holds the other end of that pipe, so this also works after `kill -9` of the arena.
"""

import os
import select
import signal
import subprocess
import sys
from contextlib import suppress

from orchestrator.system.processes import adopt_orphans, end_descendants

COMMAND_VARIABLE = "ARENA_BOT_COMMAND"
MAX_OUTPUT = 64 << 20  # bytes that the arena has not collected
GRACE_SECONDS = 1.0


def main() -> int:
    adopt_orphans()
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
            end_descendants(grace_seconds=GRACE_SECONDS)
            os.ftruncate(1, 0)
            print(f"[It printed more than {MAX_OUTPUT >> 20} MB in one game.]", flush=True)
            break
    end_descendants(grace_seconds=GRACE_SECONDS)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(bot.pid, signal.SIGKILL)
    return 1 if status is None else status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main())
