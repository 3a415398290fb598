"""Reading Python source without running it, and what its import statements name."""

import ast
import warnings
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import resolve_name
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
