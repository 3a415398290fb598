"""Gathers the files of a version, and freezes them."""

import glob
import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from orchestrator.outside.config import BOTS_FILE
from orchestrator.store.versions import HiddenFile
from orchestrator.tournament.bots.code import Member, TooLarge, check_size
from orchestrator.tournament.bots.ownership import Ownership

VERSION_CONTROL = (".git*", ".hg*", ".svn", ".jj")
CACHES = ("__pycache__", ".cache")
TOOLS_STATE = (".*_cache", ".hypothesis", ".ipynb_checkpoints", ".gradle", ".idea", ".vscode")
LEFT_OUT = (*VERSION_CONTROL, *CACHES, *TOOLS_STATE, ".DS_Store", ".*.sw?", "*.log", "nohup.out")


class Frozen(NamedTuple):
    root: Path
    members: dict[str, Member]
    fields: dict[str, Any]  # those that every kind of `Version` has
    identity: list[object]  # what `Code.digest` covers; moving all files together keeps it


class BotFiles:
    """Paths are absolute. `home` is the bot's own folder; hashed paths are relative to it."""

    def __init__(self, home: Path, ownership: Ownership) -> None:
        self.home, self.ownership = home, ownership
        self.reasons: dict[Path, str] = {}  # why each file is included, by its real path
        self.pinned: set[Path] = set()  # opened by absolute path, so a copy would be unused
        self.too_large: dict[Path, str] = {}  # files that it read but that did not fit, and why
        self.searched: set[str] = set()  # globs
        self._links: dict[Path, Path] = {}  # with their real targets
        self._used_in_place: set[Path] = set()  # folders, such as virtual environments
        self._folders: set[Path] = set()
        self._swept: set[Path] = set()
        self._bytes = 0

    def add(self, path: Path, reason: str) -> None:
        """Anything but an existing file is passed over."""
        if os.path.isfile(path) and (real := self.follow(path)) not in self.reasons:
            size = self._bytes + real.stat().st_size
            try:
                check_size(len(self.reasons) + 1, size)
            except TooLarge as error:
                raise TooLarge(f"{error} The limit was reached at {shown(path)}.") from None
            self.reasons[real], self._bytes = reason, size

    def add_empty_folder(self, path: Path) -> None:
        if os.path.isdir(path):
            self._folders.add(self.follow(path))

    def add_folder(self, path: Path, reason: str) -> None:
        """Add a folder with all its contents, except those for which `is_left_out` is true."""
        self.searched.add(f"{glob.escape(str(self.follow(path)))}/**")
        waiting = [path]
        for folder in map(self.follow, waiting):
            if folder in self._swept:
                continue
            self._swept.add(folder)
            self._folders.add(folder)
            try:
                check_size(len(self._swept), 0)
            except TooLarge as error:
                raise TooLarge(f"{error} The limit was reached at {shown(folder)}.") from None
            for entry in sorted(folder.iterdir()):
                if is_left_out(entry) or entry.name == BOTS_FILE.name:
                    continue
                if is_environment(entry) or not self.ownership.is_users(str(entry.resolve())):
                    self.use_in_place(entry)
                elif entry.name == "node_modules":
                    self.add_packages(entry, reason)
                elif entry.is_dir():
                    waiting.append(entry)
                else:
                    self.add(entry, reason)

    def add_packages(self, folder: Path, reason: str) -> None:
        """Add a node_modules folder, or use it in place if it would pass the size limit."""
        self.use_in_place(folder)
        with self.if_they_fit():
            self.add_folder(folder, reason)
            self._used_in_place = self._used_in_place - {folder}

    def use_in_place(self, path: Path) -> None:
        self._used_in_place.add(path)

    def pin(self, path: Path) -> None:
        if has_content(path):
            self.pinned.add(path)

    def drop(self, path: Path) -> None:
        self.reasons.pop(path.resolve(), None)

    @contextmanager
    def if_they_fit(self) -> Iterator[None]:
        """What the block adds is taken back if it passes the limit."""
        before = {
            name: v.copy() if isinstance(v, set | dict) else v for name, v in vars(self).items()
        }
        try:
            yield
        except TooLarge:
            vars(self).update(before)

    def follow(self, path: Path) -> Path:
        """The real path. The links and folders on the way to it become part of the version."""
        here = Path("/")
        for step in path.parts[1:]:
            if step == "..":
                self._folders.add(here)
                here = here.parent
            elif (here := here / step).is_symlink():
                here = self._links.setdefault(here, here.resolve())
        return here

    def freeze(self, cwd: Path, also_within: Iterable[Path] = ()) -> Frozen:
        started_in = Path.cwd()
        links = self._links | {path: path for path in self._used_in_place}
        parents = (path.parent for path in (*self.reasons, *links, *self._links.values()))
        root = Path(os.path.commonpath({cwd, self.home, *self._folders, *parents, *also_within}))

        def stored(path: Path) -> str:
            return str(path.relative_to(root))

        members, hidden = {}, {}
        identity: list[object] = [*sorted(map(sha256_of, self.pinned))]
        for path, reason in sorted(self.reasons.items(), key=lambda item: self.seen(item[0])):
            content = path.read_bytes()
            sha256 = hashlib.sha256(content).hexdigest()
            identity += [self.seen(path), sha256]
            if self._is_hidden(path):
                hidden[stored(path)] = HiddenFile(str(path), sha256)
            else:
                members[stored(path)] = Member(content, reason, path.stat().st_mtime_ns)
        identity += sorted((self.seen(link), self.seen(to)) for link, to in self._links.items())
        occupied = {folder for path in (*self.reasons, *self._folders) for folder in path.parents}
        escaped_root = glob.escape(str(root))
        fields = {
            "origin": os.path.relpath(root, started_in),
            "cwd": stored(cwd),
            "folders": sorted(map(stored, self._folders - occupied)),
            "links": {
                stored(link): str(to) if to == link else os.path.relpath(to, link.parent)
                for link, to in sorted(links.items())
            },
            "executables": sorted(
                stored(path) for path in self.reasons if os.access(path, os.X_OK)
            ),
            "hidden": hidden,
            "pinned": {str(path): sha256_of(path) for path in sorted(self.pinned)},
            "searched": sorted(os.path.relpath(pattern, escaped_root) for pattern in self.searched),
        }
        return Frozen(root, members, fields, identity)

    def seen(self, path: Path | str) -> str:
        """The path relative to the bot's own folder."""
        return os.path.relpath(path, self.home)

    def _is_hidden(self, path: Path) -> bool:
        """Whether the file has a hidden path, or is reached through a link that has one."""
        links = (link for link, target in self._links.items() if path.is_relative_to(target))
        ways = (self.seen(way).partition("node_modules/")[0] for way in (path, *links))
        steps = (step for way in ways for step in way.split("/") if step not in (".", ".."))
        return path.name == BOTS_FILE.name or any(step.startswith(".") for step in steps)


