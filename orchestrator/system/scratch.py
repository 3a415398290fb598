"""Temporary files and folders. The next run clears a folder whose owner was killed."""

import fcntl
import os
import shutil
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

# On a network file system, a folder's lock holds on one machine only. So each clears only its own.
PREFIX = f"arena-games-{zlib.crc32(os.fsencode(os.uname().nodename)):08x}-"


class Scratch:
    """The folder is in use for as long as its owner holds a lock on it."""

    def __init__(self, parent: Path | None = None) -> None:
        parent = parent or Path(tempfile.gettempdir()).resolve()
        for folder in parent.glob(f"{PREFIX}*"):
            _clear_if_abandoned(folder)
        # It gets the name that others look for only once it is locked.
        new = Path(tempfile.mkdtemp(prefix="arena-new-", dir=parent))
        self._lock = os.open(new, os.O_RDONLY)
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        self.path = new.rename(parent / new.name.replace("arena-new-", PREFIX))

    def close(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        os.close(self._lock)


def can_run_programs() -> bool:
    """False if the temporary folder's file system is mounted `noexec`."""
    return not os.statvfs(tempfile.gettempdir()).f_flag & getattr(os, "ST_NOEXEC", 0)


def temporary_log() -> BinaryIO:
    """A file with no name, to which every write appends."""
    file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
    fcntl.fcntl(file, fcntl.F_SETFL, os.O_APPEND)
    return file


def _clear_if_abandoned(folder: Path) -> None:
    with suppress(OSError):
        lock = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if os.fstat(lock).st_uid == os.getuid():
                shutil.rmtree(folder)
        finally:
            os.close(lock)
