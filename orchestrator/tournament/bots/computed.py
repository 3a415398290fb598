"""The paths that a module's expressions may come to, as glob patterns. None of it is run.

A name stands for everything that the module ever binds to it, and what cannot be told is `*`.
The home folder and environment variables are spelled as in a shell.
"""

import ast
import glob
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, product
from pathlib import Path

ANY = frozenset({"*"})
HERE = "/<here>"  # starts what is made from __file__, unlike an absolute path that is spelled out
MAX_CHOICES = 1000
MAX_DEPTH = 50
JOINING = {"Path", "PurePath", "join", "joinpath"}
UNCHANGING = {"absolute", "abspath", "expanduser", "fspath", "normpath", "realpath", "resolve"}
UNCHANGING |= {"as_posix", "list", "sorted", "str", "tuple"}
LISTING = {"iterdir", "listdir", "scandir", "walk"}
FOLDERS = {"home": "~", "cwd": ".", "getcwd": "."}
_FIELD = re.compile(r"\{[^{}]*\}|%(\(\w+\))?[-#0-9.]*[a-z]")

Patterns = frozenset[str]


def called(call: ast.Call) -> str:
    return _name(call.func)


class Paths:
    def __init__(self, nodes: Sequence[ast.AST], module: Path) -> None:
        self._module = HERE + glob.escape(str(module))
        self._bound: defaultdict[str, list[ast.expr | None]] = defaultdict(list)
        self._known: dict[ast.expr, Patterns] = {}
        self._depth = 0
        calls = defaultdict(list)
        for node in nodes:
            if isinstance(node, ast.Call):
                calls[called(node)].append(node)
        for node in nodes:
            match node:
                case ast.Assign(targets, value):
                    for target in targets:
                        self._bound[_name(target)].append(value)
                case ast.AnnAssign(target, _, value) | ast.NamedExpr(target, value) if value:
                    self._bound[_name(target)].append(value)
                case ast.For(target, value) | ast.comprehension(target, value):
                    self._bound[_name(target)].append(value)
                case ast.AugAssign(target):
                    self._bound[_name(target)].append(None)
                case ast.FunctionDef():
                    self._bind_arguments(node.args, calls[node.name])

    def of(self, node: ast.expr | None) -> Patterns:
        if node is None or self._depth > MAX_DEPTH:
            return ANY
        if node not in self._known:
            self._known[node] = ANY  # for a name that is defined by itself
            self._depth += 1
            self._known[node] = self._evaluate(node)
            self._depth -= 1
        return self._known[node]

    def of_all(self, nodes: Iterable[ast.expr | None]) -> Patterns:
        return frozenset[str]().union(*map(self.of, nodes))

    def _bind_arguments(self, arguments: ast.arguments, calls: list[ast.Call]) -> None:
        names = [argument.arg for argument in arguments.args if argument.arg not in ("self", "cls")]
        defaults = dict(zip(names[::-1], arguments.defaults[::-1], strict=False))
        for position, name in enumerate(names):
            self._bound[name] += [] if calls else [defaults.get(name)]
            for call in calls:
                given = [keyword.value for keyword in call.keywords if keyword.arg == name]
                given += call.args[position : position + 1]
                self._bound[name].append(given[0] if given else defaults.get(name))

    def _evaluate(self, node: ast.expr) -> Patterns:
        match node:
            case ast.Constant(str(text)):
                return frozenset({text})
            case ast.Name("__file__"):
                return frozenset({self._module})
            case ast.Attribute(path, "parent"):
                return _combine(_parent, self.of(path))
            case ast.Attribute(path, "stem"):
                return _combine(lambda text: Path(text).stem, self.of(path))
            case ast.Subscript(ast.Attribute(path, "parents"), ast.Constant(int(up))) if up < 99:
                return _combine(lambda text: text + "/.." * (up + 1), self.of(path))
            case ast.Name(name) | ast.Attribute(_, name):
                return self._any_of(self._bound[name])
            case ast.Tuple(choices) | ast.List(choices) | ast.Set(choices) | ast.BoolOp(_, choices):
                return self._any_of(choices)
            case ast.Dict(_, choices):
                return self._any_of(choices)
            case ast.IfExp(_, first, second):
                return self._any_of([first, second])
            case ast.Subscript(text, ast.Slice(None, ast.UnaryOp(_, ast.Constant(int(cut))), None)):
                return _combine(lambda whole: whole[:-cut] or "*", self.of(text))
            case ast.Subscript(table, ast.Constant(str(name))) if _name(table) == "environ":
                return frozenset({f"${{{name}}}"})
            case ast.Subscript(inner, index) if not isinstance(index, ast.Slice):
                return self.of(inner)
            case ast.FormattedValue(inner, -1, None):
                return self.of(inner)
            case ast.JoinedStr(pieces):
                return _combine(_concatenate, *map(self.of, pieces))
            case ast.BinOp(left, ast.Add(), right):
                return _combine(_concatenate, self.of(left), self.of(right))
            case ast.BinOp(left, ast.Div(), right):
                return _combine(posixpath.join, self.of(left), self.of(right))
            case ast.BinOp(form, ast.Mod()) | ast.Call(ast.Attribute(form, "format")):
                return _combine(lambda text: _FIELD.sub("*", text), self.of(form))
            case ast.Call():
                return self._call(node)
        return ANY

    def _call(self, call: ast.Call) -> Patterns:
        name, parts = called(call), [self.of(argument) for argument in call.args]
        owner = getattr(call.func, "value", None)
        if parts and (name == "getenv" or (name == "get" and owner and _name(owner) == "environ")):
            return _combine("${{{}}}".format, parts[0]).union(*parts[1:])
        if name in FOLDERS and not parts:
            return frozenset({FOLDERS[name]})
        if name == "join" and owner and _name(owner) != "path":
            return ANY  # of strings
        if owner and name != "join" and not _is_module(owner):
            parts.insert(0, self.of(owner))
        if name in JOINING and parts:
            return _combine(posixpath.join, *parts)
        if name in ("glob", "iglob", "rglob") and parts:
            deep = [frozenset({"**"})] * (name == "rglob")
            return _combine(posixpath.join, *parts[:-1], *deep, parts[-1])
        match name, parts:
            case "replace", [text, old, new] if "*" not in old:
                return _combine(lambda whole, a, b: whole.replace(a, b), text, old, new)
            case "dirname", [path]:
                return _combine(_parent, path)
            case "with_name", [path, new]:
                return _combine(posixpath.join, _combine(_parent, path), new)
            case "with_suffix", [path, new]:
                return _combine(lambda old, end: posixpath.splitext(old)[0] + end, path, new)
            case _, [path] if name in LISTING:
                return _combine(posixpath.join, path, ANY)
            case _, [path] if name in UNCHANGING:
                return path
        return ANY

    def _any_of(self, nodes: Iterable[ast.expr | None]) -> Patterns:
        return self.of_all(nodes) or ANY


def _name(node: ast.expr) -> str:
    return getattr(node, "attr", None) or getattr(node, "id", "")


def _is_module(node: ast.expr) -> bool:
    return _name(getattr(node, "value", node)) in ("glob", "os", "pathlib")


def _parent(path: str) -> str:
    return posixpath.dirname(path) or "*"


def _concatenate(*pieces: str) -> str:
    return re.sub(r"\*+", "*", "".join(pieces))


def _combine(function: Callable[..., str], *parts: Patterns) -> Patterns:
    choices = list(islice(product(*parts), MAX_CHOICES + 1))
    if len(choices) > MAX_CHOICES:
        widest = max(parts, key=len)
        return _combine(function, *(ANY if part is widest else part for part in parts))
    return frozenset(text if len(text := function(*choice)) < 4096 else "*" for choice in choices)