def is_left_out(path: Path) -> bool:
    """Runs, version control, caches and logs."""
    if any(fnmatch(path.name, pattern) for pattern in LEFT_OUT):
        return True
    is_run = _holds(path, "manifest.json") and _holds(path, "games")
    return is_run or (_holds(path, "CACHEDIR.TAG") and not is_environment(path))


def is_environment(path: Path) -> bool:
    return _holds(path, "pyvenv.cfg") or _holds(path, "conda-meta")


def has_content(path: Path | str) -> bool:
    """An empty file that is reached by its absolute path is a flag or a lock, and not data."""
    return os.path.isfile(path) and os.stat(path).st_size > 0


def matches(pattern: str) -> Iterator[Path]:
    """The paths that match an absolute glob."""
    return map(Path, glob.iglob(pattern, recursive=True))


def sha256_of(path: Path) -> str:
    status = path.stat()
    return _sha256(path, status.st_ino, status.st_size, status.st_ctime_ns)


def shown(path: Path | str) -> str:
    """For messages: relative if it is in the working directory."""
    relative = os.path.relpath(path)
    return os.path.normpath(path) if relative.startswith("../") else relative


@lru_cache(10_000)
def _sha256(path: Path, *_version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _holds(folder: Path, name: str) -> bool:
    return os.access(folder / name, os.F_OK)
