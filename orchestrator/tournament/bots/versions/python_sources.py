"""From a name, a path or a class to the Python bot that it stands for."""

import os
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from orchestrator.bot import BaseBot
from orchestrator.errors import ArenaError
from orchestrator.installed import arena_packages
from orchestrator.tournament.bots.originals import Originals
from orchestrator.tournament.bots.ownership import ownership_of
from orchestrator.tournament.bots.seats.process.imports import declared_data, place_of
from orchestrator.tournament.bots.seats.process.messages import Launch
from orchestrator.tournament.bots.source_text import parse


class Source(NamedTuple):
    """A Python bot as the user has it."""

    name: str
    launch: Launch  # as if it were to play among the originals
    originals: Originals
    home: Path  # its own folder
    is_folder: bool = False
    # These describe code that has no file: a class from a notebook, or values that the user's
    # session has changed.
    identity: tuple[str, ...] = ()
    imports: frozenset[str] = frozenset()
    strings: frozenset[str] = frozenset()
    data: tuple[str, ...] = ()


def of_file(
    name: str, path: Path, is_folder: bool = False, revision: Originals | None = None
) -> Source:
    originals = revision or Originals(ownership_of([], []))
    main = originals.resolve(path.absolute().parent) / path.name
    parse(originals.source(originals.resolve(main)) if revision else path)
    home = main.parent if is_folder else originals.resolve(main).parent
    launch = _launch(home if is_folder else Path.cwd(), [home], main=str(main))
    return Source(name, launch, replace(originals, ownership=launch.ownership), home, is_folder)


def of_module(name: str, module: str, class_name: str) -> Source:
    """The bot's own package is frozen, even if it is installed."""
    package = module.partition(".")[0]
    spec = getattr(sys.modules.get(package), "__spec__", None) or find_spec(package)
    if spec is None or not (place := place_of(spec)):
        raise ArenaError(f"The module {module} is not installed.")
    own = [Path(place), Path(spec.origin or place)]
    launch = _launch(Path.cwd(), own, module=module, class_name=class_name)
    return Source(name, launch, Originals(launch.ownership), Path(place).parent.resolve())


def of_class(name: str, bot: type[BaseBot]) -> Source:
    from orchestrator.tournament.bots import pickled_classes

    module = sys.modules.get(bot.__module__)
    file = file_of(module)
    if file and bot.__module__ != "__main__" and getattr(module, bot.__name__, None) is bot:
        source = of_module(name, bot.__module__, bot.__name__)
    else:
        pickled, (identity, imports, strings) = pickled_classes.dump(
            bot, f"The class {bot.__name__}"
        )
        home = Path(file).resolve().parent if file else Path.cwd()
        launch = _launch(Path.cwd(), [home], pickled=pickled)
        imports -= {bot.__module__, "__main__"}
        described = (identity,), frozenset(imports), frozenset(strings)
        source = Source(name, launch, Originals(launch.ownership), home, False, *described)
    # The bot's process must import the same files as this session, however they were found.
    modules = {}
    for top, loaded in sys.modules.copy().items():
        spec = getattr(loaded, "__dict__", {}).get("__spec__")
        if spec and spec.name == top and top.isidentifier() and not top.startswith("__"):
            place = place_of(spec)
            if place and source.launch.ownership.is_users(place):
                modules[top] = place
    launch = source.launch._replace(modules=modules)
    return source._replace(launch=launch, data=tuple(declared_data(bot) or ()))


def file_of(module: object) -> str | None:
    file = getattr(module, "__dict__", {}).get("__file__")
    return os.path.abspath(file) if isinstance(file, str) else None


def _launch(cwd: Path, own: list[Path], **fields: Any) -> Launch:
    ownership = ownership_of(map(str, [cwd, *own]), arena_packages())
    folders = (os.path.abspath(folder) for folder in (*sys.path, "."))
    return Launch(str(cwd), ownership, path=list(filter(ownership.is_users, folders)), **fields)
