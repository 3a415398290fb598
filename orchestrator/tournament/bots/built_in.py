"""The bots that come with a game.

While their source is unchanged, they run in the engine's process.
"""

import sys
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec
from pathlib import Path

from orchestrator.bot import BaseBot, Parameter, make_bot
from orchestrator.installed import built_in_packages
from orchestrator.store.versions import PythonVersion
from orchestrator.text import digest
from orchestrator.tournament.bots.code import Code, Member, Prepared, Settings, pack
from orchestrator.tournament.bots.named_files import names_in
from orchestrator.tournament.bots.seats import Aftermath
from orchestrator.tournament.bots.source_text import imported_names, parse_file

REASON = "part of the built-in bots"


class BuiltInBot:
    def __init__(self, bot_class: type[BaseBot]) -> None:
        self._class = bot_class

    def parameters(self) -> Mapping[str, Parameter]:
        return self._class.parameters()

    def begin(self, seed: int) -> None:
        pass

    def player(self, settings: Settings) -> BaseBot:
        return make_bot(self._class, settings)

    def finish(self) -> Aftermath:
        return Aftermath()

    def close(self) -> None:
        pass


def freeze(module: str, class_name: str) -> Prepared:
    members = members_for([module])
    parts = [part for name, member in members.items() for part in (name, member.content)]
    identity = [("class", class_name), ("installed", True), ("module", module)]
    version = PythonVersion(module=module, class_name=class_name, built_in=".")
    code = Code(digest(identity, *parts), version, pack(members))
    return Prepared(code, getattr(import_module(module), class_name).parameters())


def installed_class(code: Code) -> type[BaseBot] | None:
    """The installed, perhaps compiled, class of a built-in bot; None if its source differs."""
    version = code.version
    if isinstance(version, PythonVersion) and version.is_built_in and is_unchanged(code, ""):
        bot: type[BaseBot] = getattr(import_module(version.module), version.class_name)
        return bot
    return None


def is_unchanged(code: Code, prefix: str) -> bool:
    """Whether the archive's members under the prefix equal the installed files."""
    packages = built_in_packages()
    for name, member in code.members(n for n in code.names if n.startswith(prefix)).items():
        path = Path(name.removeprefix(prefix))
        if (package := path.parts[0].partition(".")[0]) not in packages:
            return False
        path = _folder_above(package) / path
        if not path.is_file() or path.read_bytes() != member.content:
            return False
    return True


def members_for(modules: Iterable[str]) -> dict[str, Member]:
    """The source files of the built-in bots' modules among `modules`, and of their imports."""
    packages, found = built_in_packages(), {}
    waiting = list(modules)
    for steps in (name.split(".") for name in waiting):
        for depth in range(1, len(steps) + 1) if steps[0] in packages else ():
            top = _folder_above(steps[0])
            stem = top.joinpath(*steps[:depth])
            choices = (Path(f"{stem}{end}") for end in ("/__init__.py", ".py", *EXTENSION_SUFFIXES))
            path = next(filter(Path.is_file, choices), None)
            if path and path.relative_to(top) not in found:
                imported, named = _mentions(path, top, path.read_bytes())
                waiting += imported
                data = (file for file in path.parent.iterdir() if file.name in named)
                for file in filter(Path.is_file, (path, *data)):
                    found[file.relative_to(top)] = Member(file.read_bytes(), REASON)
    return {str(path): found[path] for path in sorted(found)}


@cache
def _mentions(path: Path, top: Path, _content: bytes) -> tuple[list[str], set[str]]:
    """What a module imports, and its strings. Most bots share modules, so each is parsed once."""
    source, package = parse_file(path), ".".join(path.relative_to(top).parts[:-1])
    return list(imported_names(source, package)), {name.text for name in names_in(source)}


def _folder_above(package: str) -> Path:
    spec = sys.modules[package].__spec__ if package in sys.modules else find_spec(package)
    assert spec
    return Path(next(iter(spec.submodule_search_locations or [spec.origin or ""]))).parent
