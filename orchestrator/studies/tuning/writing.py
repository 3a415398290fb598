"""`tune --write`: new defaults in a bot's file or in bots.toml, and no other byte changed."""

import ast
import io
import json
import os
import re
import shutil
import tokenize
from collections.abc import Iterator, Mapping
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError

from orchestrator.bot import Parameter
from orchestrator.errors import ArenaError
from orchestrator.game import Game
from orchestrator.outside.config import BOTS_FILE
from orchestrator.tournament.bots.frozen import Settings
from orchestrator.tournament.bots.naming import BotName, PythonFile, TomlEntry, resolve
from orchestrator.tournament.bots.source_text import called

_BLANK = re.compile("[ \N{NBSP}\N{BOM}]")


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


class Destination:
    """Where a bot's defaults are written down. It is checked before any game is played."""

    def __init__(self, game: Game, bot: BotName, parameters: Mapping[str, Parameter]) -> None:
        name, target, _ = resolve(game, bot)
        if isinstance(target, PythonFile):
            self.path, self._entry = target.path, None
        elif isinstance(target, TomlEntry):
            self.path, self._entry = target.folder / BOTS_FILE, target.name
        else:
            raise ArenaError(
                f"--write needs a bot with a file of yours or an entry in {BOTS_FILE}, and {name} "
                "is installed, frozen or a class. Tune a copy of it in bots/."
            )
        self._parameters = parameters
        if not os.access(self.path, os.W_OK):
            raise ArenaError(f"--write cannot change {self.path}, which is read-only.")
        self._edited({name: parameter.default for name, parameter in parameters.items()})

    def write(self, settings: Settings) -> None:
        """The file is read afresh, so edits made during the search are kept."""
        content, path = self._edited(settings), self.path.resolve()
        with TemporaryDirectory(dir=path.parent, prefix=".") as folder:
            (new := Path(folder, path.name)).write_bytes(content)
            shutil.copymode(path, new)
            new.replace(path)

    def _edited(self, settings: Settings) -> bytes:
        content = self.path.read_bytes()
        try:
            if self._entry is None:
                encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
                text = content.decode(encoding)
                edits = _python_edits(text, settings, self._parameters)
                for start, end, new in sorted(edits, reverse=True):
                    text = text[:start] + new + text[end:]
                return text.encode(encoding)
            return _edited_toml(content.decode(), self._entry, settings).encode()
        except (ValueError, SyntaxError, TOMLKitError) as error:
            raise ArenaError(f"--write cannot change {self.path}: {error}.") from None


def _edited_toml(text: str, entry: str, settings: Settings) -> str:
    # We read a BOM and no-break spaces as blanks, which TOML does not allow.
    document: Any = tomlkit.parse(_BLANK.sub(" ", text))
    table = {key.strip().lower(): value for key, value in document.get(entry, {}).items()}
    for name, value in settings.items():
        try:
            parameter = table["parameters"][name]
            parameter["default"] = repr(value) if isinstance(parameter["default"], str) else value
        except (LookupError, TypeError):
            raise ValueError(f"[{entry}] has no parameters.{name} with a default") from None
    # Only values have changed, so the blanks are still those of the text, in their order.
    blanks = iter(_BLANK.findall(text))
    return re.sub(" ", lambda _: next(blanks, " "), tomlkit.dumps(document))


def _python_edits(
    text: str, settings: Settings, parameters: Mapping[str, Parameter]
) -> Iterator[_Edit]:
    """A parameter that the bot inherits from another file gets a line of its own in its class."""
    module, lines = ast.parse(text), io.StringIO(text, newline="").readlines()
    starts = [0, *accumulate(map(len, lines))]

    def place(line: int | None, column: int | None) -> int:  # the parser counts bytes
        assert line is not None
        return starts[line - 1] + len(lines[line - 1].encode()[:column].decode())

    classes = {node.name: node for node in module.body if isinstance(node, ast.ClassDef)}
    bot = _bot_class(classes)
    declared, added = _defaults(bot, classes), []
    for name, value in settings.items():
        if node := declared.get(name):
            span = place(node.lineno, node.col_offset), place(node.end_lineno, node.end_col_offset)
            yield _Edit(*span, repr(value))
        else:
            _, low, high, doc = parameters[name]
            described = f", {json.dumps(doc, ensure_ascii=False)}" if doc else ""
            added.append(f"{name} = param({value!r}, {low!r}, {high!r}{described})")
    if not added:
        return
    newline, last = "\r\n" if "\r\n" in text else "\n", bot.body[-1]
    indent = lines[last.lineno - 1][: last.col_offset]
    if indent.strip():
        raise ValueError(f"the body of {bot.name} needs lines of its own")
    # At the end of the class, a declaration overrides any other in it.
    end = starts[bot.end_lineno or 0]
    gap = newline * (1 if text[:end].endswith("\n") else 2)
    yield _Edit(end, end, gap + "".join(f"{indent}{line}{newline}" for line in added))
    imports = [node for node in module.body if isinstance(node, ast.Import | ast.ImportFrom)]
    above = [node for node in imports if node.lineno < bot.lineno]
    if not any((alias.asname or alias.name) == "param" for node in above for alias in node.names):
        end = starts[above[-1].end_lineno or 0] if above else 0
        yield _Edit(end, end, f"from orchestrator.bot import param{newline}")


def _bot_class(classes: Mapping[str, ast.ClassDef]) -> ast.ClassDef:
    bases = {ast.unparse(base) for node in classes.values() for base in node.bases}
    leaves = [node for name, node in classes.items() if node.bases and name not in bases]
    leaves = [node for node in leaves if _defaults(node, classes)] or leaves
    if len(leaves) != 1:
        raise ValueError("it is not plain which class is the bot. Declare the parameters in it")
    return leaves[0]


def _defaults(node: ast.ClassDef, classes: Mapping[str, ast.ClassDef]) -> dict[str, ast.expr]:
    """The first argument of each `param` in the class, and in its bases within the file."""
    found: dict[str, ast.expr] = {}
    for base in reversed(node.bases):
        if (parent := classes.get(ast.unparse(base))) and parent.lineno < node.lineno:
            found |= _defaults(parent, classes)
    for statement in node.body:
        match statement:
            case ast.Assign([ast.Name(name)], call) | ast.AnnAssign(ast.Name(name), _, call):
                found.pop(name, None)
                if isinstance(call, ast.Call) and called(call) == "param":
                    keywords = [word.value for word in call.keywords if word.arg == "default"]
                    for default in [*call.args, *keywords][:1]:
                        if not isinstance(default, ast.Starred):
                            found[name] = default
    return found
