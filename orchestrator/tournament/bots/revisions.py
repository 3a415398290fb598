"""Freezes a bot as a git commit has it: `mine@HEAD`.

The commit is written into a temporary *mirror*, a folder that stands for "/". The bot is frozen
from there by the usual rules, so it has the same fingerprint as the same files in the working tree.
"""

import os
import shlex
import shutil
from collections.abc import Iterable
from contextlib import chdir, closing
from dataclasses import replace
from glob import escape
from pathlib import Path

import msgspec

from orchestrator.errors import ArenaError
from orchestrator.game import Setup
from orchestrator.outside.config import BOTS_FILE, check_entry, read_tables, rewrite
from orchestrator.store.drafts import write_atomically
from orchestrator.store.versions import HiddenFile
from orchestrator.system.scratch import Scratch
from orchestrator.tournament.bots import git, outside, python, python_sources
from orchestrator.tournament.bots.code import Code, Prepared
from orchestrator.tournament.bots.files import is_environment, is_left_out, shown
from orchestrator.tournament.bots.first_game import Checker
from orchestrator.tournament.bots.naming import PythonFile, Revision, TomlEntry, present
from orchestrator.tournament.bots.process import file_log
from orchestrator.tournament.bots.reach import listed_files


def freeze(base: str, revision: Revision, checker: Checker, sample: Setup) -> Prepared:
    name = f"{base}@{revision.text}"
    with closing(Scratch()) as scratch:
        mirror = _Mirror(scratch.path / "top", revision.commit, name)
        try:
            with chdir(mirror.of(mirror.cwd)):
                code, parameters = mirror.freeze(revision.bot, checker, sample)
            return Prepared(mirror.moved_home(code), parameters)
        except ArenaError as error:
            raise ArenaError(str(error).replace(mirror.top, "")) from None


class _Mirror:
    def __init__(self, top: Path, commit: git.Commit, name: str) -> None:
        self.top, self.cwd, self._commit, self._name = str(top), Path.cwd(), commit, name
        git.export(commit, self.of(commit.repository))
        self.of(self.cwd).mkdir(parents=True, exist_ok=True)
        self._tracked = git.tracked_files(commit.repository)
        # It may hold a key, and so is often kept out of git.
        if (bots_file := self.cwd / BOTS_FILE).is_file() and bots_file not in self._tracked:
            shutil.copy(bots_file, self.of(bots_file))

    def of(self, path: Path | str) -> Path:
        return Path(f"{self.top}{path}")

    def original(self, path: Path | str) -> Path:
        return Path(os.path.abspath(path).removeprefix(self.top))

    def freeze(self, bot: str, checker: Checker, sample: Setup) -> Prepared:
        """The working directory is in the mirror."""
        if bot.startswith(("/", "~")):
            bot = f"{self.of(Path(bot).expanduser().resolve())}{'/' * bot.endswith('/')}"
        named = present(checker.game, bot)
        if named and isinstance(named.target, PythonFile):
            return self._freeze_python(named.target, checker)
        if named and isinstance(named.target, TomlEntry):
            return self._freeze_outside(named.target, checker, sample)
        cause = "is installed, and is not a file of" if named else "is not in"
        raise ArenaError(f"There is no {self._name}: {bot} {cause} commit {self._commit.hash[:7]}.")

    def moved_home(self, code: Code) -> Code:
        """The version as if it had been frozen in the working tree, since the mirror will go."""
        version = code.version
        stored = (os.path.join(code.origin, name) for name in (*code.names, *version.hidden))
        for path in (*map(os.path.normpath, stored), *version.pinned):
            if self._is_in_working_tree(path):
                raise ArenaError(
                    f"{self._name} uses today's {shown(path)}, and not the commit's. The file must "
                    "be committed, and reached by a relative path."
                )
        hidden = {name: self._kept(file) for name, file in version.hidden.items()}
        version = msgspec.structs.replace(version, hidden=hidden)
        started_in = str(self.cwd) if f"{code.origin}/".startswith(f"{self.top}/") else None
        code = replace(code, started_in=started_in or code.started_in)
        return replace(code, version=version, revision=self._commit.hash)

    def _freeze_python(self, target: PythonFile, checker: Checker) -> Prepared:
        source = python_sources.of_file(self._name, *target)
        while True:
            # PYTHONPATH and editable installs lead to the working tree. Take those modules from
            # the mirror, and look again, since they may import others there.
            watched, known = python.watch(source, checker), source.launch.modules
            strays = {
                module: str(self.of(place))
                for module, place in watched.imported.modules.items()
                if self._is_in_working_tree(place) and module not in known
            }
            if not strays:
                break
            source = source._replace(launch=source.launch._replace(modules={**known, **strays}))
        written = {path for kind, path in watched.entries if kind == file_log.WROTE}
        sought = [
            escape(path) if kind == file_log.ABSENT else path
            for kind, path in watched.entries
            if kind in (file_log.ABSENT, file_log.LISTED) and path not in written
        ]
        if lacking := self._untracked(sought):
            raise ArenaError(
                f"{self._name} looks for {lacking[0]}, which git does not track, so the commit "
                "does not say how it played. Commit the file, or keep versions in a league."
            )
        return python.freeze(source, checker, watched)

    def _freeze_outside(self, target: TomlEntry, checker: Checker, sample: Setup) -> Prepared:
        table = read_tables(target.folder / BOTS_FILE)[target.name]
        entry = check_entry(target.name, table)
        if entry.url:
            raise ArenaError(f"There is no {self._name}: a bot with a url has no files.")
        # Installed packages and environments are not committed, and are taken as they are today.
        home = self.original(target.folder / entry.cwd)
        for packages in (folder / "node_modules" for folder in (home, *home.parents)):
            if packages.is_dir() and not self.of(packages).exists():
                shutil.copytree(packages, self.of(packages), symlinks=True)
        paths = {word: os.path.normpath(home / word) for word in shlex.split(entry.command)}
        rewrite(
            entry, {w: p for w, p in paths.items() if any(map(is_environment, Path(p).parents))}
        )
        code = outside.freeze(target.name, table | {"command": entry.command}, target.folder)
        searched = (os.path.join(escape(code.origin), glob) for glob in code.version.searched)
        if lacking := self._untracked(searched):
            others = f" and {len(lacking) - 1:,} more" * (len(lacking) > 1)
            checker.notify(f"{self._name} lacks {lacking[0]}{others}, which git does not track.")
        return outside.prepare_new(self._name, code, checker, sample)

    def _untracked(self, patterns: Iterable[str]) -> list[str]:
        """Today's files that match these globs of the mirror, and that no commit has had."""
        inside = (glob for glob in patterns if glob.startswith(escape(self.top)))
        originals = (os.path.normpath(glob).removeprefix(escape(self.top)) for glob in inside)
        return sorted(
            os.path.relpath(path, self.cwd)
            for path in {path for glob in originals for path in listed_files(glob)} - self._tracked
            if not self.of(path).exists()
            and not any(is_left_out(step) or is_environment(step) for step in (path, *path.parents))
        )

    def _is_in_working_tree(self, path: str) -> bool:
        return Path(path).is_relative_to(self._commit.repository) and not path.startswith(self.top)

    def _kept(self, file: HiddenFile) -> HiddenFile:
        """A run never stores a hidden file, so the commit's copy is kept inside the repository."""
        if not file.place.startswith(self.top):
            return file
        place = git.private_folder(self._commit.repository) / file.sha256
        if not place.exists():
            place.parent.mkdir(exist_ok=True)
            write_atomically(place, Path(file.place).read_bytes())
        return HiddenFile(str(place), file.sha256)
