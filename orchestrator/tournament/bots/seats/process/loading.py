"""Imports a bot as plain `python` would, but from its copy if it has one."""

import os
import pickle
import sys
from contextlib import suppress
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from orchestrator.errors import ArenaError
from orchestrator.tournament.bots.seats.process.finder import Finder
from orchestrator.tournament.bots.seats.process.messages import Launch

SPARE_NAME = "__bot__"  # for a folder's package, and for a file whose own name will not do


def enter(launch: Launch, finder: Finder) -> None:
    os.chdir(launch.cwd)
    os.environ["PWD"] = launch.cwd
    if launch.main:
        main = Path(launch.main)
        sys.argv[:] = [launch.main]
        sys.path[:0] = dict.fromkeys(map(str, (main.resolve().parent, main.parent)))
    sys.path += [launch.cwd, *launch.path]
    if launch.copy:
        finder.install()
    # In a frozen copy, bytecode saves compiling for each game.
    sys.dont_write_bytecode = not launch.copy or launch.originals is not None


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
        from orchestrator.tournament.bots.notebook_changes import apply_overrides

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
