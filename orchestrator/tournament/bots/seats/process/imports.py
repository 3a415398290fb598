"""Which modules a bot has imported, and which more its import statements could bring."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path

from orchestrator.tournament.bots.seats.process.finder import Finder
from orchestrator.tournament.bots.seats.process.loading import SPARE_NAME
from orchestrator.tournament.bots.seats.process.messages import Imports, Launch
from orchestrator.tournament.bots.source_text import imported_names, parse_file


def find_imports(
    launch: Launch, finder: Finder, bot: type, ours: set[str], also: list[str]
) -> Imports:
    """`ours` are the modules loaded before the bot. `also` are those that a pickled class uses."""
    is_users = launch.ownership.is_users
    found = Imports([], {}, [], [], declared_data(bot))
    loaded = {name: module for name, module in sys.modules.copy().items() if name not in ours}
    specs = {
        name: spec
        for name, module in loaded.items()
        if isinstance(spec := getattr(module, "__dict__", {}).get("__spec__"), ModuleSpec)
    }
    waiting = list(specs.items())
    for name in also:
        waiting += _unloaded(name, specs, finder)
    for name, spec in waiting:  # the list grows during the loop
        place, file = place_of(spec), os.path.abspath(spec.origin or "/")
        if not place or not (is_users(file if spec.has_location else place) or file == launch.main):
            found.installed.append(name)
            if name in loaded and name.count(".") <= 1:
                found.preload.append(name)
            continue
        if "." not in name and name != SPARE_NAME and file != launch.main:
            found.modules[name] = place
        if spec.has_location:
            found.sources.append(file)
            for imported in imported_names(parse_file(Path(file)), spec.parent or ""):
                waiting += _unloaded(imported, specs, finder)
    return found


def declared_data(bot: type) -> list[str] | None:
    """The globs in `data`, which is set in the class or at the top of its module."""
    for holder in (bot, sys.modules.get(bot.__module__)):
        data = getattr(holder, "data", None)
        items = data if isinstance(data, list | tuple) else [data]
        if all(isinstance(item, str | Path) for item in items):  # or else the name has another use
            return [os.fspath(item) for item in items if item]
    return None


def _unloaded(
    name: str, specs: dict[str, ModuleSpec], finder: Finder
) -> Iterator[tuple[str, ModuleSpec]]:
    """Finds a module and the packages above it, without executing any, and adds them to `specs`."""
    package = None
    for depth in range(1, name.count(".") + 2):
        step = ".".join(name.split(".")[:depth])
        if step not in specs:
            spec = None
            with suppress(ImportError, ValueError, KeyError):
                if package is None:
                    spec = find_spec(step)
                elif package.submodule_search_locations:
                    spec = finder.search(step, package.submodule_search_locations)
            if spec is None:
                return
            specs[step] = spec
            yield step, spec
        package = specs[step]


def place_of(spec: ModuleSpec) -> str | None:
    """A package's folder, or a module's file without its suffix."""
    if not (spec.has_location and spec.origin):
        return next(map(os.path.abspath, spec.submodule_search_locations or ()), None)
    folder, name = os.path.split(os.path.abspath(spec.origin))
    stem = name.partition(".")[0]
    return folder if stem == "__init__" else f"{folder}/{stem}"
