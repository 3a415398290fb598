"""Whether a bot's processes are working or asleep.

Linux shows the state of every thread under /proc. Elsewhere, processes count as asleep once they
have used no CPU time for a while, which is slower, and less sure on a busy machine.
"""

import os
import re
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import psutil

HAS_PROC = os.path.exists(f"/proc/self/task/{os.getpid()}/children")  # noqa: PTH110
# macOS counts CPU time in nanoseconds, but reports nearly every process as running. Other systems
# have a usable status, but count CPU time in hundredths of a second.
HAS_STATUS = sys.platform != "darwin"
QUIET_SECONDS = 0.03 if HAS_STATUS else 0.003
_AWAKE = re.compile(rb"\nState:\t[RD]")
READ_BYTES = 1 << 16
MAX_OPEN_FILES = 32  # for one bot
STATE_BYTES = 256  # the state comes within this much of a thread's status


class Thread(NamedTuple):
    """A sleeping thread."""

    switches: bytes  # its counts of context switches
    children: list[int]


Threads = dict[str, Thread]  # by their folders under /proc


class OpenFiles:
    """Keeps a few files of /proc open, since opening one costs more than reading it."""

    def __init__(self) -> None:
        self._descriptors: dict[str, int] = {}

    def read(self, path: str) -> bytes:
        if (kept := self._descriptors.get(path)) is not None:
            return os.pread(kept, READ_BYTES, 0)
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, READ_BYTES)
        finally:
            if len(self._descriptors) < MAX_OPEN_FILES:
                self._descriptors[path] = descriptor
            else:
                os.close(descriptor)

    def close(self) -> None:
        while self._descriptors:
            os.close(self._descriptors.popitem()[1])

    __del__ = close


def listener_on(port: int) -> int | None:
    """The process that listens there, if we may see it."""
    # Each process is asked in turn, since macOS shows all connections at once only to root.
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            for socket in process.net_connections("tcp"):
                if socket.status == psutil.CONN_LISTEN and socket.laddr.port == port:
                    return process.pid
    return None


class Activity:
    """The activity of the descendants of `parent`, or of `root` and its descendants.

    With neither, there is nothing to watch, and `is_asleep` is always true.
    """

    def __init__(self, parent: int | None = None, root: int | None = None) -> None:
        ours = {os.getpid(), *(process.pid for process in psutil.Process().parents())}
        self._parent, self._root = parent, None if root in ours else root
        self._files = OpenFiles()
        self._threads: Threads = {}  # as last seen
        self._busy: list[str] = []  # those that had run since the time before

    def is_asleep(self) -> bool:
        if not HAS_PROC:
            return self._stays_quiet()
        # Threads are read one after another, so one could wake another unseen. Two equal sweeps
        # show that no context switch happened in between. Most threads seldom run, so an earlier
        # sweep usually serves as the first, once the busy ones are read again.
        before = self._threads
        first = dict(before)
        with suppress(OSError):
            for folder in self._busy:
                if (thread := self._look_at(folder, before)) is None:
                    return False
                first[folder] = thread
        if (last := self._sweep(first)) != first and last is not None:
            first, last = last, self._sweep(last if last.keys() == first.keys() else {})
        if last is None or last != first:
            return False
        self._threads = last
        self._busy = [folder for folder, thread in last.items() if thread != before.get(folder)]
        return True

    def is_awake(self) -> bool:
        return self._sweep({}) is None if HAS_PROC else self._is_running()

    def includes(self, pid: int | None) -> bool:
        return any(process.pid == pid for process in self._processes())

    def cpu_seconds(self) -> float:
        return _cpu_seconds(self._processes())

    def _is_running(self) -> bool:
        for process in self._processes() if HAS_STATUS else ():
            with suppress(psutil.Error):
                if process.pid != self._parent and process.status() == psutil.STATUS_RUNNING:
                    return True
        return False

    def _stays_quiet(self) -> bool:
        before = self._seconds_of_bot()
        if before is None:
            return True
        time.sleep(QUIET_SECONDS)
        return self._seconds_of_bot() == before and not self._is_running()

    def _seconds_of_bot(self) -> float | None:
        """CPU seconds without those of the parent, which is a guard and wakes periodically."""
        processes = [process for process in self._processes() if process.pid != self._parent]
        return _cpu_seconds(processes) if processes else None

    def _processes(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            if top := self._parent or self._root:
                return [psutil.Process(top), *_descendants(top)]
        return []

    def _roots(self) -> Iterable[int]:
        with suppress(OSError):
            if parent := self._parent:
                return map(int, self._files.read(f"/proc/{parent}/task/{parent}/children").split())
            return filter(None, [self._root])
        return ()

    def _sweep(self, known: Threads) -> Threads | None:
        """Every thread; None if any is awake or has just ended."""
        pids, threads = list(self._roots()), {}
        for pid in pids:
            try:
                for name in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
                    folder = f"/proc/{pid}/task/{name}"
                    if (thread := self._look_at(folder, known)) is None:
                        return None
                    threads[folder] = thread
                    pids += thread.children
            except OSError:
                self._threads, self._busy = {}, []
                self._files.close()
                return {} if pid == self._root and not psutil.pid_exists(pid) else None
        return threads

    def _look_at(self, folder: str, known: Threads) -> Thread | None:
        """None if it is awake. A thread that has not run since it was `known` has no new child."""
        status = self._files.read(folder + "/status")
        if _AWAKE.search(status, 0, STATE_BYTES):
            return None
        switches = status[status.rfind(b"\nvoluntary_ctxt") :]
        if (before := known.get(folder)) and before.switches == switches:
            return before
        return Thread(switches, list(map(int, self._files.read(folder + "/children").split())))


def _descendants(top: int) -> list[psutil.Process]:
    """psutil reads every process of the machine for this, so /proc's own lists are faster."""
    if not HAS_PROC:
        return psutil.Process(top).children(recursive=True)
    found = []
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{top}/task"):  # noqa: PTH208
            with suppress(OSError), open(f"/proc/{top}/task/{thread}/children", "rb", 0) as file:  # noqa: PTH123
                for child in map(int, file.read().split()):
                    with suppress(psutil.Error):
                        found += [psutil.Process(child), *_descendants(child)]
    return found


def _cpu_seconds(processes: Iterable[psutil.Process]) -> float:
    total = 0.0
    for process in processes:
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total
