"""Keeping hold of child processes, ending them, and saying how one ended."""

from __future__ import annotations

import ctypes
import os
import resource
import signal
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

# psutil is imported only when needed, since every module that a process holds slows its forks.
if TYPE_CHECKING:
    import psutil

PR_SET_CHILD_SUBREAPER = 36
_LIBC = ctypes.CDLL(None)


class Descendants:
    """All descendants of this process, including those whose parent has ended.

    On Linux such orphans become our children. Elsewhere they are found only if `look` saw them
    before their parent ended.
    """

    def __init__(self) -> None:
        can_adopt = hasattr(_LIBC, "prctl") and sys.platform == "linux"
        self._adopts = can_adopt and _LIBC.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
        self._seen: set[psutil.Process] = set()

    def look(self) -> None:
        """Record the current descendants. Call it often."""
        if not self._adopts:
            import psutil

            known = set(psutil.Process().children(recursive=True))
            for orphan in self._seen - known:
                with suppress(psutil.Error):
                    if orphan not in known and orphan.is_running():
                        known.update([orphan, *orphan.children(recursive=True)])
            self._seen = known

    def end(self, grace_seconds: float = 0.0, group: int | None = None) -> None:
        """`group` is a process group that descends from this process."""
        if has_children() or self._seen:
            end_descendants(None, grace_seconds, self._seen)
        if group:
            kill_group(group)


def kill_group(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def has_children() -> bool:
    """Whether any child still runs. Those that have ended are reaped."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def end_descendants(
    pid: int | None, grace_seconds: float = 0.0, orphans: Iterable[psutil.Process] = ()
) -> None:
    """Kill all descendants of `pid`, or of this process for None.

    With `grace_seconds`, they first get SIGTERM and that long to exit.
    """
    import psutil

    how = signal.SIGTERM if grace_seconds else signal.SIGKILL
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        while True:
            signalled = []
            for process in {*parent.children(recursive=True), *orphans}:
                with suppress(psutil.Error):  # it has ended, or belongs to another user
                    if process.status() != psutil.STATUS_ZOMBIE:
                        process.send_signal(how)
                        signalled.append(process)
            if not signalled:
                break
            psutil.wait_procs(signalled, grace_seconds if how == signal.SIGTERM else 0.002)
            how = signal.SIGKILL
    if pid is None:
        has_children()


def count_threads() -> int:
    """Those of this process, including any that compiled code has started."""
    with suppress(OSError):
        return len(os.listdir("/proc/self/task"))  # noqa: PTH208
    import psutil

    return psutil.Process().num_threads()


def describe_ending(status: int) -> str:
    """`status` is an exit code, or a signal's number negated."""
    return f"signal {-status} ({signal.strsignal(-status)})" if status < 0 else f"status {status}"


def forbid_core_dumps() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def usable_cores(root: str = "/") -> int:
    """Those that this process may run on, or fewer if a container or a service has a quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *_quotas(root)])


def _quotas(root: str) -> Iterator[int]:
    """In cores, for each control group above this process, in both of Linux's layouts."""
    from pathlib import Path

    layouts = {"": ["cpu.max"], "cpu": ["cpu.cfs_quota_us", "cpu.cfs_period_us"]}
    groups = Path(root, "proc/self/cgroup")
    for line in groups.read_text().splitlines() if groups.exists() else ():
        _, controllers, group = line.split(":", 2)
        for kind in layouts.keys() & controllers.split(","):
            for folder in (own := Path(group.lstrip("/")), *own.parents):
                files = (Path(root, "sys/fs/cgroup", kind, folder, name) for name in layouts[kind])
                with suppress(OSError, ValueError):  # no quota is written as "max", or as -1
                    quota, period = map(int, " ".join(map(Path.read_text, files)).split())
                    if quota > 0:
                        yield -(-quota // period)


def let_others_run() -> None:
    """Give way to any process that waits for this core."""
    if hasattr(os, "sched_yield"):
        os.sched_yield()


def open_descriptors() -> Iterator[int]:
    """The open descriptors below 1,024. New ones take the lowest free number, so few are higher."""
    for descriptor in range(1024):
        with suppress(OSError):
            os.fstat(descriptor)
            yield descriptor


def flush_c_streams() -> None:
    _LIBC.fflush(None)


@contextmanager
def on_one_core(pids: Sequence[int]) -> Iterator[None]:
    """Pin this thread and those processes to one core, where they take turns five times faster."""
    if not pids or not (hasattr(os, "sched_setaffinity") and hasattr(_LIBC, "sched_getcpu")):
        yield
        return
    cores, here = os.sched_getaffinity(0), {_LIBC.sched_getcpu()}
    with suppress(OSError):
        for pid in (0, *pids):
            os.sched_setaffinity(pid, here)
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
