"""The files of a `command` or `library` bot: its folder, and the files that its entry names."""

import glob
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from orchestrator.program import Entry
from orchestrator.tournament.bots.originals import NODE_MODULES, Originals, is_left_out, sha256_of
from orchestrator.tournament.bots.ownership import is_environment
from orchestrator.tournament.bots.versions.files import BotFiles

SCRIPT_SUFFIXES = (".js", ".mjs", ".cjs", ".ts", ".mts")
NAMED = "named in its command"


class CommandFiles(BotFiles):
    def __init__(self, entry: Entry, home: Path, originals: Originals) -> None:
        super().__init__(home, originals)
        self.renamed: dict[str, str] = {}  # paths in the command, and what replaces each
        self.installed: list[str] = []  # the program's name and hash, if it is not copied
        self.named: list[Path] = []  # what the command names, whether or not it exists
        self.unmatched: list[str] = []  # the globs in `files` that match nothing
        self._entry = entry
        self._maybe: dict[Path, str] = {}  # what it only might need, and why
        self._has_script = False
        is_python = re.search(r"python|\buv\b|\.py\b", entry.command)
        self._environments = {home / ".venv", self.project.top / ".venv"} if is_python else set()
        self._add_program()
        for word in _words(entry.words()):
            self._add_named(word)
        for given in entry.files or ():
            pattern = os.path.join(glob.escape(str(home)), os.path.expanduser(given))
            if not self.add_matches(pattern, "declared in `files`"):
                self.unmatched.append(given)
        if editable := self._editable_installs():
            others = entry.env.get("PYTHONPATH") or os.environ.get("PYTHONPATH")
            entry.env = entry.env | {"PYTHONPATH": ":".join(filter(None, [*editable, others]))}
        for word in _words(text for name, text in entry.env.items() if not name.endswith("HOME")):
            self._add_from_variable(word)
        if entry.files is None:
            self._maybe |= self.in_folder(home, "in the bot's folder")
        self.add(home / ".env", "its .env")
        self._add_node_packages()
        left_out = self.add_unless_guarded(self._maybe)
        self.undecided = left_out if entry.files is None else []

    def _add_program(self) -> None:
        word, path = _find_program(self._entry, self.home)
        if not self.originals.is_file(path):
            return
        if not self._is_installed(path):
            self._has_script = "/" not in word  # a folder on the PATH holds other programs too
            self._add_file(word, path, "the program that its command starts")
            if "/" not in word:
                self._rename(word, path)
            return
        self._environments.update(filter(is_environment, path.parents))
        self.installed.append(_label(path))
        if "/" in word and not word.startswith(("/", "~")):
            self.renamed[word] = shlex.quote(os.path.normpath(path))

    def _editable_installs(self) -> list[str]:
        """The project's folders from which its Python would import the originals, not the copy."""
        folders: set[Path] = set()
        for packages in (p for top in self._environments for p in top.glob("lib/*/site-packages")):
            for record in (*packages.glob("*.pth"), *packages.glob("__editable__*.py")):
                text = record.read_text(errors="replace")
                folders.update(map(Path, re.findall(r"(?m)^/.*$", text)))
                # setuptools may list each package's own folder instead, in a finder.
                mapped = re.findall(r"'(/[^']*)'", "".join(re.findall(r"(?m)^MAPPING.*", text)))
                folders.update(path.parent for path in filter(self._is_users, map(Path, mapped)))
        own = (p for p in folders if p.is_relative_to(self.project.top) and self._is_users(p))
        return sorted(f"./{self.seen(folder)}" for folder in own)

    def _is_installed(self, program: Path) -> bool:
        """Whether it is used in place. That includes one in a `bin` beside a `lib`, as in a JDK."""
        real = self.originals.resolve(program)
        if any(map(self.originals.ownership.is_linked, program.parents)):
            return True
        is_part = real.parent.name == "bin" and (real.parents[1] / "lib").is_dir()
        is_hidden = any(part.startswith(".") for part in real.relative_to("/").parts)
        is_system = not self.originals.ownership.is_users(str(real))
        return is_system or ((is_part or is_hidden) and not real.is_relative_to(self.home))

    def _add_named(self, word: str) -> None:
        path = self.home / os.path.expanduser(word)
        is_program = os.path.isfile(path) and os.access(path, os.X_OK)
        if (is_program and self._is_installed(path)) or not self._is_users(path):
            return
        self.named.append(path)
        if self.originals.is_file(path):
            self._add_file(word, path, NAMED)
        elif self._is_own_folder(path):
            self._maybe |= self.in_folder(path, f"in a folder that is {NAMED}")
            self._rename_if_absolute(word, path)

    def _add_from_variable(self, word: str) -> None:
        """`env` often points to keys, so naming a file there does not declare it."""
        path = self.home / os.path.expanduser(word)
        place, is_file = self.originals.resolve(path), self.originals.is_file(path)
        if not (self._is_users(path) and (is_file or self._is_own_folder(path))):
            return
        is_declared = any(member.is_relative_to(place) for member in self.members)
        if word.startswith(("/", "~")) and not is_declared and self.project.guarded([place]):
            self.pin(path)
        else:
            reason = "named in its `env`"
            self._maybe |= {path: reason} if is_file else self.in_folder(path, reason)
            self._rename_if_absolute(word, path)

    def _add_file(self, word: str, path: Path, reason: str) -> None:
        """The first is the bot's script or program, so it might need the files beside that."""
        folder = self.originals.resolve(path).parent
        self.add(path, reason)
        self._rename_if_absolute(word, path)
        is_apart = not folder.is_relative_to(self.home) and self._entry.files is None
        if is_apart and not self._has_script and self._is_own_folder(folder):
            self._maybe |= self.in_folder(folder, f"beside {path.name}")
        self._has_script = True

    def _is_users(self, path: Path) -> bool:
        is_users = self.originals.ownership.is_users(str(self.originals.resolve(path)))
        return is_users and not is_left_out(path)

    def _is_own_folder(self, path: Path) -> bool:
        """A folder that holds the bot's own, the home folder or /tmp is too wide to be meant."""
        place, wide = self.originals.resolve(path), (self.home, Path.home(), tempfile.gettempdir())
        is_wide = any(Path(other).is_relative_to(place) for other in wide)
        return self.originals.is_folder(path) and not (is_wide or is_environment(place))

    def _rename_if_absolute(self, word: str, path: Path) -> None:
        if word.startswith(("/", "~")):
            self._rename(word, path)

    def _rename(self, word: str, path: Path) -> None:
        self.renamed[word] = f"./{os.path.relpath(path, self.home)}"

    def _add_node_packages(self) -> None:
        """Node looks for packages, and for the kind of its modules, in the folders above."""
        scripts = (path for path in (*self.members, *self._maybe) if path.suffix in SCRIPT_SUFFIXES)
        for folder in sorted({path.parent for path in scripts if NODE_MODULES not in path.parts}):
            above = (folder, *folder.parents)
            manifests = filter(self.originals.is_file, (up / "package.json" for up in above))
            packages = filter(self.originals.is_folder, (up / NODE_MODULES for up in above))
            if manifest := next(manifests, None):
                self.add(manifest, "looked for by Node")
            if nearest := next(packages, None):
                self.add_packages(nearest, "looked for by Node")


def installed_program(entry: Entry) -> str | None:
    """As this machine has it, for a frozen entry whose program was not copied."""
    _, path = _find_program(entry, Path("/"))
    return _label(path) if path.is_file() else None


def _find_program(entry: Entry, home: Path) -> tuple[str, Path]:
    word = next((w for w in entry.words() if w != "exec" and not re.match(r"\w+=", w)), "")
    if "/" in word:
        return word, home / os.path.expanduser(word)
    return word, Path(shutil.which(word, path=entry.env.get("PATH")) or "").absolute()


def _label(program: Path) -> str:
    return f"{program.name} ({sha256_of(program)[:8]})"


def _words(arguments: Iterable[str]) -> Iterator[str]:
    """Options such as `--net=a` and lists such as `-cp a:b` are taken apart."""
    for argument in arguments:
        for word in dict.fromkeys([argument, *re.split("[=:]", argument)]):
            if word.removesuffix("/*").strip("./"):
                yield word.removesuffix("/*")
