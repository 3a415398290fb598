"""From a name, a path or a class to the Python bot that it stands for."""

import os
import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from orchestrator.bot import BaseBot
from orchestrator.errors import ArenaError
from orchestrator.installed import arena_packages
from orchestrator.tournament.bots import built_in, in_place, python
from orchestrator.tournament.bots.code import Prepared
from orchestrator.tournament.bots.first_game import Checker
from orchestrator.tournament.bots.in_place import Source
from orchestrator.tournament.bots.ownership import ownership_of
from orchestrator.tournament.bots.process.imports import place_of
from orchestrator.tournament.bots.process.messages import Launch
from orchestrator.tournament.bots.source_text import parse


def of_file(name: str, path: Path, is_folder: bool = False) -> Source:
    parse(path)
    main = path.parent.resolve() / path.name
    home = main.parent if is_folder else main.resolve().parent
    cwd = home if is_folder else Path.cwd()
    return Source(name, _launch(cwd, [home], main=str(main)), home, is_folder)


def of_module(name: str, module: str, class_name: str) -> Source:
    """The bot's own package is frozen, even if it is installed."""
    package = module.partition(".")[0]
    spec = getattr(sys.modules.get(package), "__spec__", None) or find_spec(package)
    if spec is None or not (place := place_of(spec)):
        raise ArenaError(f"The module {module} is not installed.")
    own = [Path(place), Path(spec.origin or place)]
    launch = _launch(Path.cwd(), own, module=module, class_name=class_name)
    return Source(name, launch, Path(place).parent.resolve())


def freeze_class(name: str, bot: type[BaseBot], is_built_in: bool, checker: Checker) -> Prepared:
    from orchestrator.tournament.bots import session

    def with_overrides(modules: Iterable[str]) -> Source | None:
        names = sorted(set(modules) & sys.modules.keys())
        fresh = in_place.ask(source, checker, "describe", names) if names else {}
        if (found := session.find_overrides(names, fresh)) is None:
            return None
        pickled, description = found
        return source._replace(
            launch=source.launch._replace(overrides=pickled),
            identity=(*source.identity, description.digest),
            imports=source.imports | description.modules,
            strings=source.strings | description.strings,
        )

    source = _of_class(name, bot)
    if is_built_in and not with_overrides(_built_in_modules([bot.__module__])):
        return built_in.freeze(bot.__module__, bot.__name__)
    watched = python.watch(source, checker)
    sources = set(watched.imported.sources)
    own = [name for name, module in sys.modules.copy().items() if _file_of(module) in sources]
    own = [name for name in own if not name.startswith("__")]
    if changed := with_overrides([*own, *_built_in_modules(watched.imported.installed)]):
        return python.freeze(changed, checker)
    return python.freeze(source, checker, watched)


def _of_class(name: str, bot: type[BaseBot]) -> Source:
    from orchestrator.tournament.bots import classes

    module = sys.modules.get(bot.__module__)
    file = _file_of(module)
    if file and bot.__module__ != "__main__" and getattr(module, bot.__name__, None) is bot:
        source = of_module(name, bot.__module__, bot.__name__)
    else:
        pickled, (identity, imports, strings) = classes.dump(bot, f"The class {bot.__name__}")
        home = Path(file).resolve().parent if file else Path.cwd()
        launch = _launch(Path.cwd(), [home], pickled=pickled)
        imports -= {bot.__module__, "__main__"}
        source = Source(
            name, launch, home, False, (identity,), frozenset(imports), frozenset(strings)
        )
    # The bot's process must import the same files as this session, however they were found.
    modules = {}
    for top, loaded in sys.modules.copy().items():
        spec = getattr(loaded, "__dict__", {}).get("__spec__")
        if spec and spec.name == top and top.isidentifier() and not top.startswith("__"):
            place = place_of(spec)
            if place and source.launch.ownership.is_users(place):
                modules[top] = place
    return source._replace(launch=source.launch._replace(modules=modules))


def _file_of(module: object) -> str | None:
    file = getattr(module, "__dict__", {}).get("__file__")
    return os.path.abspath(file) if isinstance(file, str) else None


def _built_in_modules(imported: Iterable[str]) -> Iterator[str]:
    for name in built_in.members_for(imported):
        if name.endswith(".py"):
            yield name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _launch(cwd: Path, own: list[Path], **fields: Any) -> Launch:
    ownership = ownership_of(map(str, [cwd, *own]), arena_packages())
    folders = (os.path.abspath(folder) for folder in (*sys.path, "."))
    return Launch(str(cwd), ownership, path=list(filter(ownership.is_users, folders)), **fields)
