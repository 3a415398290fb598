"""Freezes the source of the bots that come with a game."""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from orchestrator.installed import built_in_packages
from orchestrator.store.versions import PythonVersion
from orchestrator.text import digest
from orchestrator.tournament.bots.frozen import FrozenVersion, Member, Prepared, pack
from orchestrator.tournament.bots.seats.built_in import folder_above
from orchestrator.tournament.bots.source_text import imported_names, parse_file, strings_in

REASON = "part of the built-in bots"


def freeze(module: str, class_name: str) -> Prepared:
    members = members_for([module])
    parts = [part for name, member in members.items() for part in (name, member.content)]
    identity = [("class", class_name), ("installed", True), ("module", module)]
    version = PythonVersion(module=module, class_name=class_name, built_in=".")
    frozen = FrozenVersion(digest(identity, *parts), version, pack(members))
    return Prepared(frozen, getattr(import_module(module), class_name).parameters())


def members_for(modules: Iterable[str]) -> dict[str, Member]:
    """The source files of the built-in bots' modules among `modules`, and of their imports."""
    packages, found = built_in_packages(), {}
    waiting = list(modules)
    for steps in (name.split(".") for name in waiting):
        for depth in range(1, len(steps) + 1) if steps[0] in packages else ():
            top = folder_above(steps[0])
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
    return list(imported_names(source, package)), strings_in(source)
