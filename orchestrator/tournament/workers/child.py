"""The process in which the engine and the built-in bots run: a `Runner` under a supervisor."""

import faulthandler
import mmap
import os
import signal
import sys
import traceback
from multiprocessing.connection import Connection
from pathlib import Path

from orchestrator.errors import ArenaError
from orchestrator.installed import load_game
from orchestrator.system.processes import forbid_core_dumps
from orchestrator.tournament.options import Limits
from orchestrator.tournament.workers.messages import WATCH_BYTES, WATCH_PID
from orchestrator.tournament.workers.runner import Runner


def main(game: str, folder: str, channel: str, memory_limit: str, turn_timeout: str) -> None:
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    faulthandler.enable(all_threads=False)
    faulthandler.register(signal.SIGUSR1, all_threads=False)
    forbid_core_dumps()
    with Path(folder, "watch").open("r+b") as file:
        watch = memoryview(mmap.mmap(file.fileno(), WATCH_BYTES)).cast("q")
    watch[WATCH_PID] = os.getpid()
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
