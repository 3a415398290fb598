"""The process in which the engine and the built-in bots run: a `Runner` under a supervisor."""

import faulthandler
import mmap
import os
import resource
import signal
import subprocess
import sys
import traceback
from multiprocessing.connection import Connection
from pathlib import Path

from orchestrator.errors import ArenaError
from orchestrator.installed import load_game
from orchestrator.tournament.options import Limits
from orchestrator.tournament.workers.messages import WATCH_BYTES
from orchestrator.tournament.workers.runner import Runner

# Standard input ends when the supervisor does, however that happens. A bot may be looping in C by
# then, so it takes another process to remove the folder and end this one with all its children.
GUARD = 'read _; rm -rf "$0"; kill -9 0'


def main(game: str, folder: str, channel: str, memory_limit: str, turn_timeout: str) -> None:
    guard = subprocess.Popen(["sh", "-c", GUARD, folder])  # noqa: F841 (kept from being collected)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    faulthandler.enable(all_threads=False)
    faulthandler.register(signal.SIGUSR1, all_threads=False)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with Path(folder, "watch").open("r+b") as file:
        watch = memoryview(mmap.mmap(file.fileno(), WATCH_BYTES)).cast("q")
    limits = Limits(float(turn_timeout), float(memory_limit))
    runner = Runner(load_game(game), watch, limits, within=Path(folder))

    supervisor = Connection(int(channel))
    os.set_inheritable(supervisor.fileno(), False)
    while True:
        method, arguments = supervisor.recv()
        try:
            supervisor.send(getattr(runner, method)(*arguments))
        except ArenaError as error:
            supervisor.send(error)
        except BaseException:
            # Reported as a death, with the watch saying whose fault it was.
            traceback.print_exc()
            sys.stderr.flush()
            os._exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
