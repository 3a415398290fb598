"""Reading Python source without running it: the modules and the files that it names."""

import ast
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.util import resolve_name
from itertools import chain
from pathlib import Path

from orchestrator.errors import ArenaError

IMPORTING_CALLS = ("import_module", "__import__")


def parse(path: Path) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(path.read_bytes())
    except SyntaxError as error:
        line = f", line {error.lineno}" if error.lineno else ""  # a NUL byte has none
        raise ArenaError(f"{path}{line}: {error.msg}.") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise ArenaError(f"{path} cannot be read as Python: {error}.") from None


def parse_file(path: Path) -> ast.Module:
    """Empty for a compiled module, and for one with a mistake, which shows when it is imported."""
    with suppress(ArenaError, OSError):
        if path.suffix == ".py":
            return parse(path)
    return ast.Module([], [])


def called(node: ast.AST) -> str:
    """The name of the function or method, if the node is a call."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return ""


def imported_names(module: ast.Module, package: str) -> Iterator[str]:
    """Some are no modules, since `from a import b` gives `a.b` whatever `b` is."""
    for node in ast.walk(module):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(name, names, level):
                with suppress(ImportError):
                    above = resolve_name("." * level + (name or ""), package)
                    yield from (f"{above}.{alias.name}" for alias in names)
            case ast.Call(args=[ast.Constant(str(name)), *_]) if called(node) in IMPORTING_CALLS:
                with suppress(ImportError):
                    yield resolve_name(name, package)


def strings_in(module: ast.Module) -> set[str]:
    constants = (node.value for node in ast.walk(module) if isinstance(node, ast.Constant))
    return {value for value in constants if isinstance(value, str)}


def literal_data(module: ast.Module) -> Iterator[str]:
    """The strings assigned to `data`, whose files may be needed before the import has ended."""
    bodies = (node.body for node in module.body if isinstance(node, ast.ClassDef))
    for statement in chain(module.body, *bodies):
        match statement:
            case ast.Assign([ast.Name("data")], value) | ast.AnnAssign(ast.Name("data"), _, value):
                for item in getattr(value, "elts", [value]):
                    if isinstance(item, ast.Constant) and isinstance(item.value, str):
                        yield item.value


def paths_among(strings: Iterable[str]) -> list[str]:
    """The strings that could be paths, with `~` expanded."""
    paths = (text for text in strings if 0 < len(text) < 256 and text.isprintable())
    return sorted(map(os.path.expanduser, paths))
