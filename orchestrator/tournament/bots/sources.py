"""Which files belong to a Python bot: those that its code imports or names. None of it is run."""

import glob
import os
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import EXTENSION_SUFFIXES
from itertools import islice
from pathlib import Path

from orchestrator.errors import ArenaError
from orchestrator.installed import arena_packages
from orchestrator.tournament.bots.code import MAX_FILES, check_size
from orchestrator.tournament.bots.references import references

NEVER_DATA = {"__pycache__", "bots.toml", "logs", "node_modules", "results"}
SYSTEM = ("/dev/", "/proc/", "/sys/")


class Sources:
    """Modules are looked for in `home`, then where the code points sys.path, then in `root`.

    Data is looked for beside its module and in `root`.
    """

    def __init__(self, home: Path, root: Path, package: str | None = None) -> None:
        self.root = root
        self._searched = [home]
        self.packages: dict[str, Path] = {}  # the folder of each top-level name
        self._package = package  # if given, the only one that is searched
        self.modules: set[Path] = set()
        self.data: set[Path] = set()
        self.uses_cwd = False  # to reach some of its data
        self.in_place: set[Path] = set()  # named by an absolute path, and so read where they are
        self.rewritten: set[Path] = set()  # those of them that the bot writes too
        self.elsewhere: set[str] = set()  # imported names that are not the bot's own

    def add_import(self, name: str) -> None:
        steps = name.split(".")
        if "*" in name:
            for folder in self._searched.copy():
                for match in _matches("/".join(steps) + ".py", folder):
                    if (module := match.relative_to(folder).with_suffix("")).name.isidentifier():
                        self.add_import(".".join(module.parts))
            return
        if self._package:
            own = steps[0] == self._package
        else:
            own = steps[0] not in sys.stdlib_module_names and steps[0] not in arena_packages()
        if not own:
            self.elsewhere.add(name)
            return
        for folder in (*self._searched, self.root):
            if files := list(_module_files(folder, steps)):
                if not folder.is_relative_to(self.root):
                    raise _out_of_reach("A bot", files[0])
                self.packages.setdefault(steps[0], folder)
                for path in files:
                    self.add_module(path, path.relative_to(folder).parts[:-1])
                return

    def add_module(self, path: Path, package: tuple[str, ...] = ()) -> None:
        if path in self.modules:
            return
        self.modules.add(path)
        if path.suffix != ".py":
            return
        found = references(path.read_bytes(), path)
        for pattern in found.searched:
            if "*" not in pattern and "-packages" not in pattern:
                self._searched += _matches(pattern, self.root)
        for level, name in sorted(found.imports):
            above = package[: len(package) - level + 1] if level else ()
            self.add_import(".".join(filter(None, [*above, name])))
        self.add_named(found.named, path)
        for pattern in found.beside:
            self._add_beside(os.path.normpath(pattern), path)
        opened = (match for pattern in found.opened for match in _matches(pattern, self.root))
        self.uses_cwd |= not self.data.isdisjoint(opened)
        for pattern, is_written in found.absolute:
            self.add_in_place(pattern, is_written)

    def add_in_place(self, pattern: str, is_written: bool) -> None:
        if not pattern.startswith(SYSTEM):
            files = set(filter(os.path.isfile, _matches(pattern, self.root)))
            self.in_place |= files
            if is_written:
                self.rewritten |= files

    def add_named(self, patterns: Iterable[tuple[str, bool]], module: Path) -> None:
        for pattern, may_be_folder in patterns:
            for base in {module.parent, self.root}:
                for match in _matches(pattern, base):
                    self._add_data(match, module, may_be_folder)

    def read(self, name: str) -> dict[Path, bytes]:
        paths = sorted(self.modules | self.data)
        check_size(name, [path.stat().st_size for path in paths])
        return {path: path.read_bytes() for path in paths}

    def _add_beside(self, pattern: str, module: Path) -> None:
        folder, _, name = pattern.replace("/**", "").rpartition("/")
        if name == "*" and folder == glob.escape(str(Path.cwd())):
            raise ArenaError(
                f"{module.name} works out the name of a file beside it, which could be any file "
                "of the working directory. Move the bot with its data into a folder such as "
                'bots/, or spell out a folder or a suffix, as in f"{name}.json".'
            )
        for match in _matches(pattern, self.root):
            if match.suffix == ".py" and not name.endswith(".py"):
                continue  # a neighbour
            if not match.is_relative_to(self.root) and match.is_file():
                raise _out_of_reach(module.name, match)
            self._add_data(match, module, may_be_folder=name == "*")

    def _add_data(self, path: Path, module: Path, may_be_folder: bool) -> None:
        if not path.is_relative_to(self.root) or module.is_relative_to(path):
            return
        is_output = path.suffix == ".log" or NEVER_DATA & {*path.relative_to(self.root).parts}
        if is_output or len(self.data) > MAX_FILES:
            return
        if path.is_file():
            self.data.add(path)
        elif may_be_folder and path.is_dir() and not _is_run_or_environment(path):
            for inner in path.glob("[!.]*"):
                self._add_data(inner, module, may_be_folder=not inner.is_symlink())


def _module_files(folder: Path, steps: list[str]) -> Iterator[Path]:
    """Those of a dotted name and of the packages above it."""
    for depth in range(1, len(steps) + 1):
        stem = folder.joinpath(*steps[:depth])
        choices = [f"{stem}{end}" for end in ("/__init__.py", ".py", *EXTENSION_SUFFIXES)]
        yield from map(Path, islice(filter(os.path.isfile, choices), 1))


def _out_of_reach(user: str, path: Path) -> ArenaError:
    return ArenaError(
        f"{user} uses {path}, which cannot be frozen with it from here. "
        "Start the arena in a folder that holds both."
    )


def _matches(pattern: str, base: Path) -> Iterator[Path]:
    pattern = os.path.expanduser(os.path.expandvars(pattern))  # noqa: PTH111
    for match in islice(glob.iglob(pattern, root_dir=base, recursive=True), MAX_FILES + 1):  # noqa: PTH207
        yield Path(os.path.normpath(base / match))


def _is_run_or_environment(folder: Path) -> bool:
    is_run = (folder / "games").is_dir() and (folder / "manifest.json").exists()
    return is_run or (folder / "pyvenv.cfg").exists()
