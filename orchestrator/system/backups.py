"""Backups of files that a process is about to change, so that another can undo the changes.

They are kept in a folder, with a journal. Each entry of the journal is a letter, a path and a NUL.
"""

import hashlib
import os
import shutil
from contextlib import suppress
from pathlib import Path

JOURNAL = "journal"
CREATED, SAVED = "c", "s"


class Backups:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known: set[str] = set()

    def save(self, path: str) -> None:
        """Call it before each change. If `path` is a link, the link is saved."""
        if path in self._known:
            return
        self._known.add(path)
        if exists := os.path.lexists(path):
            _copy(Path(path), saved := self.place_for(path))
            if not os.path.lexists(saved):  # a device or a pipe
                return
        with (self._folder / JOURNAL).open("ab") as journal:
            journal.write(os.fsencode(f"{SAVED if exists else CREATED}{path}\0"))

    def undo(self) -> None:
        if not (journal := self._folder / JOURNAL).exists():
            return
        for entry in reversed(os.fsdecode(journal.read_bytes()).split("\0")[:-1]):
            kind, path, saved = entry[0], Path(entry[1:]), self.place_for(entry[1:])
            with suppress(PermissionError):  # the process could not have changed it either
                if kind == CREATED or path.is_symlink() or saved.is_symlink():
                    remove(path)
                if kind == SAVED:
                    _copy(saved, path)
        journal.unlink()

    def place_for(self, path: str) -> Path:
        return self._folder / hashlib.sha256(os.fsencode(path)).hexdigest()


def undo_all(parent: Path) -> None:
    """Restore the backups in every folder directly under `parent`."""
    for journal in parent.glob(f"*/{JOURNAL}"):
        Backups(journal.parent).undo()


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _copy(source: Path, target: Path) -> None:
    if source.is_dir() and not source.is_symlink():
        target.mkdir(exist_ok=True)
        for entry in source.iterdir():
            _copy(entry, target / entry.name)
    elif source.is_symlink() or source.is_file():
        if source.is_symlink():
            remove(target)
        shutil.copy2(source, target, follow_symlinks=False)
