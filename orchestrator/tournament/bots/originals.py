"""Reads the user's files: as they are today, or as a git revision has them. It never writes."""

import fnmatch
import glob
import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from orchestrator.errors import ArenaError
from orchestrator.tournament.bots.ownership import Ownership, is_environment

MAX_BYTES = 256 << 20  # of one bot's files
MAX_FILES = 10_000
MAX_NAMED = 8  # files in a message
MAX_LINKS = 20  # in a row; more are taken to be a loop
NODE_MODULES = "node_modules"
VERSION_CONTROL = (".git*", ".hg*", ".svn", ".jj")
CACHES = ("__pycache__", ".cache")
TOOLS_STATE = (".*_cache", ".hypothesis", ".ipynb_checkpoints", ".gradle", ".idea", ".vscode")
LEFT_OUT = (*VERSION_CONTROL, *CACHES, *TOOLS_STATE, ".DS_Store", ".*.sw?", "*.log", "nohup.out")
_LEFT_OUT = re.compile("|".join(map(fnmatch.translate, LEFT_OUT)))


class TooLarge(ArenaError):
    def __init__(self, reached_at: Path | str) -> None:
        super().__init__(
            f"Its files are more than the {MAX_FILES:,} files or {MAX_BYTES >> 20} MB that a bot "
            f"may have. The limit was reached at {shown(reached_at)}."
        )


@dataclass(frozen=True)
class Originals:
    """Paths are absolute. `kept` and `checkout` are folders that stand for "/".

    A file in one of those takes the place of today's.
    """

    ownership: Ownership
    kept: str = ""  # the files that a bot has opened, as they were at that moment
    checkout: str = ""  # the files of a revision
    removed: frozenset[Path] = frozenset()  # today's files that the revision does not have
    unavailable: Mapping[Path, str] = field(default_factory=dict)  # with the message for each

    def route(self, path: Path, links: int = 0) -> tuple[Path, ...]:
        """Each folder, link and file on the way to the path. The last is its real path."""
        if path == path.parent:
            return (Path("/"),)
        if path not in self._routes:
            passed = self.route(path.parent, links)
            here = passed[-1].parent if path.name == ".." else passed[-1] / path.name
            if here in self.unavailable:
                raise ArenaError(self.unavailable[here])
            passed += (here,)
            if links < MAX_LINKS and os.path.islink(source := self.source(here)):
                passed += self.route(here.parent / os.readlink(source), links + 1)
            self._routes[path] = passed
        return self._routes[path]

    def resolve(self, path: Path) -> Path:
        return self.route(path)[-1]

    def source(self, place: Path) -> Path:
        """Where to read one of the places of a route."""
        for top in filter(None, (self.kept, self.checkout)):
            if os.path.lexists(f"{top}{place}"):
                return Path(f"{top}{place}")
        return Path(f"{self.checkout}{place}") if place in self.removed else place

    def is_committed(self, place: Path) -> bool:
        return bool(self.checkout) and os.path.lexists(f"{self.checkout}{place}")

    def is_file(self, path: Path) -> bool:
        return os.path.isfile(self.source(self.resolve(path)))

    def is_folder(self, path: Path) -> bool:
        return os.path.isdir(self.source(self.resolve(path)))

    def size(self, path: Path) -> int:
        return self.source(self.resolve(path)).stat().st_size if self.is_file(path) else 0

    def walk(self, folder: Path, with_hidden: bool = False) -> Iterator[Path]:
        """What lies under a folder and may count. It names a node_modules without entering it."""
        return self._walk(folder, with_hidden, lambda path: path.name != NODE_MODULES)

    def packages_in(self, folder: Path, home: Path) -> Iterator[Path]:
        """All of a node_modules, except that a workspace's link back to `home` is not entered."""
        return self._walk(folder, True, lambda path: not home.is_relative_to(self.resolve(path)))

    def matches(self, pattern: str, as_listed: bool = False) -> Iterator[Path]:
        """What matches an absolute glob. A bare `*` or `**` passes over what never counts.

        `as_listed` is for a bot's own listing, which has hidden files and logs too.
        """
        paths: Iterable[Path] = [Path("/")]
        for step in Path(pattern).parts[1:]:
            paths = self._matches_in(filter(self.is_folder, paths), step, as_listed)
        return (path for path in paths if self.is_file(path) or self.is_folder(path))

    def contents(self, pattern: str) -> Iterator[Path]:
        """The matches of a glob, each folder among them with what it holds."""
        for path in self.matches(pattern):
            yield path
            if self.is_folder(path) and not (is_environment(path) or path.name == NODE_MODULES):
                yield from self.walk(path)

    def _walk(
        self, folder: Path, with_hidden: bool, enters: Callable[[Path], bool]
    ) -> Iterator[Path]:
        """Breadth first, with links followed. What is installed is named, and not entered."""
        waiting, entered = [folder], set()
        for parent in waiting:
            if (real := self.resolve(parent)) in entered:
                continue
            entered.add(real)
            for name in self._names(real):
                path, is_installed = parent / name, self._is_installed(real / name)
                if not is_left_out(path) and (with_hidden or is_installed or not is_hidden(name)):
                    yield path
                    if not is_installed and self.is_folder(path) and enters(path):
                        waiting.append(path)

    def _is_installed(self, place: Path) -> bool:
        target = Path(os.path.realpath(place)) if os.path.islink(place) else place
        return self.ownership.is_linked(target) or not self.ownership.is_users(str(place))

    def _matches_in(self, folders: Iterable[Path], step: str, as_listed: bool) -> Iterator[Path]:
        for folder in folders:
            if step == "**":
                yield folder
                for path in self.walk(folder):
                    if not (is_environment(path) or path.name == NODE_MODULES):
                        yield path
            elif not glob.has_magic(step):
                yield folder / step
            else:
                for name in fnmatch.filter(self._names(self.resolve(folder)), step):
                    path = folder / name
                    never_counts = step == "*" and (is_left_out(path) or is_environment(path))
                    is_shown = as_listed and (not never_counts or os.path.isfile(path))
                    if is_shown or not (never_counts or name[0] == "." != step[0]):
                        yield path

    def _names(self, folder: Path) -> list[str]:
        names = set()
        for top in {"", self.kept, self.checkout}:
            with suppress(OSError):
                names.update(os.listdir(f"{top}{folder}"))
        return sorted(name for name in names if folder / name not in self.removed)

    @cached_property
    def _routes(self) -> dict[Path, tuple[Path, ...]]:
        return {}


