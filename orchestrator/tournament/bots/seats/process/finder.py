"""Makes `import` take the user's modules from the bot's copy, however the originals are found."""

import os
import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
from importlib.machinery import ModuleSpec, PathFinder, all_suffixes
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType

from orchestrator.tournament.bots.seats.process.messages import Launch
from orchestrator.tournament.bots.seats.process.watcher import Watcher

ENDINGS = [f"{start}{suffix}" for start in ("", "/__init__") for suffix in all_suffixes()]


class Finder:
    def __init__(self, launch: Launch, watcher: Watcher) -> None:
        self._launch, self._watcher, self._is_users = launch, watcher, launch.ownership.is_users
        self._first_path: set[str] = set()

    def install(self) -> None:
        self._first_path = set(sys.path)
        sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = self._among_built_in(name) or self._among_recorded(name)
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if spec is None and finder is PathFinder:
                spec = self.search(name, path or sys.path)
            elif spec is None and hasattr(finder, "find_spec"):
                spec = finder.find_spec(name, path, target)
        if spec is None:
            self._note_absent(name, path or sys.path)
            spec = PathFinder.find_spec(name, path)  # as Python would next, among the originals
        return spec and self._moved_into_copy(spec)

    def search(self, name: str, folders: Iterable[str]) -> ModuleSpec | None:
        """As `PathFinder`, with each of the user's folders replaced by its place in the copy."""
        folders, stem = list(map(self._in_copy, folders)), name.rpartition(".")[2]
        own = [folder for folder in folders if folder.startswith(self._launch.copy)]
        for folder in own if self._launch.originals else ():
            if self._is_users(f"{folder.removeprefix(self._launch.copy)}/{stem}"):
                for ending in ENDINGS:
                    self._watcher.bring(f"{folder}/{stem}{ending}")
                sys.path_importer_cache.pop(folder, None)
        # Search by the last part, since a namespace package would need its parent imported.
        spec = PathFinder.find_spec(stem, folders)
        if spec and spec.loader:
            return PathFinder.find_spec(name, folders)
        if spec:  # a plain list keeps it from computing its folders anew from sys.path
            spec.name, inner = name, spec.submodule_search_locations or ()
            spec.submodule_search_locations = list(inner)
        return spec

    def _among_built_in(self, name: str) -> ModuleSpec | None:
        stem = Path(self._launch.built_in, *name.split("."))
        if self._built_in_files & {Path(f"{stem}.py"), stem / "__init__.py"}:
            return PathFinder.find_spec(name, [str(stem.parent)])
        return None

    def _among_recorded(self, name: str) -> ModuleSpec | None:
        if name not in self._launch.modules:
            return None
        home, stem = os.path.split(self._in_copy(self._launch.modules[name]))
        if stem != name:  # an editable install may give a folder another name
            found = self.search(stem, [home])
            return found and spec_from_file_location(name, found.origin)
        folders = [] if self._launch.originals else self._own_among(sys.path)
        if home not in folders:  # the bot may pick its folder by its parameters
            self._note_absent(name, set(sys.path) - self._first_path)
        return self.search(name, [*folders, home])

    def _moved_into_copy(self, spec: ModuleSpec) -> ModuleSpec | None:
        """An editable install, for one, answers with an original."""
        inner = list(spec.submodule_search_locations or ())
        places = [spec.origin] if spec.has_location and spec.origin else inner
        copies = list(map(self._in_copy, places))
        if copies == places:
            return spec
        if not any([*map(os.path.exists, copies)]):  # testing for each brings it into a mirror
            raise ModuleNotFoundError(f"No module named {spec.name!r}", name=spec.name)
        if spec.has_location:
            return spec_from_file_location(spec.name, copies[0])
        spec.submodule_search_locations = copies
        return spec

    def _in_copy(self, path: str) -> str:
        if not self._is_users(absolute := os.path.abspath(path)):
            return path
        is_ours = absolute.startswith(os.path.dirname(self._launch.copy))
        return absolute if is_ours else self._launch.copy + absolute

    def _own_among(self, folders: Iterable[str]) -> list[str]:
        return [f for f in map(self._in_copy, folders) if f.startswith(self._launch.copy)]

    def _note_absent(self, name: str, folders: Iterable[str]) -> None:
        for folder in self._own_among(folders):
            self._watcher.note_absent(f"{folder}/{name.rpartition('.')[2]}")

    @cached_property
    def _built_in_files(self) -> set[Path]:
        with self._watcher.paused():
            return set(Path(folder).rglob("*.py")) if (folder := self._launch.built_in) else set()
