"""Imports a bot as plain `python` would, but from its frozen copy if it has one."""

import os
import pickle
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from orchestrator.errors import ArenaError
from orchestrator.tournament.bots.process.messages import Launch
from orchestrator.tournament.bots.process.watcher import Watcher

SPARE_NAME = "__bot__"  # for a folder's package, and for a file whose own name will not do


def enter(launch: Launch, watcher: Watcher) -> None:
    os.chdir(launch.cwd)
    os.environ["PWD"] = launch.cwd
    if launch.main:
        main = Path(launch.main)
        sys.argv[:] = [launch.main]
        sys.path[:0] = dict.fromkeys(map(str, (main.resolve().parent, main.parent)))
    sys.path += [launch.cwd, *launch.path]
    finder = _Finder(launch, watcher)
    sys.meta_path[:] = [finder, *sys.meta_path, _NotFound(finder)]
    # Write no bytecode among the user's files. In a copy, it saves compiling for each game.
    sys.dont_write_bytecode = not launch.copy
    watcher.start()


def preload(launch: Launch) -> None:
    for name in launch.preload:
        with suppress(Exception):  # the bot meets the same error if it imports the module itself
            import_module(name)


def load_class(launch: Launch, base: type) -> Any:
    if launch.pickled:
        bot = pickle.loads(launch.pickled)
    elif launch.module:
        bot = getattr(import_module(launch.module), launch.class_name)
    else:
        bot = bot_class_in(_import_main(Path(launch.main), launch.cwd), base)
    if launch.overrides:
        from orchestrator.tournament.bots.session import apply_overrides

        apply_overrides(launch.overrides)
    return bot


def bot_class_in(module: ModuleType, base: type) -> Any:
    """The one bot that the module defines, or else the one that it imports."""
    classes = [value for value in vars(module).values() if isinstance(value, type)]
    classes = [c for c in classes if issubclass(c, base) and c is not base]
    classes = [c for c in classes if c.__module__ == module.__name__] or classes
    leaves = {bot for bot in classes if not any(bot in other.__mro__[1:] for other in classes)}
    if not leaves:
        raise ArenaError(f"It has no subclass of {base.__module__}.{base.__name__}.")
    if len(leaves) > 1:
        names = ", ".join(sorted(bot.__name__ for bot in leaves))
        raise ArenaError(f"It defines several bots ({names}). Keep one to a file.")
    return leaves.pop()


def _import_main(path: Path, cwd: str) -> ModuleType:
    """Import the file under its module name, so that its `__main__` block does not run."""
    if str(path.parent) == cwd and (package := path.with_name("__init__.py")).is_file():
        module = _import_file(package, SPARE_NAME)
        return module if path == package else import_module(f"{SPARE_NAME}.{path.stem}")
    is_taken = path.stem in sys.modules or path.stem in sys.stdlib_module_names
    return _import_file(
        path, path.stem if path.stem.isidentifier() and not is_taken else SPARE_NAME
    )


def _import_file(path: Path, name: str) -> ModuleType:
    spec = spec_from_file_location(name, path)
    assert spec
    assert spec.loader
    # A pickle that the file made when it ran as a script looks for its classes in __main__.
    module = sys.modules[name] = sys.modules["__main__"] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class _Finder:
    """Finds a version's modules in its copy, however the originals were found."""

    def __init__(self, launch: Launch, watcher: Watcher) -> None:
        self._launch, self._watcher = launch, watcher
        self._first_path = set(sys.path)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        launch = self._launch
        if launch.built_in:
            stem = Path(launch.built_in, *name.split("."))
            if Path(f"{stem}.py") in self._frozen or stem / "__init__.py" in self._frozen:
                return PathFinder.find_spec(name, [str(stem.parent)])
        if name not in launch.modules:
            return None
        home, stem_name = os.path.split(launch.modules[name])
        if stem_name != name:  # an editable install may give a folder another name
            found = PathFinder.find_spec(stem_name, [home])
            return found and spec_from_file_location(name, found.origin)
        folders = self.in_copy(sys.path) if launch.copy else []
        if home not in folders:  # the bot may pick its folder by its parameters
            self.note_absent(name, set(sys.path) - self._first_path)
        spec = PathFinder.find_spec(name, [*folders, home])
        # A plain list keeps a namespace package from recomputing its path from sys.path.
        if spec and spec.submodule_search_locations:
            spec.submodule_search_locations = list(spec.submodule_search_locations)
        return spec

    @cached_property
    def _frozen(self) -> set[Path]:
        with self._watcher.paused():
            return set(Path(self._launch.built_in).rglob("*.py"))

    def in_copy(self, folders: Iterable[str]) -> list[str]:
        """The user's own among the folders, each replaced by its place in the copy."""
        copy = self._launch.copy
        absolute = (os.path.abspath(folder) for folder in folders)
        own = filter(self._launch.ownership.is_users, absolute)
        return [folder if folder.startswith(copy) else copy + folder for folder in own]

    def note_absent(self, name: str, folders: Iterable[str]) -> None:
        for folder in self.in_copy(folders):
            for ending in (".py", "/__init__.py"):
                self._watcher.note_absent(f"{folder}/{name.rpartition('.')[2]}{ending}")


class _NotFound:
    """The last finder. The module may be one of the user's that is missing from the copy."""

    def __init__(self, finder: _Finder) -> None:
        self._finder = finder

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> None:
        self._finder.note_absent(name, path or sys.path)
