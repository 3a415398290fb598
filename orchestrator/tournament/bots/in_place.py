"""Plays a Python bot where its files are, and finds out which of them belong to it."""

import glob
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from orchestrator.errors import ArenaError
from orchestrator.system.backups import Backups
from orchestrator.tournament.bots.code import TooLarge
from orchestrator.tournament.bots.files import BotFiles, matches
from orchestrator.tournament.bots.first_game import Checker, FirstGame
from orchestrator.tournament.bots.named_files import Name, NamedFiles, names_in
from orchestrator.tournament.bots.process import file_log
from orchestrator.tournament.bots.process.interpreter import BotDied, BotRaised, Interpreter
from orchestrator.tournament.bots.process.messages import Imports, Launch
from orchestrator.tournament.bots.python_seat import PythonSeat
from orchestrator.tournament.bots.reach import listed_files
from orchestrator.tournament.bots.source_text import parse_file
from orchestrator.tournament.bots.unseen_writes import Originals

READ_REASON = "read in its first game"

Entries = list[tuple[str, str]]  # of a file log


class Source(NamedTuple):
    """A Python bot as the user has it."""

    name: str
    launch: Launch
    home: Path  # its own folder
    is_folder: bool = False
    # These describe code that has no file: a class from a notebook, or values that the user's
    # session has changed.
    identity: tuple[str, ...] = ()
    imports: frozenset[str] = frozenset()
    strings: frozenset[str] = frozenset()


class Watched(NamedTuple):
    first: FirstGame
    imported: Imports
    entries: Entries
    reloads: str
    seeds: list[str]
    originals: Originals
    unseen_writes: frozenset[Path] = frozenset()  # that Python did not report; see `python.watch`


@contextmanager
def seated(
    source: Source, checker: Checker, entries: Entries | None = None
) -> Iterator[PythonSeat]:
    """Load the bot in place, as plain `python` would.

    On exit, its changes to files are undone, and its file log is appended to `entries`.
    """
    around = checker.host.surroundings
    around.folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=around.folder) as backups:
        (path := Path(backups, "file.log")).touch()
        launch = source.launch._replace(reloads=True, file_log=str(path), backups=backups)
        try:
            with closing(PythonSeat(source.name, launch, checker.allowance, around)) as seat:
                yield seat
        finally:
            Backups(Path(backups)).undo()
            if entries is not None:
                entries += file_log.read_file_log(path)


def play_again(source: Source, checker: Checker, watched: Watched) -> FirstGame:
    with tempfile.TemporaryDirectory(dir=checker.host.surroundings.folder) as folder:
        backups = Backups(Path(folder))
        for path in watched.unseen_writes:
            backups.save(str(path))
        try:
            with seated(source, checker) as seat:
                return checker.play_python(seat, watched.first)
        finally:
            backups.undo()


def ask(source: Source, checker: Checker, method: str, argument: Sequence[str]) -> Any:
    """Import the bot, and make one request of its process."""
    with seated(source, checker) as seat:
        seat.begin(0)
        assert seat.line
        try:
            return seat.line.interpreter.request(checker.allowance.import_seconds, method, argument)
        except (BotRaised, BotDied) as failure:
            raise ArenaError(f"The bot {source.name} cannot be loaded.\n{failure}") from None


def watch(source: Source, checker: Checker) -> Watched:
    entries: Entries = []
    answers: list[Imports] = []
    imports, originals = sorted(source.imports), Originals()

    def imports_of(interpreter: Interpreter) -> list[Imports]:
        with suppress(BotRaised):
            return [interpreter.request(checker.allowance.import_seconds, "find_imports", imports)]
        return []

    def keep_originals(known: list[Imports]) -> None:
        for imported in known:
            with suppress(TooLarge):  # freezing reports it
                paths = files_of(source, imported, []).reasons
                originals.keep(paths, {source.home.resolve(), Path(source.launch.cwd).resolve()})

    keep_originals([Imports([], {}, [], [], [])])
    with seated(source, checker, entries) as seat:
        seat.after_import = lambda interpreter: keep_originals(imports_of(interpreter))
        seat.before_end = lambda interpreter: answers.extend(imports_of(interpreter))
        first = checker.play_python(seat)
    imported = answers[0] if answers else ask(source, checker, "find_imports", imports)
    return Watched(first, imported, entries, seat.reloads, seat.seeds, originals)


def files_of(source: Source, imported: Imports, entries: Entries) -> BotFiles:
    files, cwd = BotFiles(source.home, source.launch.ownership), Path(source.launch.cwd)
    by_kind: dict[str, list[str]] = {}
    for kind, name in entries:
        by_kind.setdefault(kind, []).append(name)
    read = list(map(Path, by_kind.get(file_log.READ, ())))
    sources = list(map(Path, filter(None, [source.launch.main, *imported.sources])))
    written = {Path(path).resolve() for path in by_kind.get(file_log.WROTE, ())}
    own_logs = [path for path in read if ".log" in path.suffixes and path.resolve() in written]
    read = [path for path in read if path not in own_logs]
    written -= {path.resolve() for path in read}

    for path in sources:
        files.add(path, "the bot's file" if str(path) == source.launch.main else "imported")
    _add_declared(files, imported.data, {source.home, cwd})
    for path in read:
        try:
            files.add(path, READ_REASON)
        except TooLarge as error:  # harmless if the bot opens the file by its absolute path
            files.too_large[Path(os.path.normpath(path))] = str(error)
    for pattern in by_kind.get(file_log.LISTED, ()):
        _add_listed(files, pattern)
    if source.is_folder:
        files.add_folder(source.home, "in the bot's folder")
    named = NamedFiles(files, cwd, written)
    for path in sorted({*sources, *(path for path in read if path.suffix == ".py")}):
        named.add(names_in(parse_file(path)), path.resolve())
    named.add((Name(text, "/" in text) for text in source.strings), source.home / "its code")
    for path in written:
        if path.is_relative_to(cwd) or path.is_relative_to(source.home):
            files.add_empty_folder(path.parent)
    for folder in by_kind.get(file_log.FOLDER, ()):
        files.add_empty_folder(Path(folder))
    passed_over = (*by_kind.get(file_log.ABSENT, ()), *map(str, own_logs))
    files.searched.update(map(glob.escape, passed_over))
    return files


def _add_declared(files: BotFiles, globs: list[str], folders: set[Path]) -> None:
    reason = "declared in `data`"
    for given in (os.path.expanduser(os.path.expandvars(text)) for text in globs):
        if given.startswith("/"):
            for path in (*matches(given), *matches(f"{given}/**")):
                files.pin(path)
            continue
        for pattern in sorted(f"{glob.escape(str(folder))}/{given}" for folder in folders):
            files.searched.add(pattern)
            for path in matches(pattern):
                (files.add_folder if path.is_dir() else files.add)(path, reason)


def _add_listed(files: BotFiles, pattern: str) -> None:
    files.searched.add(pattern)
    for path in listed_files(pattern):
        files.add(path, "listed in its first game")
    for path in matches(pattern):
        files.add_empty_folder(path)
    if not glob.has_magic(folder := Path(pattern).parent.as_posix()):
        files.add_empty_folder(Path(folder))
