"""The notes on which of the user's files a bot has touched, and the undoing of its changes.

The file log is a file, so that it outlives a bot that crashes. Each of its entries is a
letter, a path and a NUL.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from orchestrator.text import digest

READ = "r"  # or found to exist
ABSENT = "a"
LISTED = "l"  # with a glob for its path
WROTE = "w"
CREATED = "c"  # this and the next only in place, where they are undone afterwards
SAVED = "s"


def read_file_log(path: Path) -> list[tuple[str, str]]:
    """Takes the entries out of the file_log."""
    if not path.stat().st_size:
        return []
    entries = os.fsdecode(path.read_bytes()).split("\0")[:-1]
    os.truncate(path, 0)
    return [(entry[0], entry[1:]) for entry in entries]


def undo_changes(entries: list[tuple[str, str]], backups: Path) -> None:
    for kind, name in reversed(entries):
        path, saved = Path(name), backup_of(name, backups)
        if kind == CREATED and path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif kind == CREATED:
            path.unlink(missing_ok=True)
        elif kind == SAVED:
            with suppress(PermissionError):  # then the bot could not change it either
                copy_any(saved, path)


def copy_any(source: Path, target: Path) -> None:
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)
    else:
        shutil.copy2(source, target)


def backup_of(path: str, backups: Path) -> Path:
    return backups / digest(path)
