"""Which files belong to a `command` bot. Nothing is run to find out.

With `cwd`, or when the command names no file, that is the whole folder. Otherwise it is the files
that the command names, and whatever their strings and import lines name in turn.
"""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from orchestrator.errors import ArenaError
from orchestrator.outside.config import BOTS_FILE, Entry

MAX_SCANNED_BYTES = 1 << 20
OUTPUT_FOLDERS = {"__pycache__", "logs", "results"}
SCRIPT_SUFFIXES = (".js", ".mjs", ".cjs", ".ts", ".mts")
NOT_SOURCE = {".csv", ".jsonl", ".md", ".txt"}
_MENTIONS = re.compile(
    r"""["'`]([^"'`\n]{1,200})["'`]|^[ \t]*(?:import|from|use|require|source)\b(.*)""", re.MULTILINE
)


class BotFiles:
    def __init__(self, entry: Entry, max_files: int) -> None:
        self.home = _absolute(Path(entry.cwd).expanduser())
        if not self.home.is_dir():
            raise ArenaError(f"its cwd, {entry.cwd}, is not a folder")
        self.files: set[Path] = set()
        self.links: dict[Path, Path] = {}  # what is used where it is, by the place of its link
        self.programs: list[Path] = []  # named by an absolute path: fingerprinted, never copied
        self.renamed: dict[str, str] = {}  # absolute paths in the command, and relative ones
        self._max_files = max_files
        self._folders: set[Path] = set()
        self._add_named(entry)
        self.names_files = bool(self.files)  # if not, a program is the bot itself
        if entry.cwd or not (self.files or self.programs):
            self._add_folder(self.home)
        self._add_packages()
        self._link_hidden(self.home)
        places = [self.home, *(path.parent for path in (*self.files, *self.links))]
        self.root = Path(os.path.commonpath(set(places)))

    def layout(self) -> dict[str, object]:
        """What a zip file loses. A link to another of the bot's files leads to its copy."""
        inner = self._folders | self.files
        return {
            "executables": sorted(
                str(path.relative_to(self.root)) for path in self.files if os.access(path, os.X_OK)
            ),
            "links": {
                str(path.relative_to(self.root)): (
                    os.path.relpath(target, path.parent)
                    if target != path and target in inner
                    else str(target)
                )
                for path, target in sorted(self.links.items())
            },
        }

    def _add_named(self, entry: Entry) -> None:
        program, *arguments = shlex.split(entry.command)
        if "/" in program and not _is_within(self.home / program, self.home):
            self.programs += filter(os.path.isfile, [self.home / Path(program).expanduser()])
            if not Path(program).expanduser().is_absolute():
                self.renamed[program] = str(_absolute(self.home / program))
        elif "/" in program:
            arguments.append(program)
        if program in ("npm", "pnpm", "yarn"):
            arguments.append("package.json")
        for argument in (*arguments, *entry.env.values()):
            word = argument.rpartition("=")[2]
            for path in self._candidates(word, self.home, ".py" * ("-m" in arguments)):
                absolute = word.startswith(("/", "~"))
                if os.path.isfile(path) or (not absolute and os.path.isdir(path)):  # noqa: PTH112, PTH113
                    self._add(path)
                    if absolute and path in self.files:
                        self.renamed[word] = f"./{os.path.relpath(path, self.home)}"

    def _candidates(self, word: str, folder: Path, suffix: str) -> Iterator[Path]:
        if word.strip("./") and word.isprintable():
            for name in {word, word + suffix, word.lstrip(".").partition(".")[0] + suffix}:
                yield _absolute(folder / os.path.expanduser(name))  # noqa: PTH111
            if suffix == ".py":
                yield _absolute(folder / word.lstrip(".").partition(".")[0])

    def _add(self, path: Path) -> None:
        steps = Path(os.path.relpath(path, self.home)).parts
        if path in self.files or any(step[0] == "." and step != ".." for step in steps):
            return
        if os.path.isdir(path):  # noqa: PTH112 (Path's own methods raise for overlong names)
            self._add_folder(path)
        elif os.path.isfile(path) and not _is_output(path) and not self._link_environment(path):  # noqa: PTH113
            self.files.add(path)
            self._follow_mentions(path)

    def _link_environment(self, path: Path) -> bool:
        for folder in path.parents:
            if _is_within(folder, self.home) and (folder / "pyvenv.cfg").exists():
                self.links[folder] = folder
                return True
        return False

    def _follow_mentions(self, path: Path) -> None:
        if path.stat().st_size > MAX_SCANNED_BYTES or path.suffix in NOT_SOURCE:
            return
        text = path.read_text(encoding="utf-8", errors="replace")
        mentions = [text] if path.suffix == ".sh" else map("".join, _MENTIONS.findall(text))
        for word in {w for m in mentions for w in (m, *re.findall(r"[\w./-]+", m))}:
            for folder in {path.parent, self.home}:
                for found in self._candidates(word, folder, path.suffix):
                    near = _is_within(found, self.home) or _is_within(found, path.parent.parent)
                    if near and word[0] not in "/~" and not _is_within(path, found):
                        self._add(found)

    def _add_folder(self, folder: Path, everything: bool = False) -> None:
        if folder in self._folders or len(self.files) > self._max_files:
            return
        self._folders.add(folder)
        if not everything and folder != self.home:
            if folder.name == "node_modules" or _is_output(folder):
                return
            if self._link_environment(folder / "pyvenv.cfg"):
                return
        for path in folder.iterdir():
            if path.name[0] == "." and not everything:
                self.links[path] = path
            elif path.is_symlink() and (everything or path.is_dir()):
                self.links[path] = path.resolve()
            elif path.is_dir():
                self._add_folder(path, everything)
            elif path.is_file() and (everything or not _is_output(path)):
                self.files.add(path)

    def _add_packages(self) -> None:
        """Node looks for packages, and for the kind of its modules, in the folders above."""
        folders = {path.parent for path in self.files if path.suffix in SCRIPT_SUFFIXES}
        nearest = {
            next(filter(Path.exists, (place / name for place in (folder, *folder.parents))), None)
            for folder in folders
            for name in ("package.json", "node_modules")
        }
        for path in sorted(filter(None, nearest)):
            if path.is_file():
                self.files.add(path)
                continue
            files, links = self.files.copy(), self.links.copy()
            self._folders.discard(path)
            self._add_folder(path, everything=True)
            if len(self.files) > self._max_files:
                self.files, self.links = files, links | {path: path}

    def _link_hidden(self, folder: Path) -> None:
        """Such as .env and .venv, which may hold secrets or work only where they are."""
        self.links |= {path: path for path in folder.glob(".*")}


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (links keep their names)


def _is_within(path: Path, folder: Path) -> bool:
    return _absolute(path).is_relative_to(folder)


def _is_output(path: Path) -> bool:
    """Logs and runs; and bots.toml, which holds keys."""
    if path.is_dir():
        return path.name in OUTPUT_FOLDERS or all(
            (path / name).exists() for name in ("manifest.json", "bots")
        )
    return path.suffix in (".log", ".pyc") or path.name in (BOTS_FILE.name, "nohup.out")
