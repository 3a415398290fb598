"""`tune --write`: new defaults in a bot's file or in bots.toml, and no other byte changed."""

import ast
import io
import json
import os
import re
import shutil
import tokenize
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError

from orchestrator.bot import Parameter
from orchestrator.errors import ArenaError
from orchestrator.game import Setup
from orchestrator.installed import load_game
from orchestrator.outside.config import BOTS_FILE, read_entry
from orchestrator.studies.drills.freezing import sample_of
from orchestrator.studies.options import Options
from orchestrator.tournament.bots.frozen import Settings
from orchestrator.tournament.bots.naming import BotName, PythonFile, TomlEntry, resolve
from orchestrator.tournament.bots.originals import Originals
from orchestrator.tournament.bots.ownership import ownership_of
from orchestrator.tournament.bots.source_text import called
from orchestrator.tournament.bots.versions import python
from orchestrator.tournament.bots.versions.first_game import Checker
from orchestrator.tournament.bots.versions.python_sources import of_file

_BLANK = re.compile("[ \N{NBSP}\N{BOM}]")


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


class Destination:
    """Where a bot's defaults are written down. `sample` is a game of the run."""

    def __init__(
        self, options: Options, sample: Setup, bot: BotName, parameters: Mapping[str, Parameter]
    ) -> None:
        self._options, self._sample, self._game = options, sample, load_game(options.game)
        self._name, target, _ = resolve(self._game, bot)
        if not isinstance(target, PythonFile | TomlEntry):
            raise ArenaError(
                f"--write needs a bot with a file of yours or an entry in {BOTS_FILE}, and "
                f"{self._name} is installed, frozen or a class. Tune a copy of it in bots/."
            )
        self._target, self._parameters = target, parameters
        self.path = target.path if isinstance(target, PythonFile) else target.folder / BOTS_FILE
        if not os.access(self.path, os.W_OK):
            raise ArenaError(f"--write cannot change {self.path}, which is read-only.")
        self._original = self.path.read_bytes()

    def rehearse(self, names: Iterable[str]) -> None:
        """Raise now whatever would keep their tuned values from being written later."""
        self._checked({name: _nudged(self._parameters[name]) for name in names})

    def write(self, settings: Settings) -> None:
        """The file is read afresh, so edits made during the search are kept."""
        content, path = self._checked(settings), self.path.resolve()
        with TemporaryDirectory(dir=path.parent, prefix=".") as folder:
            (new := Path(folder, path.name)).write_bytes(content)
            shutil.copymode(path, new)
            new.replace(path)

    def _checked(self, settings: Settings) -> bytes:
        """The file's new content, with which the bot has these defaults and keeps all others."""
        content = self.path.read_bytes()
        edited = self._edited(content, settings)
        before = self._parameters if content == self._original else self._declared_by(content)
        wanted = {name: parameter.default for name, parameter in before.items()} | dict(settings)
        found = {name: parameter.default for name, parameter in self._declared_by(edited).items()}
        if name := next((name for name in wanted if found.get(name) != wanted[name]), None):
            raise ArenaError(
                f"--write cannot change {self.path}: in a trial on a copy, {name} played as "
                f"{found.get(name)} where it should be {wanted[name]}. Something else sets it, "
                "such as a later line or a mixin. Declare it in the bot's own class alone."
            )
        if self.path.read_bytes() != content:  # it was saved during the trial
            return self._checked(settings)
        return edited

    def _declared_by(self, content: bytes) -> Mapping[str, Parameter]:
        """Load the bot as a run would, with a scratch file in the place of its own."""
        target, options, game = self._target, self._options, self._game
        with TemporaryDirectory() as top:
            if isinstance(target, TomlEntry):
                Path(top, BOTS_FILE).write_bytes(content)
                return read_entry(target.name, Path(top)).declared()
            (copy := Path(f"{top}{self.path.resolve()}")).parent.mkdir(parents=True)
            copy.write_bytes(content)
            source = of_file(self._name, *target, Originals(ownership_of([], []), checkout=top))
            sample, in_process = sample_of(game, self._sample), options.workers == 0
            with closing(
                Checker(game, options.limits, in_process, lambda _: None, sample)
            ) as checker:
                return python.freeze(source, checker).parameters

    def _edited(self, content: bytes, settings: Settings) -> bytes:
        try:
            if isinstance(self._target, PythonFile):
                encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
                text = content.decode(encoding)
                edits = _python_edits(text, settings, self._parameters)
                for start, end, new in sorted(edits, reverse=True):
                    text = text[:start] + new + text[end:]
                return text.encode(encoding)
            return _edited_toml(content.decode(), self._target.name, settings).encode()
        except (ValueError, SyntaxError, TOMLKitError) as error:
            raise ArenaError(f"--write cannot change {self.path}: {error}.") from None


def _nudged(parameter: Parameter) -> float:
    """A value near the default, since a bot may refuse one that is far off."""
    default, low, high, _ = parameter
    end = high if default < high else low
    return (
        default + (1 if end > default else -1) if isinstance(default, int) else (default + end) / 2
    )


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
