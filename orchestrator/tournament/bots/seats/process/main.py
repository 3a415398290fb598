"""The three generations of processes on the bots' side.

The *spawner* holds the game's modules, and forks a *loader* for each seat. A loader imports its
bot, and forks a *player* for each game. All of them are under one guard.
"""

import gc
import os
import pickle
import socket
import sys
import time
from contextlib import suppress
from pkgutil import resolve_name

from core_ext.pipe import Pipe
from orchestrator.system.processes import Descendants, forbid_core_dumps, has_children
from orchestrator.tournament.bots.seats.process import messages
from orchestrator.tournament.bots.seats.process.responder import Responder


def main(game_location: str, control: str) -> None:
    game = resolve_name(game_location)
    forbid_core_dumps()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    reader, writer, side_channel, stacks = _fork_loaders(socket.socket(fileno=int(control)))
    os.setsid()
    with suppress(EOFError):
        pipe = Pipe(reader, writer)
        pipe.send(messages.STARTED, b"%d" % os.getpid())
        launch = pickle.loads(pipe.receive() or b"")
        player = Responder(game, launch, pipe, socket.socket(fileno=side_channel), stacks)
        player.prepare()
        try:
            player.play(_fork_players(pipe))
        except MemoryError:
            os._exit(messages.OUT_OF_MEMORY)
        return  # so that Python shuts down as after any program, and flushes the bot's files
    os._exit(0)


def _fork_loaders(control: socket.socket) -> list[int]:
    """Returns only in a new loader, with the descriptors that it was sent."""
    with control:
        while descriptors := socket.recv_fds(control, 1, 4)[1]:
            has_children()
            if not os.fork():
                for descriptor in descriptors:
                    os.set_inheritable(descriptor, False)
                return descriptors
            for descriptor in descriptors:
                os.close(descriptor)
    # Give the guard time to find the loaders. On some systems it cannot once their parent is gone.
    time.sleep(1)
    os._exit(0)


def _fork_players(pipe: Pipe) -> int:
    """Returns only in a new player, with its seed."""
    descendants = Descendants()
    # Without this, each player's garbage collector would write to every page, and so copy it.
    gc.freeze()
    counted = 0.0
    while True:
        seed = int(pipe.receive() or b"")
        if not (player := os.fork()):
            return seed
        _, status, usage = os.wait4(player, 0)
        descendants.end()
        before, counted = counted, time.process_time()
        seconds = usage.ru_utime + usage.ru_stime + counted - before
        pipe.send(messages.EXITED, b"%d %f" % (os.waitstatus_to_exitcode(status), seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
