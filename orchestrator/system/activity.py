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

import psutil

HAS_PROC = os.path.exists(f"/proc/self/task/{os.getpid()}/children")  # noqa: PTH110
# macOS counts CPU time in nanoseconds, but reports nearly every process as running. Other systems
# have a usable status, but count CPU time in hundredths of a second.
HAS_STATUS = sys.platform != "darwin"
QUIET_SECONDS = 0.03 if HAS_STATUS else 0.003
_AWAKE = re.compile(rb"\nState:\t[RD]")


def _read(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 1 << 16)
    finally:
        os.close(descriptor)


def _children_of(pid: int) -> list[int]:
    return [int(child) for child in _read(f"/proc/{pid}/task/{pid}/children").split()]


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

    def is_asleep(self) -> bool:
        if not HAS_PROC:
            return self._stays_quiet()
        # Threads are read one after another, so one could wake another unseen. Two equal sweeps
        # show that no context switch happened in between.
        first = self._sweep()
        return first is not None and first == self._sweep()

    def is_awake(self) -> bool:
        return self._sweep() is None if HAS_PROC else self._is_running()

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
                return [psutil.Process(top), *psutil.Process(top).children(recursive=True)]
        return []

    def _roots(self) -> Iterable[int]:
        with suppress(OSError):
            return _children_of(self._parent) if self._parent else filter(None, [self._root])
        return ()

    def _sweep(self) -> list[tuple[str, bytes]] | None:
        """Each thread's counts of context switches; None if any is awake or has just ended."""
        pids, switches = list(self._roots()), []
        for pid in pids:
            try:
                for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
                    status = _read(f"/proc/{pid}/task/{thread}/status")
                    if _AWAKE.search(status):
                        return None
                    switches.append((thread, status[status.rfind(b"\nvoluntary_ctxt") :]))
                    pids += map(int, _read(f"/proc/{pid}/task/{thread}/children").split())
            except OSError:
                return [] if pid == self._root and not psutil.pid_exists(pid) else None
        return switches


def _cpu_seconds(processes: Iterable[psutil.Process]) -> float:
    total = 0.0
    for process in processes:
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total
