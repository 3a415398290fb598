"""The lock that a run's one writer holds. The system frees it if the writer is killed."""

import fcntl
import os
from pathlib import Path

from filelock import FileLock

LOCK = ".lock"
PATIENCE = 1  # seconds, since `is_being_written` holds the lock for an instant


def writing_lock(run: Path) -> FileLock:
    return FileLock(run / LOCK, timeout=PATIENCE, thread_local=False)


def is_being_written(run: Path) -> bool:
    """Unlike `FileLock`, this writes nothing, so it also serves a reader who may not."""
    try:
        with os.fdopen(os.open(run / LOCK, os.O_RDONLY | os.O_NONBLOCK)) as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
