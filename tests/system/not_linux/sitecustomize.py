"""On PYTHONPATH, this takes from the arena's own code what only Linux has.

psutil and Ray keep /proc, since on other systems they have other ways.
"""

import ctypes
import os
import socket
import sys

import psutil

for name in [name for name in dir(os) if name.startswith(("sched_", "memfd_", "pidfd_"))]:
    delattr(os, name)
del socket.TCP_QUICKACK


def _is_ours(frame):
    while (
        frame and frame.f_globals.get("__name__", "").partition(".")[0] in sys.stdlib_module_names
    ):
        frame = frame.f_back
    return frame and "/orchestrator/" in frame.f_code.co_filename


def _hide_proc(path):
    name = str(path) if isinstance(path, str | os.PathLike) else ""
    if name.startswith(("/proc", "/dev/fd")) and _is_ours(sys._getframe(2)):
        raise FileNotFoundError(2, "No such file or directory", path)


def _audit(event, arguments):
    if event in ("open", "os.listdir", "os.scandir"):
        _hide_proc(arguments[0])


def _stat(path, *, _real=os.stat, **keywords):
    _hide_proc(path)
    return _real(path, **keywords)


def _symbol(library, name, _real=ctypes.CDLL.__getitem__):
    if name in ("prctl", "sched_getcpu") and _is_ours(sys._getframe(1)):
        raise AttributeError(name)
    return _real(library, name)


def _needs_root(*_):
    raise psutil.AccessDenied


psutil.net_connections = _needs_root
sys.addaudithook(_audit)
os.stat = _stat
ctypes.CDLL.__getitem__ = _symbol
