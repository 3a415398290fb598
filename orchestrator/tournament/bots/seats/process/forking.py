"""Makes a fork of a loaded bot behave like a fresh import, or says why that is not possible."""

import mmap
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from orchestrator.system.processes import count_threads, has_children, open_descriptors
from orchestrator.tournament.bots.seats.process.random_generators import RandomGenerators


class ForkPoint:
    """The state of a process just after it has imported its bot."""

    def __init__(self, is_users: Callable[[str], bool]) -> None:
        self.obstacle = ""  # completes "because it ..."
        self.open_files: set[int] = set()  # inodes
        self.generators = RandomGenerators(is_users)
        self._is_importing = False
        self._offsets: dict[int, int] = {}  # of open files, which forks share

    @contextmanager
    def importing(self, seed: int) -> Iterator[None]:
        self._is_importing = True
        sys.addaudithook(self._notice_sharing)
        ours = set(open_descriptors())
        with self.generators.importing(seed):
            yield
        self._is_importing = False
        for descriptor in set(open_descriptors()) - ours:
            with suppress(OSError):  # a library's own thread may just be closing it
                self._note_open(descriptor)
        if self.generators.was_drawn:
            self._object("draws random numbers, or makes a generator with no seed,")
        if count_threads() > 1 or has_children():
            self._object("starts a thread or a process")

    def resume(self, seed: int) -> None:
        """Call it in each fork."""
        self.generators.resume(seed)
        for descriptor, offset in self._offsets.items():
            with suppress(OSError):
                if os.fstat(descriptor).st_ino in self.open_files:
                    os.lseek(descriptor, offset, os.SEEK_SET)

    def _note_open(self, descriptor: int) -> None:
        status = os.fstat(descriptor)
        if stat.S_ISREG(mode := status.st_mode) and status.st_nlink:
            self._offsets[descriptor] = os.lseek(descriptor, 0, os.SEEK_CUR)
            self.open_files.add(status.st_ino)
        elif stat.S_ISREG(mode) or stat.S_ISSOCK(mode) or stat.S_ISFIFO(mode):
            self._object("opens a pipe, a socket or a temporary file")

    def _object(self, deed: str) -> None:
        self.obstacle = f"{deed} while it is being imported"

    def _notice_sharing(self, event: str, arguments: tuple[Any, ...]) -> None:
        # A mapped file is reset with the bot's other files, but anonymous shared memory would carry
        # over from game to game.
        if event == "mmap.__new__" and self._is_importing:
            descriptor, _, access, _ = arguments
            is_bare = descriptor < 0 or not os.fstat(descriptor).st_nlink
            if is_bare and access not in (mmap.ACCESS_READ, mmap.ACCESS_COPY):
                self._object("creates shared memory")
