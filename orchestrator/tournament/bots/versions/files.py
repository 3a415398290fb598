"""Gathers the files of a version, and freezes them."""

import glob
import hashlib
import os
import stat
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from orchestrator.store.versions import HiddenFile
from orchestrator.tournament.bots.frozen import Member
from orchestrator.tournament.bots.originals import (
    MAX_FILES,
    NODE_MODULES,
    Originals,
    TooLarge,
    fits,
    is_hidden,
    sha256_of,
)
from orchestrator.tournament.bots.seats.unfrozen_files import has_content
from orchestrator.tournament.bots.versions.project import Project


class Gathered(NamedTuple):
    root: Path
    members: dict[str, Member]
    fields: dict[str, Any]  # those that every kind of `Version` has
    identity: list[object]  # what the version's digest covers; moving all files together keeps it


class BotFiles:
    """Paths are absolute. `home` is the bot's own folder; hashed paths are relative to it."""

    def __init__(self, home: Path, originals: Originals) -> None:
        self.home, self.originals, self.project = home, originals, Project(home, originals)
        self.members: dict[Path, Member] = {}  # by their real paths
        self.links: dict[Path, Path] = {}  # with their real targets; itself if it is used in place
        self.pinned: set[Path] = set()  # opened by absolute path, so a copy would be unused
        self.searched: set[str] = set()  # globs
        self.built: set[Path] = set()  # the members that a build has made
        self._placeholders: dict[Path, int] = {}  # with their times
        self.folders: set[Path] = set()
        self._bytes = 0

    def add(self, path: Path, reason: str) -> None:
        """A folder is added empty, and a path that does not exist is passed over."""
        if (place := self.follow(path)) and place not in self.members:
            status = (source := self.originals.source(place)).stat()
            if not self._has_room(1, status.st_size):
                raise TooLarge(path)
            mode = stat.S_IMODE(status.st_mode)
            self.members[place] = Member(source.read_bytes(), reason, status.st_mtime_ns, mode)
            self._bytes += status.st_size

    def add_matches(self, pattern: str, reason: str) -> bool:
        """Add what a glob matches, and say whether there is any."""
        self.searched.add(pattern)
        paths = self.sweep(self.originals.contents(pattern))
        for path in paths:
            (self.add_packages if path.name == NODE_MODULES else self.add)(path, reason)
        return bool(paths)

    def add_unless_guarded(self, reasons: Mapping[Path, str]) -> list[Path]:
        """For files that the bot only might need. Returns those that are guarded, or too large."""
        places = {self.follow(path): reason for path, reason in reasons.items()}
        new = [p for p in places if p and p not in self.members and not self.is_hidden(p)]
        guarded = self.project.guarded(new)
        for place in new:
            if place not in guarded and self._has_room(1, self.originals.size(place)):
                self.add(place, places[place])
        return sorted(place for place in new if place not in self.members)

    def add_packages(self, folder: Path, reason: str) -> None:
        """Add a node_modules folder whole, or use it in place if it would pass the size limit."""
        paths = list(islice(self.originals.packages_in(folder, self.home), MAX_FILES + 1))
        if self._has_room(len(paths), sum(map(self.originals.size, paths))):
            # A workspace links to the project's own packages, whose ignored files stay guarded.
            top = self.project.top if self.project.has_git else None
            places = {path: self.originals.resolve(path) for path in paths}
            own = {
                p for p, at in places.items() if top in at.parents and NODE_MODULES not in at.parts
            }
            self.add_unless_guarded(dict.fromkeys(own, reason))
            for path in (folder, *(places.keys() - own)):
                self.add(path, reason)
        else:
            place = self.originals.resolve(folder.parent) / folder.name
            # What the command names in there must not be copied beside the link, or through it.
            self.members = {p: m for p, m in self.members.items() if place not in p.parents}
            self.links = {p: to for p, to in self.links.items() if place not in p.parents}
            self.folders = {p for p in self.folders if not p.is_relative_to(place)}
            self.links[place] = place

    def add_placeholder(self, path: Path) -> None:
        if place := self.follow(path):
            self._placeholders[place] = self.originals.source(place).stat().st_mtime_ns

    def in_folder(self, folder: Path, reason: str) -> dict[Path, str]:
        """What the bot might need of a folder. Its node_modules are added at once."""
        self.searched.add(f"{glob.escape(str(self.originals.resolve(folder)))}/**")
        paths = self.sweep(self.originals.walk(folder))
        for packages in (path for path in paths if path.name == NODE_MODULES):
            self.add_packages(packages, reason)
        return dict.fromkeys([folder, *paths], reason)

    def sweep(self, found: Iterable[Path]) -> list[Path]:
        """It gives up early on a folder that is far too large. A node_modules comes last."""
        if len(paths := list(islice(found, 2 * MAX_FILES))) == 2 * MAX_FILES:
            raise TooLarge(paths[-1])
        return sorted(paths, key=lambda path: path.name == NODE_MODULES)

    def pin(self, path: Path) -> None:
        if has_content(path):
            self.pinned.add(path)

    def follow(self, path: Path) -> Path | None:
        """The real path, if it is a file's. The links and folders on the way join the version."""
        for place in self.originals.route(path):
            if place in self.folders:
                continue
            if self.links.get(place) == place or self.originals.ownership.is_linked(place):
                self.links[place] = place
                return None
            if os.path.islink(source := self.originals.source(place)):
                self.links[place] = self.originals.resolve(place)
            elif os.path.isdir(source):
                self.folders.add(place)
        return self.originals.resolve(path) if self.originals.is_file(path) else None

    def is_hidden(self, place: Path) -> bool:
        """Whether the file has a hidden path, or is reached through a link that has one."""
        links = (link for link, target in self.links.items() if place.is_relative_to(target))
        return place not in self.built and any(is_hidden(self.seen(p)) for p in (place, *links))

    def seen(self, path: Path | str) -> str:
        """The path relative to the bot's own folder."""
        return os.path.relpath(path, self.home)

    def freeze(self, cwd: Path) -> Gathered:
        # A run cannot record a name that is not text, so such a file is not even there by name.
        empty = filter(_is_text, self._placeholders.keys() - self.members.keys())
        placeholders = {place: self._placeholders[place] for place in empty}
        entries = [*self.members, *placeholders, *self.links]
        occupied = {up for path in (*entries, *self.folders, cwd, self.home) for up in path.parents}
        folders = set(filter(_is_text, self.folders - occupied))
        parents = (path.parent for path in entries)
        root = Path(os.path.commonpath({cwd, self.home, *folders, *parents}))

        def stored(path: Path) -> str:
            return str(path.relative_to(root))

        members, hidden = {}, {}
        identity: list[object] = [*sorted(map(sha256_of, self.pinned))]
        for path, member in sorted(self.members.items(), key=lambda item: self.seen(item[0])):
            sha256 = hashlib.sha256(member.content).hexdigest()
            identity += [self.seen(path), sha256]
            if self.is_hidden(path):
                in_project = os.path.relpath(path, self.project.top)
                hidden[stored(path)] = HiddenFile(str(path), sha256, in_project)
            else:
                members[stored(path)] = member
        inner = ((link, to) for link, to in self.links.items() if link != to)
        identity += sorted((self.seen(link), self.seen(to)) for link, to in inner)
        escaped_root, searched = glob.escape(str(root)), filter(_is_text, self.searched)
        fields = {
            "origin": os.path.relpath(root),
            "cwd": stored(cwd),
            "folders": sorted(map(stored, folders)),
            "links": {
                stored(link): str(to) if to == link else os.path.relpath(to, link.parent)
                for link, to in sorted(self.links.items())
            },
            "executables": sorted(stored(p) for p, m in self.members.items() if m.mode & 0o111),
            "hidden": hidden,
            "placeholders": {stored(path): time for path, time in sorted(placeholders.items())},
            "pinned": {str(path): sha256_of(path) for path in sorted(self.pinned)},
            "searched": sorted(os.path.relpath(pattern, escaped_root) for pattern in searched),
        }
        return Gathered(root, members, fields, identity)

    def _has_room(self, files: int, size: int) -> bool:
        return fits(len(self.members) + files, self._bytes + size)


def _is_text(path: Path | str) -> bool:
    return str(path).encode(errors="replace").decode() == str(path)
