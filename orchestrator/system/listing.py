"""Listing a folder unnoticed, and seeing when another program last listed it."""

import os
import time
from contextlib import suppress
from pathlib import Path

_UNNOTICED = getattr(os, "O_NOATIME", 0)  # only Linux has it


def names_in(folder: Path) -> list[str]:
    """Leaves the folder's access time as it is, where the system allows that."""
    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | _UNNOTICED)
    except PermissionError:  # only the owner may ask for that
        return os.listdir(folder)  # noqa: PTH208
    try:
        return os.listdir(descriptor)  # noqa: PTH208
    finally:
        os.close(descriptor)


def seconds_since_listed(folder: Path) -> float:
    """By its access time. On a file system that keeps none, it seems long ago."""
    # Linux records only the first access after a change, and this counts as a change.
    with suppress(PermissionError):
        folder.chmod(folder.stat().st_mode)
    return abs(time.time() - folder.stat().st_atime)
