"""The three generations of processes on the bots' side.

The *guard* holds the game's modules, and forks a *loader* for each seat. A loader imports its bot,
and forks a *player* for each game. When the engine's process ends, however it does, the guard ends
all its descendants and removes their folder.
"""

import gc
import os
import pickle
import resource
import shutil
import socket
import sys
import time
from contextlib import suppress
from pkgutil import resolve_name
from typing import NoReturn

from core_ext.pipe import Pipe
from orchestrator.system.processes import adopt_orphans, end_descendants, has_children
from orchestrator.tournament.bots.process import messages
from orchestrator.tournament.bots.process.player import Player


def main(game_location: str, control: str, folder: str) -> None:
    game = resolve_name(game_location)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    reader, writer, side_channel, stacks = _guard(socket.socket(fileno=int(control)), folder)
    os.setsid()
    with suppress(EOFError):
        pipe = Pipe(reader, writer)
        pipe.send(messages.STARTED, b"%d" % os.getpid())
        launch = pickle.loads(pipe.receive() or b"")
        player = Player(game, launch, pipe, socket.socket(fileno=side_channel), stacks)
        player.prepare()
        try:
            player.play(_fork_players(pipe))
        except MemoryError:
            os._exit(messages.OUT_OF_MEMORY)
        return  # so that Python shuts down as after any program, and flushes the bot's files
    os._exit(0)


def _guard(control: socket.socket, folder: str) -> list[int]:
    """Returns only in a new loader, with the descriptors that it was sent."""
    adopt_orphans()
    with control:
        while descriptors := socket.recv_fds(control, 1, 4)[1]:
            has_children()
            if not os.fork():
                for descriptor in descriptors:
                    os.set_inheritable(descriptor, False)
                return descriptors
            for descriptor in descriptors:
                os.close(descriptor)
    _clean_up(folder)


def _clean_up(folder: str) -> NoReturn:
    if has_children():
        end_descendants()
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def _fork_players(pipe: Pipe) -> int:
    """Returns only in a new player, with its seed."""
    adopt_orphans()
    gc.freeze()  # or each player's collector would touch every page, and so copy it
    counted = 0.0
    while True:
        seed = int(pipe.receive() or b"")
        if not (player := os.fork()):
            return seed
        _, status, usage = os.wait4(player, 0)
        if has_children():
            end_descendants()
        before, counted = counted, time.process_time()
        seconds = usage.ru_utime + usage.ru_stime + counted - before
        pipe.send(messages.EXITED, b"%d %f" % (os.waitstatus_to_exitcode(status), seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
