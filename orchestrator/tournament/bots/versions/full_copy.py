"""A scratch copy of a whole project, in which a bot has every file that it could need."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Self

from orchestrator.outside.config import BOTS_FILE
from orchestrator.tournament.bots.mirror import Mirror
from orchestrator.tournament.bots.originals import (
    MAX_BYTES,
    MAX_FILES,
    NODE_MODULES,
    Originals,
    fits,
)
from orchestrator.tournament.bots.ownership import is_environment
from orchestrator.tournament.bots.versions.project import Project

TOO_LARGE = (
    f"its project has more than {MAX_BYTES >> 20} MB or {MAX_FILES:,} files, which is too much to "
    "check it against a full copy"
)


class FullCopy:
    """All of a project but its runs, caches and environments, for the first check."""

    def __init__(self, originals: Originals, paths: list[Path], scratch: Path) -> None:
        self._originals, self._paths = originals, paths
        self._files = set(map(originals.resolve, filter(originals.is_file, paths)))
        # A second name for each file that `add_to` made, which the bot cannot move or replace.
        self._added: dict[Path, Path] = {}
        self._folder = scratch / "second-names"  # it outlasts a seat, and serves the latest copy

    @classmethod
    def of(cls, project: Project, scratch: Path, also: Iterable[Path] = ()) -> Self | None:
        """None if it would be too large. `scratch` is the folder that will hold the copies."""
        originals, size = replace(project.originals, unavailable={}), 0
        paths: list[Path] = []
        for path in chain(originals.walk(project.top, with_hidden=True), also):
            is_installed = is_environment(path) or not originals.ownership.is_users(str(path))
            if not (is_installed or path.name in (NODE_MODULES, BOTS_FILE.name)):
                paths.append(path)
                if not fits(len(paths), size := size + originals.size(path)):
                    return None
        return cls(originals, paths, scratch)

    def has_more_than(self, places: Iterable[Path]) -> bool:
        return bool(self._files.difference(places))

    def add_to(self, top: str) -> None:
        """Copy in what the folder, which stands for "/", lacks."""
        lacking = [place for place in self._files if not os.path.lexists(f"{top}{place}")]
        Mirror(top, self._originals).copy(self._paths)
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir()
        self._added = {}
        for number, place in enumerate(lacking):
            with suppress(OSError):  # it could not be read
                os.link(f"{top}{place}", name := self._folder / str(number))
                self._added[name] = place

    def read(self) -> list[Path]:
        """The originals of the added files that have since been read, going by their access times.

        On a file system that keeps no such times, that is all of them.
        """
        unread = {name for name in self._added if not name.stat().st_atime}
        if probe := next(filter(os.path.getsize, unread), None):
            probe.chmod(0o600)
            probe.read_bytes()
            unread = unread if probe.stat().st_atime else set()
        return sorted(place for name, place in self._added.items() if name not in unread)
