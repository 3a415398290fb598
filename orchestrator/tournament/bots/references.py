"""What a module imports, and which files it may read. None of it is run."""

import ast
import glob
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from orchestrator.errors import ArenaError
from orchestrator.tournament.bots.computed import HERE, Paths, called

PATH_CALLS = {"Path", "files", "glob", "join", "joinpath", "listdir", "scandir", "walk"}
WRITING_CALLS = {"FileHandler", "basicConfig", "makedirs", "save", "savetxt", "savez", "to_csv"}
WRITING_MODES = {mode + end for mode in "wax" for end in ("", "b", "t", "+")}
WRITING_METHODS = {"mkdir", "touch", "write_bytes", "write_text"}
# A wildcard needs a folder before it, or a start and a suffix: f"s{n}" is not about files.
NAMES_FILES = re.compile(r"(?!/)[./]*[^*?[./]([^*?[]*|[^*?[]*/.*|.*\.\w+)")
READING_CALLS = re.compile(r"open|i?glob|load.*|read_.*|fromfile|genfromtxt")
HAS_SUFFIX = re.compile(r".*\.[A-Za-z]\w*")
ABSOLUTE = ("/", "~/", "${")
ANY_TOP_FILE = re.compile(r"(/[^/]*)?/\*")  # as f"/tmp/{name}", which says nothing about a bot


class References(NamedTuple):
    """But for the imports, all are glob patterns."""

    imports: set[tuple[int, str]]  # with their levels
    named: set[tuple[str, bool]]  # relative, and whether a folder may be meant
    beside: set[str]  # made from __file__
    absolute: set[tuple[str, bool]]  # and whether it is written too
    opened: set[str]  # those that are read relative to the working directory
    searched: list[str]  # folders that it adds to sys.path


def parse(source: bytes, path: Path) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError as error:
        raise ArenaError(f"{path}, line {error.lineno or 1}: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise ArenaError(f"{path} cannot be read as Python: {error!r}") from None


@lru_cache(256)
def references(source: bytes, path: Path) -> References:
    nodes = list(ast.walk(parse(source, path)))
    paths = Paths(nodes, path)
    imports: set[tuple[int, str]] = set()
    in_paths: set[str] = set()
    written: set[str] = set()
    assigned: dict[str, ast.expr] = {}
    outputs: list[ast.expr] = []
    inputs: list[ast.expr] = []
    searched: list[str] = []
    for node in nodes:
        if isinstance(node, ast.Import):
            imports |= {(0, alias.name) for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            prefix = f"{node.module}." if node.module else ""
            imports |= {(node.level, prefix + alias.name) for alias in node.names}
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
            in_paths.update(_patterns([node.left, node.right]))
        elif isinstance(node, ast.Assign):
            assigned[ast.unparse(node.targets[0])] = node.value
        elif isinstance(node, ast.Call):
            name = called(node)
            if name in ("import_module", "__import__") and node.args:
                for module in paths.of(node.args[0]):
                    imports.add((len(module) - len(module.lstrip(".")), module.lstrip(".")))
            elif name in ("append", "insert") and ast.unparse(node.func) == f"sys.path.{name}":
                searched += sorted(path.removeprefix(HERE) for path in paths.of_all(node.args[-1:]))
            elif name in PATH_CALLS:
                in_paths.update(_patterns(node.args))
            outputs += (writes := _outputs(name, node))
            if not writes and READING_CALLS.fullmatch(name):
                inputs += [node] if "glob" in name else [*node.args[:1], *_owner(node)]
    for output in outputs:
        written.update(_patterns([_last_step(assigned.get(ast.unparse(output), output))]))
    read = set(_patterns(nodes)) - written
    opened = {pattern for pattern in paths.of_all(inputs) if pattern[:1] not in "/~$*"}
    named = {(pattern, pattern in in_paths) for pattern in read}
    found = References(imports, named, set(), set(), opened, searched)

    # A file that is written counts only if it is also plainly read, as trained weights are.
    built = {text for text in paths.of_all(_whole_paths(nodes)) if "/" in text}
    texts = paths.of_all(node for node in nodes if isinstance(node, ast.Constant))
    built |= {text for text in texts if text.startswith(ABSOLUTE) and "*" not in text}
    changed, plainly_read = paths.of_all(outputs), paths.of_all(inputs)
    for pattern in filter(str.isprintable, built - changed | plainly_read):
        has_suffix = HAS_SUFFIX.fullmatch(pattern)
        if pattern.startswith(HERE):
            found.beside.add(pattern.removeprefix(HERE))
        elif pattern.endswith(".log"):
            continue
        elif pattern.startswith(ABSOLUTE):
            if has_suffix or (pattern in plainly_read and not ANY_TOP_FILE.fullmatch(pattern)):
                found.absolute.add((pattern, pattern in changed))
        elif has_suffix and pattern.startswith("*/"):  # a folder that another module works out
            found.beside.add(glob.escape(str(path.parent)) + pattern[1:])
        elif has_suffix:
            found.named.add((pattern, False))
    return found


def _whole_paths(nodes: Sequence[ast.AST]) -> Iterator[ast.expr]:
    """The expressions that may build a path, and are not just the start of a longer one."""
    starts = {node.left for node in nodes if isinstance(node, ast.BinOp)}
    for node in nodes:
        if isinstance(node, ast.Call | ast.BinOp | ast.JoinedStr) and node not in starts:
            yield node


def _owner(call: ast.Call) -> list[ast.expr]:
    return [call.func.value] if isinstance(call.func, ast.Attribute) else []


def _outputs(name: str, call: ast.Call) -> list[ast.expr]:
    """The expressions that may name a file which this call writes."""
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    owner = _owner(call)
    modes = {getattr(argument, "value", None) for argument in arguments}
    if name == "open" and modes & WRITING_MODES:
        return arguments + owner
    return owner if name in WRITING_METHODS else arguments if name in WRITING_CALLS else []


def _last_step(path: ast.expr) -> ast.expr:
    if isinstance(path, ast.BinOp):
        return _last_step(path.right)
    return _last_step(path.args[-1]) if isinstance(path, ast.Call) and path.args else path


def _patterns(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.JoinedStr):
            pieces = [getattr(piece, "value", None) for piece in node.values]
            text = "".join(piece if isinstance(piece, str) else "*" for piece in pieces)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            text = node.value
        else:
            continue
        if len(text) < 256 and text.isprintable() and NAMES_FILES.fullmatch(text):
            yield text
