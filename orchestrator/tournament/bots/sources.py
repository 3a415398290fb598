"""Which files belong to a Python bot: those that its code imports or names. None of it is run."""

import ast
import glob
import os
import re
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib.machinery import EXTENSION_SUFFIXES
from itertools import islice
from pathlib import Path

from orchestrator.errors import ArenaError
from orchestrator.installed import arena_packages
from orchestrator.tournament.bots.code import MAX_FILES, check_size

PATH_CALLS = {"Path", "files", "glob", "join", "joinpath", "listdir", "scandir", "walk"}
WRITING_CALLS = {"FileHandler", "basicConfig", "makedirs", "save", "savetxt", "savez", "to_csv"}
WRITING_METHODS = {"mkdir", "touch", "write_bytes", "write_text"}
# A wildcard needs a folder before it, or a start and a suffix: f"s{n}" is not about files.
NAMES_FILES = re.compile(r"(?!/)[./]*[^*?[./]([^*?[]*|[^*?[]*/.*|.*\.\w+)")
NEVER_DATA = {"__pycache__", "logs", "node_modules", "results"}


class Sources:
    """Modules are looked for in `home`, and data beside its module and in `root`."""

    def __init__(self, home: Path, root: Path, package: str | None = None) -> None:
        self._home, self.root = home, root
        self._package = package  # if given, the only one that is searched
        self.modules: set[Path] = set()
        self.data: set[Path] = set()
        self.elsewhere: set[str] = set()  # imported names that are not the bot's own

    def add_import(self, name: str) -> None:
        steps = name.split(".")
        if self._package:
            own = steps[0] == self._package
        else:
            own = steps[0] not in sys.stdlib_module_names and steps[0] not in arena_packages()
        if not own:
            self.elsewhere.add(name)
            return
        for depth in range(1, len(steps) + 1):
            stem = self._home.joinpath(*steps[:depth])
            choices = [f"{stem}{end}" for end in ("/__init__.py", ".py", *EXTENSION_SUFFIXES)]
            if found := next(filter(os.path.isfile, choices), None):
                self.add_module(Path(found))

    def add_module(self, path: Path) -> None:
        if path in self.modules:
            return
        self.modules.add(path)
        if path.suffix != ".py":
            return
        imports, patterns = _references(path.read_bytes(), path)
        package = path.relative_to(self._home).parts[:-1]
        for level, name in imports:
            above = package[: len(package) - level + 1] if level else ()
            self.add_import(".".join(filter(None, [*above, name])))
        for pattern, may_be_folder in patterns:
            for base in {path.parent, self.root}:
                for match in islice(glob.iglob(pattern, root_dir=base), MAX_FILES + 1):  # noqa: PTH207
                    self._add_data(Path(os.path.normpath(base / match)), path, may_be_folder)

    def read(self, name: str) -> dict[Path, bytes]:
        paths = sorted(self.modules | self.data)
        check_size(name, [path.stat().st_size for path in paths])
        return {path: path.read_bytes() for path in paths}

    def _add_data(self, path: Path, module: Path, may_be_folder: bool) -> None:
        if not path.is_relative_to(self.root) or module.is_relative_to(path):
            return
        is_output = path.suffix == ".log" or NEVER_DATA & {*path.relative_to(self.root).parts}
        if is_output or len(self.data) > MAX_FILES:
            return
        if path.is_file():
            self.data.add(path)
        elif may_be_folder and path.is_dir() and not (path / "games").is_dir():
            for inner in path.glob("[!.]*"):
                self._add_data(inner, module, may_be_folder=not inner.is_symlink())


def parse(source: bytes, path: Path) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError as error:
        raise ArenaError(f"{path}, line {error.lineno or 1}: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise ArenaError(f"{path} cannot be read as Python: {error!r}") from None


@lru_cache(256)
def _references(source: bytes, path: Path) -> tuple[set[tuple[int, str]], set[tuple[str, bool]]]:
    """A module's imports with their levels, and its strings as glob patterns."""
    nodes = list(ast.walk(parse(source, path)))
    imports: set[tuple[int, str]] = set()
    in_paths: set[str] = set()
    written: set[str] = set()
    assigned: dict[str, ast.expr] = {}
    outputs: list[ast.expr] = []
    for node in nodes:
        if isinstance(node, ast.Import):
            imports |= {(0, alias.name) for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            prefix = f"{node.module}." if node.module else ""
            imports |= {(node.level, prefix + alias.name) for alias in node.names}
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
            in_paths.update(_patterns([node.left, node.right], path))
        elif isinstance(node, ast.Assign):
            assigned[ast.unparse(node.targets[0])] = node.value
        elif isinstance(node, ast.Call):
            called = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
            if called == "import_module":
                imports |= {(0, name) for name in _patterns(node.args[:1], path)}
            elif called in PATH_CALLS:
                in_paths.update(_patterns(node.args, path))
            outputs += _outputs(called, node)
    for output in outputs:
        written.update(_patterns([_last_step(assigned.get(ast.unparse(output), output))], path))
    read = set(_patterns(nodes, path)) - written
    return imports, {(pattern, pattern in in_paths) for pattern in read}


def _outputs(called: str, call: ast.Call) -> list[ast.expr]:
    """The expressions that may name a file which this call writes."""
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    owner = [call.func.value] if isinstance(call.func, ast.Attribute) else []
    modes = {getattr(argument, "value", None) for argument in arguments}
    if called == "open" and modes & {mode + end for mode in "wax" for end in ("", "b", "t", "+")}:
        return arguments + owner
    return owner if called in WRITING_METHODS else arguments if called in WRITING_CALLS else []


def _last_step(path: ast.expr) -> ast.expr:
    if isinstance(path, ast.BinOp):
        return _last_step(path.right)
    return _last_step(path.args[-1]) if isinstance(path, ast.Call) and path.args else path


def _patterns(nodes: Iterable[ast.AST], module: Path) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.JoinedStr):
            pieces = [getattr(piece, "value", None) for piece in node.values]
            text = "".join(piece if isinstance(piece, str) else "*" for piece in pieces)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            text = node.value
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "with_suffix":
            text = glob.escape(module.stem) + "".join(_patterns(node.args, module))
        else:
            continue
        if len(text) < 256 and text.isprintable() and NAMES_FILES.fullmatch(text):
            yield text
