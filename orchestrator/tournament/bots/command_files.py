"""The files of a `command` bot: its folder, and the program and files that its command names."""

import glob
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from orchestrator.errors import ArenaError
from orchestrator.installed import arena_packages
from orchestrator.program import Entry
from orchestrator.tournament.bots.files import (
    BotFiles,
    is_environment,
    is_left_out,
    matches,
    sha256_of,
)
from orchestrator.tournament.bots.ownership import ownership_of

SCRIPT_SUFFIXES = (".js", ".mjs", ".cjs", ".ts", ".mts")
NAMED = "named in its command"


class CommandFiles:
    def __init__(self, entry: Entry, folder: Path) -> None:
        """`folder` is that of bots.toml."""
        home = (folder / Path(entry.cwd).expanduser()).resolve()
        if not home.is_dir():
            raise ArenaError(f"Its cwd, {entry.cwd}, is not a folder.")
        self.files = BotFiles(home, ownership_of([str(home)], arena_packages()))
        self.renamed: dict[str, str] = {}  # paths in the command, and what replaces each
        self.installed: list[str] = []  # the program's name and hash, if it is not copied
        self._entry, self._home = entry, home
        self._has_script = False
        self._add_program()
        self._add_named()
        self._add_declared()
        if not entry.files:
            self.files.add_folder(home, "in the bot's folder")
        self._add_node_packages()

    def _add_declared(self) -> None:
        for given in self._entry.files:
            pattern = os.path.join(glob.escape(str(self._home)), os.path.expanduser(given))
            if not (found := list(matches(pattern))):
                raise ArenaError(f"Nothing matches {given!r} in its files.")
            self.files.searched.add(pattern)
            for path in found:
                add = self.files.add_folder if path.is_dir() else self.files.add
                add(path, "declared in `files`")

    def _add_program(self) -> None:
        words = shlex.split(self._entry.command)
        word = next((w for w in words if w != "exec" and not re.match(r"\w+=", w)), "")
        if "/" in word:
            path = self._home / os.path.expanduser(word)
        else:
            path = Path(shutil.which(word, path=self._entry.env.get("PATH")) or "").absolute()
        if not os.path.isfile(path):
            return
        if not self._is_installed(path):
            self._has_script = "/" not in word  # a folder on the PATH holds other programs too
            self._add(word, path, "the program that its command starts")
            if "/" not in word:
                self._rename(word, path)
            return
        self.installed.append(f"{path.name} ({sha256_of(path)[:8]})")
        if "/" in word and not word.startswith(("/", "~")):
            self.renamed[word] = os.path.normpath(path)

    def _is_installed(self, program: Path) -> bool:
        """Whether it is used in place. That includes one in a `bin` beside a `lib`, as in a JDK."""
        real = program.resolve()
        if any(map(is_environment, program.parents)):
            return True
        is_part = real.parent.name == "bin" and (real.parents[1] / "lib").is_dir()
        is_hidden = any(part.startswith(".") for part in real.parts)
        is_system = not self.files.ownership.is_users(str(real))
        return is_system or ((is_part or is_hidden) and not real.is_relative_to(self._home))

    def _add_named(self) -> None:
        for word in self._words():
            path = self._home / os.path.expanduser(word)
            is_program = os.path.isfile(path) and os.access(path, os.X_OK)
            if not os.path.exists(path) or (is_program and self._is_installed(path)):
                continue
            real = path.resolve()
            if not self.files.ownership.is_users(str(real)) or is_left_out(path):
                continue
            if not path.is_dir():
                self._add(word, path, NAMED)
            elif not (self._is_too_wide(real) or is_environment(real) or real == self._home):
                self.files.add_folder(path, f"in a folder that is {NAMED}")
                self._rename_if_absolute(word, path)

    def _words(self) -> Iterator[str]:
        """Options such as `--net=a` and lists such as `-cp a:b` are taken apart."""
        values = [value for name, value in self._entry.env.items() if not name.endswith("HOME")]
        for argument in (*shlex.split(self._entry.command), *values):
            for word in dict.fromkeys([argument, *re.split("[=:]", argument)]):
                if word.removesuffix("/*").strip("./"):
                    yield word.removesuffix("/*")

    def _add(self, word: str, path: Path, reason: str) -> None:
        """Add a file. The first is the bot's script or program, so its folder may be added too."""
        folder = path.resolve().parent
        self.files.add(path, reason)
        self._rename_if_absolute(word, path)
        is_apart = not folder.is_relative_to(self._home) and not self._entry.files
        if is_apart and not self._has_script and not self._is_too_wide(folder):
            self.files.add_folder(folder, f"beside {path.name}")
        self._has_script = True

    def _is_too_wide(self, folder: Path) -> bool:
        wide = (self._home.parent, Path.home(), Path(tempfile.gettempdir()))
        return any(other.is_relative_to(folder) for other in wide)

    def _rename_if_absolute(self, word: str, path: Path) -> None:
        if word.startswith(("/", "~")):
            self._rename(word, path)

    def _rename(self, word: str, path: Path) -> None:
        self.renamed[word] = f"./{os.path.relpath(path, self._home)}"

    def _add_node_packages(self) -> None:
        """Node looks for packages, and for the kind of its modules, in the folders above."""
        scripts = (path for path in self.files.reasons if path.suffix in SCRIPT_SUFFIXES)
        folders = {path.parent for path in scripts if "node_modules" not in path.parts}
        nearest = {
            next(filter(Path.exists, (place / name for place in (folder, *folder.parents))), None)
            for folder in folders
            for name in ("package.json", "node_modules")
        }
        for path in sorted(filter(None, nearest)):
            add = self.files.add_packages if path.is_dir() else self.files.add
            add(path, "looked for by Node")
