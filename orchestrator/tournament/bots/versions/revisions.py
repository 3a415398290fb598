"""Freezes a bot as `git checkout` would leave it: `mine@HEAD`.

The commit is written to a scratch folder, whose files take the place of today's. All else is as for
any bot, so a file that has not changed gives the same version.
"""

import glob
import os
import shutil
from contextlib import chdir
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from orchestrator.errors import ArenaError
from orchestrator.outside.config import BOTS_FILE, read_entry
from orchestrator.tournament.bots import git
from orchestrator.tournament.bots.frozen import OURS, FrozenVersion, Prepared
from orchestrator.tournament.bots.naming import PythonFile, Revision, TomlEntry, present
from orchestrator.tournament.bots.originals import NODE_MODULES, Originals, is_hidden, listed, shown
from orchestrator.tournament.bots.ownership import ownership_of
from orchestrator.tournament.bots.versions import building, outside, python, python_sources
from orchestrator.tournament.bots.versions.first_game import Checker

LFS_POINTER = b"version https://git-lfs.github.com/spec/"


def freeze(base: str, revision: Revision, checker: Checker) -> Prepared:
    name = f"{base}@{revision.text}"
    top = str(checker.host.surroundings.new_folder() / "top")
    try:
        originals = _check_out(revision.commit, top, name)
        frozen, parameters, check = _freeze(name, revision, originals, checker)
    except ArenaError as error:
        raise ArenaError(str(error).replace(top, "")) from None
    _account_for_todays_files(name, frozen, originals, checker)
    if not check:  # which would need the checkout for its full copy
        shutil.rmtree(top, ignore_errors=True)
    # A later game may look for these without stopping the run, since the revision lacks them.
    tops = (path for path in originals.removed if path.parent not in originals.removed)
    names = [glob.escape(os.path.relpath(path, frozen.origin)) for path in sorted(tops)]
    frozen = frozen.changed(
        searched=[*frozen.version.searched, *names, *(f"{n}/**" for n in names)]
    )
    return Prepared(replace(frozen, revision=revision.commit.hash), parameters, check)


def _check_out(commit: git.Commit, top: str, name: str) -> Originals:
    unavailable = {
        path: f"{name} needs the submodule {shown(path)}, whose commit is not in this clone."
        for path in git.export(commit, top)
    }
    repository, committed = commit.repository, set()
    for folder, folders, files in os.walk(f"{top}{repository}"):
        for copy in (Path(folder, entry) for entry in (*folders, *files)):
            committed.add(today := Path(str(copy).removeprefix(top)))
            if copy.is_dir() and not copy.is_symlink():
                continue
            if today.name != BOTS_FILE.name and is_hidden(str(today.relative_to(repository))):
                copy.unlink()  # no run stores it, so only today's can be played again
            elif not copy.is_symlink() and _settle(copy, today).startswith(LFS_POINTER):
                unavailable[today] = (
                    f"{name} needs {shown(today)}, but git gives only its LFS pointer."
                )
    tracked = git.tracked_files(repository) - committed
    removed = {path for path in tracked if not is_hidden(str(path.relative_to(repository)))}
    above = {up for path in removed for up in path.parents if repository in up.parents} - committed
    for emptied in sorted(filter(Path.is_dir, above), reverse=True):
        if set(emptied.iterdir()) <= {*removed, emptied / "__pycache__"}:
            removed.add(emptied)
    return Originals(ownership_of([], []), "", top, frozenset(removed), unavailable)


def _settle(copy: Path, today: Path) -> bytes:
    """A checkout leaves an unchanged file alone, with its time and its line ends.

    Returns how the file begins.
    """
    if today.is_file() and not today.is_symlink() and _has_same_lines(copy, today):
        is_program = copy.stat().st_mode & 0o100
        shutil.copy2(today, copy)
        if is_program != copy.stat().st_mode & 0o100:
            copy.chmod(copy.stat().st_mode & 0o666 | is_program)
    elif today.is_file():  # no more readable than today's
        copy.chmod(copy.stat().st_mode & (today.stat().st_mode | 0o700))
    with copy.open("rb") as file:
        return file.read(len(LFS_POINTER))


def _has_same_lines(one: Path, other: Path) -> bool:
    with one.open("rb") as first, other.open("rb") as second:
        pairs = zip_longest(first, second, fillvalue=b"")
        return all(a.replace(b"\r\n", b"\n") == b.replace(b"\r\n", b"\n") for a, b in pairs)


def _freeze(name: str, revision: Revision, originals: Originals, checker: Checker) -> Prepared:
    top, bot, cwd = originals.checkout, revision.bot, Path.cwd()
    Path(f"{top}{cwd}").mkdir(parents=True, exist_ok=True)
    if not os.path.lexists(copy := f"{top}{cwd / BOTS_FILE}") and BOTS_FILE.is_file():
        shutil.copy(BOTS_FILE, copy)  # it may hold a key, and so is often kept out of git
    if bot.startswith(("/", "~")):
        bot = f"{top}{Path(bot).expanduser().resolve()}{'/' * bot.endswith('/')}"
    with chdir(f"{top}{cwd}"):
        named = present(checker.game, bot)
        target = named and named.target
        if isinstance(target, TomlEntry):
            entry = read_entry(*target)
    if isinstance(target, PythonFile):
        path = Path(str(target.path).removeprefix(top))
        return python.freeze(
            python_sources.of_file(name, path, target.is_folder, originals), checker
        )
    if isinstance(target, TomlEntry) and not entry.url:
        folder = cwd / str(target.folder).removeprefix(top)
        return outside.freeze(name, target.name, entry, folder, checker, originals)
    if isinstance(target, TomlEntry):
        raise ArenaError(f"There is no {name}: a bot with a url has no files.")
    cause = "is installed, and is not a file of" if named else "is not in"
    raise ArenaError(
        f"There is no {name}: {revision.bot} {cause} commit {revision.commit.hash[:7]}."
    )


def _account_for_todays_files(
    name: str, frozen: FrozenVersion, originals: Originals, checker: Checker
) -> None:
    pinned = [Path(place).resolve() for place in frozen.version.pinned]
    for path in pinned:
        source = originals.source(path)
        if not (source.is_file() and _has_same_lines(source, path)):
            raise ArenaError(
                f"{name} uses today's {shown(path)}, and not the commit's. Reach it by a relative "
                "path, or from `__file__`."
            )
    own = (n for n, member in frozen.members().items() if member.reason != building.MADE)
    stored = (n for n in (*own, *frozen.version.hidden) if not n.startswith(f"{OURS}/"))
    paths = [*(Path(frozen.origin, n) for n in stored if NODE_MODULES not in n), *pinned]
    if todays := sorted(path for path in paths if not originals.is_committed(path)):
        checker.notify(
            f"{name} has today's {listed(todays)}, as no commit gives untracked or hidden files."
        )
