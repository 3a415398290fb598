"""Letting two folders change places in one step."""

import ctypes
import errno
import os
import sys
from pathlib import Path

_EXCHANGE = 2  # RENAME_EXCHANGE on Linux, and RENAME_SWAP on macOS
_FUNCTION, _WORKING_FOLDER = (
    ("renameatx_np", -2) if sys.platform == "darwin" else ("renameat2", -100)
)


def exchange(one: Path, other: Path) -> None:
    """Raises OSError on a file system that cannot do this, such as NFS."""
    rename = getattr(ctypes.CDLL(None, use_errno=True), _FUNCTION, None)
    if rename is None:
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))
    if rename(_WORKING_FOLDER, bytes(one), _WORKING_FOLDER, bytes(other), _EXCHANGE):
        raise OSError(code := ctypes.get_errno(), os.strerror(code))
