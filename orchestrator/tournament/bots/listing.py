"""The bots that have a short name here. It is quick, and runs none of the user's code."""

import ast
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from orchestrator.errors import ArenaError
from orchestrator.game import Game, OpenGame
from orchestrator.installed import arena_packages, installed_bots
from orchestrator.outside.config import check_entry, read_tables, without_key
from orchestrator.tournament.bots.source_text import parse

FOLDER = Path("bots")
MAIN_FILE = "bot.py"


class Listing(NamedTuple):
    name: str
    summary: str
    parameters: Mapping[str, object]  # and their defaults


def listings(game: Game) -> list[Listing]:
    outside = list(outside_listings(game))
    taken = {listing.name for listing in outside}
    return outside + [listing for listing in _python_listings(game) if listing.name not in taken]


def outside_listings(game: Game) -> Iterator[Listing]:
    for name, table in read_tables().items() if isinstance(game, OpenGame) else ():
        try:
            entry = without_key(check_entry(name, table))
        except ArenaError as error:
            yield Listing(name, str(error), {})
            continue
        defaults = {key: bounds.default for key, bounds in entry.parameters.items()}
        yield Listing(name, entry.command or entry.library or entry.url, defaults)


def bot_files_in(folder: Path) -> list[Path]:
    """The folder's bot.py, or else each file with a bot class that has no subclass there."""
    if (folder / MAIN_FILE).is_file():
        return [folder / MAIN_FILE]
    ours = arena_packages()
    bots: set[str] = set()  # the names of bot classes, and of the modules that they come from
    classes: list[tuple[Path, str, set[str]]] = []  # with the names in their bases
    for path in sorted(folder.glob("*.py")):
        module = parse(path)
        bots.update(_imported_from(module, ours))
        for node in module.body:
            if isinstance(node, ast.ClassDef):
                names = {word for base in node.bases for word in ast.unparse(base).split(".")}
                classes.append((path, node.name, names))
    for _ in classes:
        bots |= {name for _, name, bases in classes if bases & bots}
    found = [(path, name, bases) for path, name, bases in classes if bases & bots]
    parents = {base for _, name, bases in found for base in bases if base != name}
    return sorted({path for path, name, _ in found if name not in parents})


def _imported_from(module: ast.Module, packages: set[str]) -> Iterator[str]:
    for node in ast.walk(module):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                if (getattr(node, "module", None) or alias.name).partition(".")[0] in packages:
                    yield alias.asname or alias.name.partition(".")[0]


def _python_listings(game: Game) -> Iterator[Listing]:
    installed = installed_bots(game)
    for name, entry in sorted(installed.items()):
        bot = entry.load()
        defaults = {key: parameter.default for key, parameter in bot.parameters().items()}
        yield Listing(name, _first_line(bot.__doc__ or sys.modules[entry.module].__doc__), defaults)
    for path in sorted(FOLDER.glob("[!._]*")):
        if path.suffix != ".py" and (not path.is_dir() or path.name in arena_packages()):
            continue
        name = f"./{path}" if path.stem in installed else path.name.removesuffix(".py")
        try:
            modules = list(map(parse, bot_files_in(path) if path.is_dir() else [path]))
        except ArenaError as error:
            yield Listing(name, str(error), {})
            continue
        for node in reversed(modules[0].body) if len(modules) == 1 else ():
            if isinstance(node, ast.ClassDef) and node.bases:
                summary = _first_line(ast.get_docstring(node) or ast.get_docstring(modules[0]))
                yield Listing(name, summary, dict(_declared_parameters(node)))
                break


def _declared_parameters(bot: ast.ClassDef) -> Iterator[tuple[str, str]]:
    for statement in bot.body:
        match statement:
            case ast.Assign([target], ast.Call(ast.Name("param"), [default, *_])) | ast.AnnAssign(
                target, _, ast.Call(ast.Name("param"), [default, *_])
            ):
                yield ast.unparse(target), ast.unparse(default)


def _first_line(docstring: str | None) -> str:
    return (docstring or "").strip().partition("\n")[0]
