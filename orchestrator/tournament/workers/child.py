"""The process in which bots run: it answers its supervisor's calls to a `Runner`."""

import faulthandler
import io
import mmap
import os
import resource
import signal
import subprocess
import sys
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TextIO

from orchestrator.errors import ArenaError
from orchestrator.installed import load_game
from orchestrator.tournament.options import Limits
from orchestrator.tournament.workers.messages import OUT_OF_MEMORY, WATCH_BYTES
from orchestrator.tournament.workers.runner import Runner

# Standard input ends when the supervisor does, however that happens. A bot may be looping in C by
# then, so it takes another process to remove the folder and end this one with all its children.
GUARD = 'read _; rm -rf "$0"; kill -9 0'


class _SharedOutput(io.BufferedWriter):
    def close(self) -> None:
        """A bot that wraps or closes its output must not take its opponent's away."""
        self.flush()


def _shared(stream: TextIO) -> TextIO:
    output = _SharedOutput(io.FileIO(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(
        output, stream.encoding, stream.errors, None, bool(stream.line_buffering)
    )


def main(game: str, folder: str, channel: str, memory_limit: str, turn_timeout: str) -> None:
    guard = subprocess.Popen(["sh", "-c", GUARD, folder])  # noqa: F841 (kept from being collected)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.stdout, sys.stderr = _shared(sys.stdout), _shared(sys.stderr)
    faulthandler.enable(all_threads=False)
    faulthandler.register(signal.SIGUSR1, all_threads=False)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with Path(folder, "watch").open("r+b") as file:
        watch = memoryview(mmap.mmap(file.fileno(), WATCH_BYTES)).cast("q")
    limits = Limits(float(turn_timeout), float(memory_limit))
    runner = Runner(load_game(game), Path(folder), watch, limits)
    with suppress(ValueError):  # a lower limit is already in force
        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        resource.setrlimit(resource.RLIMIT_DATA, (int(limits.memory_limit * 2**30), hard))

    supervisor = Connection(int(channel))
    os.set_inheritable(supervisor.fileno(), False)
    while True:
        method, arguments = supervisor.recv()
        try:
            supervisor.send(getattr(runner, method)(*arguments))
        except ArenaError as error:
            supervisor.send(error)
        except MemoryError:
            os._exit(OUT_OF_MEMORY)  # there may be none left to print a traceback with
        except BaseException:
            # Reported as a death, with the watch saying whose fault it was.
            traceback.print_exc()
            sys.stderr.flush()
            os._exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
