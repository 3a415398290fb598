"""Finds the files that a bot's strings name, to include those that its first game did not open."""

import ast
import glob
import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from orchestrator.tournament.bots.files import BotFiles, is_environment, is_left_out, matches
from orchestrator.tournament.bots.source_text import IMPORTING_CALLS, called

JOINING_CALLS = ("Path", "join", "joinpath")
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%[\d.]*[sdf]")
_SUFFIX = re.compile(r"\.[A-Za-z]\w*\Z")


class Name(NamedTuple):
    text: str  # a `*` stands for whatever is computed
    is_path: bool = False  # the code uses it as a path, so it may name a folder


def names_in(module: ast.Module) -> Iterator[Name]:
    within_path: set[ast.AST] = set()  # parts of a longer path; only the whole may name a folder
    for node in ast.walk(module):
        if steps := _steps(node):
            text, is_path = "/".join(map(_text, steps)), True
        elif isinstance(node, ast.Constant | ast.JoinedStr | ast.BinOp):
            is_path = "/" in (text := _text(node))
        elif isinstance(node, ast.Call) and called(node) in IMPORTING_CALLS and node.args:
            text, is_path = _text(node.args[0]).replace(".", "/").lstrip("/") + ".py", False
        else:
            continue
        # A computed prefix is assumed to be the module's folder.
        yield Name(re.sub(r"^(\*/)+", "", text), is_path and node not in within_path)
        within_path.update(ast.iter_child_nodes(node))


def _steps(node: ast.AST) -> list[ast.AST]:
    """The parts of a path that is joined with `/` or by a call."""
    match node:
        case ast.BinOp(left, ast.Div(), right):
            return [*(_steps(left) or [left]), right]
        case ast.Call(args=arguments) if called(node) in JOINING_CALLS:
            return list(arguments)
    return []


def _text(node: ast.AST) -> str:
    match node:
        case ast.Constant(str(text)):
            return _PLACEHOLDER.sub("*", text)
        case ast.JoinedStr(parts):
            return re.sub(r"\*+", "*", "".join(map(_text, parts)))
        case ast.BinOp(left, ast.Add(), right):
            return re.sub(r"\*+", "*", _text(left) + _text(right))
    return "*"


class NamedFiles:
    """Adds the files that names match. Those in `written` are the bot's output, and are skipped."""

    def __init__(self, files: BotFiles, cwd: Path, written: set[Path]) -> None:
        self._files, self._cwd, self._written = files, cwd, written

    def add(self, names: Iterable[Name], source: Path) -> None:
        """Look for the names beside `source` and in the working directory."""
        for text, is_path in sorted(set(names)):
            if not 0 < len(text) < 256 or not text.isprintable() or _is_vague(text):
                continue
            self._pin(glob.escape(os.environ.get(text, "")))
            pattern = "*".join(map(glob.escape, os.path.expanduser(text).split("*")))
            if pattern.startswith("/"):
                self._pin(pattern)
                continue
            if _SUFFIX.fullmatch(text):  # as in Path(__file__).with_suffix(".json")
                self._add_matches(glob.escape(str(source.with_suffix(text))), source, False)
            for folder in {source.parent} if text[0] == "*" else sorted({source.parent, self._cwd}):
                self._add_matches(f"{glob.escape(str(folder))}/{pattern}", source, is_path)

    def _pin(self, pattern: str) -> None:
        """Pin an absolute pattern's matches, unless it also matches a file that the bot wrote."""
        is_output = any(fnmatchcase(str(path), pattern) for path in self._written)
        if pattern.startswith("/") and "**" not in pattern and not is_output:
            for path in filter(self._is_input, matches(pattern)):
                self._files.pin(path)

    def _add_matches(self, pattern: str, source: Path, may_be_folder: bool) -> None:
        """If the matches pass the size limit, add none. The run then stops if the bot needs one."""
        files, reason = self._files, f"named in {source.name}"
        with files.if_they_fit():
            for path in filter(self._is_input, matches(pattern)):
                files.add(path, reason)
                inner = (source, self._cwd, *self._written)
                if may_be_folder and path.is_dir():
                    if any(other.is_relative_to(path.resolve()) for other in inner):
                        files.add_empty_folder(path)
                    else:
                        files.add_folder(path, f"in a folder that is {reason}")
            if _SUFFIX.search(pattern):
                files.searched.add(pattern)

    def _is_input(self, path: Path) -> bool:
        real = path.resolve()
        is_output = is_left_out(path) or real in self._written
        return self._files.ownership.is_users(str(real)) and not (is_output or is_environment(path))


def _is_vague(text: str) -> bool:
    """A computed name counts as a file name only if it has a suffix or starts with a folder."""
    return "*" in text and not _SUFFIX.search(text) and "/" not in text.partition("*")[0][1:]
