"""Whether a bot's processes are working or asleep, as Linux shows it under /proc."""

import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress

import psutil

VISIBLE = os.path.exists(f"/proc/self/task/{os.getpid()}/children")  # noqa: PTH110
SLICE_SECONDS = 0.05
_AWAKE = re.compile(rb"\nState:\t[RD]")


def _read(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 1 << 16)
    finally:
        os.close(descriptor)


def children_of(pid: int) -> list[int]:
    return [int(child) for child in _read(f"/proc/{pid}/task/{pid}/children").split()]


def listener_on(port: int) -> int | None:
    """The process that listens there, if we may see it."""
    with suppress(psutil.Error):
        for socket in psutil.net_connections("tcp"):
            if socket.status == psutil.CONN_LISTEN and socket.laddr and socket.laddr.port == port:
                return socket.pid
    return None


class Activity:
    """Of the descendants of `parent`, or of `root` and its own. Without either, all sleeps."""

    def __init__(self, parent: int | None = None, root: int | None = None) -> None:
        ours = {os.getpid(), *(process.pid for process in psutil.Process().parents())}
        self._parent, self._root = parent, None if root in ours else root

    def is_asleep(self) -> bool:
        """Threads are not read at one instant, so it takes two sweeps with no switch between."""
        first = self._sweep()
        return first is not None and first == self._sweep()

    def is_awake(self) -> bool:
        return self._sweep() is None

    def includes(self, pid: int | None) -> bool:
        return VISIBLE and any(process.pid == pid for process in self._processes())

    def cpu_seconds(self) -> float:
        total = 0.0
        for process in self._processes():
            with suppress(psutil.Error):
                total += sum(process.cpu_times()[:4])
        return total

    def _processes(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            if top := self._parent or self._root:
                return [psutil.Process(top), *psutil.Process(top).children(recursive=True)]
        return []

    def _roots(self) -> Iterable[int]:
        with suppress(OSError):
            if VISIBLE:
                return children_of(self._parent) if self._parent else filter(None, [self._root])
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


class Patience:
    """A time limit that does not count a bot's wait for a busy core, or a suspended machine."""

    def __init__(self, activity: Activity, seconds: float) -> None:
        self._activity, self._left = activity, seconds
        self._checked = time.monotonic()
        self._cpu: float | None = None

    def is_spent(self) -> bool:
        """Call it at least every `SLICE_SECONDS`."""
        passed = time.monotonic() - self._checked
        if passed >= SLICE_SECONDS:
            before, self._cpu = self._cpu, self._activity.cpu_seconds()
            if self._activity.is_awake():
                passed = 0 if before is None else min(passed, max(self._cpu - before, 0))
            self._left -= min(passed, 4 * SLICE_SECONDS)
            self._checked = time.monotonic()
        return self._left <= 0
