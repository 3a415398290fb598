"""Keeping hold of child processes, ending them, and saying how one ended."""

import ctypes
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

PR_SET_CHILD_SUBREAPER = 36
_LIBC = ctypes.CDLL(None)


def adopt_orphans() -> None:
    """On Linux, a descendant whose parent ends becomes our child, even in a session of its own."""
    if sys.platform == "linux":
        _LIBC.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def has_children() -> bool:
    """Whether any child still runs. Those that have ended are reaped."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def end_descendants(pid: int | None = None, grace_seconds: float = 0.0) -> None:
    """Kill all that descends from a process, by default this one. A grace begins with SIGTERM."""
    import psutil  # here, since every module that a process holds makes its forks slower

    how = signal.SIGTERM if grace_seconds else signal.SIGKILL
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        while True:
            signalled = []
            for process in parent.children(recursive=True):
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


def describe_ending(status: int) -> str:
    """`status` is an exit code, or a signal's number negated."""
    return f"signal {-status} ({signal.strsignal(-status)})" if status < 0 else f"status {status}"


def flush_c_streams() -> None:
    _LIBC.fflush(None)


@contextmanager
def on_one_core(pids: Sequence[int]) -> Iterator[None]:
    """Keep this thread and those processes on one core, where they take turns five times faster."""
    if not pids or not hasattr(os, "sched_setaffinity"):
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
