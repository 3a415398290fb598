"""Keeps the files that a frozen bot creates, which would vanish with its temporary folder.

Just before one is opened, its name becomes a link to the same place beside the original bot.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

_origins: dict[Path, Path] = {}  # by frozen folder


def keep_written(frozen: Path, origin: Path) -> None:
    if not _origins:
        sys.addaudithook(_before_open)
    _origins[frozen.resolve()] = origin.absolute()


def _before_open(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open":
        return
    name, _, flags = arguments
    # An exclusive creation, as of a temporary file, would fail on a link.
    if isinstance(name, int) or flags & (os.O_CREAT | os.O_EXCL) != os.O_CREAT:
        return
    with suppress(OSError):
        path = Path(os.path.realpath(os.fsdecode(name)))
        frozen = next((folder for folder in path.parents if folder in _origins), None)
        if frozen and not path.exists():
            kept = _origins[frozen] / path.relative_to(frozen)
            kept.parent.mkdir(parents=True, exist_ok=True)
            path.parent.mkdir(parents=True, exist_ok=True)
            if os.access(kept.parent, os.W_OK):
                path.symlink_to(kept)
