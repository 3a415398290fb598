"""A run's manifest, open for adding bots. Any number of processes may have one at once."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock

from orchestrator.errors import ArenaError
from orchestrator.store.drafts import write_atomically, writing_to
from orchestrator.store.manifest import (
    ADDITIONS,
    FORMAT,
    MANIFEST,
    Addition,
    FrozenBot,
    Manifest,
    archive_path,
    manifest_stamp,
    new_edition,
    read_manifest,
)
from orchestrator.store.versions import Version, archive_mode


class Roster:
    """Opens the run at `path`, or creates it if the folder is new or empty."""

    def __init__(self, path: Path, game: str) -> None:
        # Keep an absolute path, since a bot in this process may change directory.
        self.path, self._folder = path, path.absolute()
        self._lock = FileLock(self._folder / ".bots.lock")
        if path.is_file():
            raise ArenaError(f"{path} is a file, and a run is a folder. Name a new folder.")
        with writing_to(path):
            path.mkdir(parents=True, exist_ok=True)
            if any(path.glob("[!.]*")) and not (path / MANIFEST).exists():
                raise ArenaError(f"{path} holds other files and is not a run. Name a new folder.")
            with self._lock:
                if not (path / MANIFEST).exists():
                    new = Manifest(FORMAT, game, edition=new_edition())
                    write_atomically(path / MANIFEST, new.encode())
                self.manifest, self._stamp = read_manifest(path), manifest_stamp(path)
        if self.manifest.game != game:
            raise ArenaError(f"{path} is a run of {self.manifest.game!r}, another game.")

    def refresh(self) -> None:
        """Take up the bots that other processes have added."""
        if (stamp := manifest_stamp(self._folder)) != self._stamp:
            stored, self._stamp = read_manifest(self._folder), stamp
            self.manifest.versions |= stored.versions
            self.manifest.bots |= stored.bots

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Inside, the manifest has every bot, and no other process adds one. It may be nested."""
        with writing_to(self.path), self._lock:
            self.refresh()
            yield

    def add(self, label: str, bot: FrozenBot, version: Version, archive: bytes) -> None:
        """Store what the run lacks of this bot. The manifest's file is not rewritten."""
        with self.locked():
            # The same files, frozen from another folder, have the same digest but other paths in
            # their archive. Keep the first archive, which the manifest describes.
            path = archive_path(self._folder, bot.code)
            if bot.code in self.manifest.versions and path.exists():
                if label in self.manifest.bots:
                    return
                version = self.manifest.versions[bot.code]
            else:
                path.parent.mkdir(exist_ok=True)
                write_atomically(path, archive, archive_mode(archive))
            bot = self.manifest.bots.get(label, bot)
            _append_line(self._folder / ADDITIONS, Addition(label, bot, version))
            self.manifest.versions[bot.code], self.manifest.bots[label] = version, bot
            self._stamp = manifest_stamp(self._folder)

    def save_manifest(self) -> None:
        """Only for the run's one writer, since it overwrites every key."""
        with self.locked():
            write_atomically(self._folder / MANIFEST, self.manifest.encode())
            (self._folder / ADDITIONS).unlink(missing_ok=True)
            self._stamp = manifest_stamp(self._folder)

    @property
    def has_additions(self) -> bool:
        """Whether the manifest's file lacks some bots."""
        return (self._folder / ADDITIONS).exists()


def _append_line(path: Path, addition: Addition) -> None:
    line = msgspec.json.encode(addition) + b"\n"
    with path.open("a+b") as file:
        file.seek(max(file.tell() - 1, 0))
        if file.read() not in (b"", b"\n"):  # a process was killed in the middle of its line
            write_atomically(path, b"".join(path.read_bytes().rpartition(b"\n")[:2]) + line)
            return
        file.write(line)
        file.flush()
        os.fsync(file.fileno())
