"""Changes to a bot's files that Python does not report, as compiled code and children make them."""

import os
import re
import stat
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from orchestrator.tournament.bots.code import Code, Member, pack

_OF_DATABASE = re.compile(r"-(wal|shm|journal)$")  # the endings of SQLite's files beside a database


class Originals:
    """A bot's files as they were before its first game, as far as they are known by then."""

    def __init__(self) -> None:
        self._started = time.time_ns()
        self._files: dict[Path, tuple[Member, int]] = {}  # with their modes
        self._listings: dict[Path, set[Path]] = {}

    def keep(self, paths: Collection[Path], folders: Iterable[Path]) -> None:
        """Read those files, unless they have changed already, and list their folders too."""
        for path in paths:
            with suppress(OSError):
                if path not in self._files and not self._was_touched(path):
                    status = path.stat()
                    member = Member(path.read_bytes(), "", status.st_mtime_ns)
                    self._files[path] = member, stat.S_IMODE(status.st_mode)
        for folder in {*folders, *(path.parent for path in paths)} - self._listings.keys():
            with suppress(OSError):
                self._listings[folder] = set(folder.iterdir())

    def changed(self, paths: Iterable[Path], undone: set[Path]) -> set[Path]:
        """The files that have changed since, by whoever's hand. `paths` are further candidates.

        What has been `undone` is left out. It is the user's again, and a database always was.
        """
        found = {path for path in paths if path not in self._files and self._was_touched(path)}
        for path, (member, _) in self._files.items():
            with suppress(OSError):
                if not path.exists() or (
                    self._was_touched(path) and path.read_bytes() != member.content
                ):
                    found.add(path)
        for folder, before in self._listings.items():
            with suppress(OSError):
                for new in set(folder.iterdir()) - before:
                    found.update(filter(os.path.isfile, [new, *new.rglob("*")]))
        return {
            path
            for path in found
            if (path.suffix != ".log" or self._is_new(path))
            and undone.isdisjoint([path, Path(_OF_DATABASE.sub("", str(path))), *path.parents])
        }

    def has_unsaved_changes(self, undone: set[Path]) -> bool:
        """Whether a file of the listed folders has changed or gone, and cannot be put back."""
        listed = set().union(*self._listings.values()) - undone
        return any(
            not os.path.lexists(path) or (path.is_file() and self._was_touched(path))
            for path in listed
            if not self.is_known(path)
        )

    def is_saved(self, path: Path) -> bool:
        return path in self._files

    def is_known(self, path: Path) -> bool:
        """Whether `restore` can put it back as it was."""
        return path in self._files or self._is_new(path)

    def rewind(self, code: Code, paths: Iterable[Path]) -> Code:
        """The version as it was before those files changed. It is only good for a trial."""
        members = code.members()
        for path in filter(self.is_known, paths):
            members.pop(name := os.path.relpath(path, code.origin), None)
            if path in self._files:
                members[name] = self._files[path][0]
        executables = [name for name in code.version.executables if name in members]
        version = msgspec.structs.replace(code.version, executables=executables)
        return replace(code, version=version, archive=pack(members))

    def restore(self, path: Path) -> None:
        if path in self._files:
            member, mode = self._files[path]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(member.content)
            path.chmod(mode)
            os.utime(path, ns=(member.changed_at, member.changed_at))
            return
        path.unlink(missing_ok=True)
        with suppress(OSError):  # a folder is not empty yet
            for folder in filter(self._is_new, path.parents):
                folder.rmdir()

    def _was_touched(self, path: Path) -> bool:
        return path.exists() and path.stat().st_ctime_ns >= self._started

    def _is_new(self, path: Path) -> bool:
        steps = (step for step in (path, *path.parents[:-1]) if step.parent in self._listings)
        return any(step not in self._listings[step.parent] for step in steps)