def is_left_out(path: Path) -> bool:
    """Runs, version control, caches and logs."""
    is_run = os.path.exists(f"{path}/manifest.json") and os.path.exists(f"{path}/games")
    is_cache = os.path.exists(f"{path}/CACHEDIR.TAG") and not is_environment(path)
    return bool(_LEFT_OUT.match(path.name)) or is_run or is_cache


def is_hidden(name: str) -> bool:
    """`name` is relative. bots.toml is hidden too, since it may hold keys."""
    steps = name.partition(f"{NODE_MODULES}/")[0].split("/")
    return steps[-1] == "bots.toml" or any(step[:1] == "." and step.strip(".") for step in steps)


def fits(files: int, size: int) -> bool:
    return files <= MAX_FILES and size <= MAX_BYTES


def shown(path: Path | str) -> str:
    """For messages: relative if it is in the working directory."""
    relative = os.path.relpath(path)
    return os.path.normpath(path) if relative.startswith("../") else relative


def listed(paths: Sequence[Path | str]) -> str:
    """The first few, for a message."""
    others = f" and {len(paths) - MAX_NAMED:,} more" * (len(paths) > MAX_NAMED)
    return ", ".join(map(shown, paths[:MAX_NAMED])) + others


def sha256_of(path: Path) -> str:
    status = path.stat()
    return _sha256(path, status.st_ino, status.st_size, status.st_ctime_ns)


@lru_cache(10_000)
def _sha256(path: Path, *_version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
