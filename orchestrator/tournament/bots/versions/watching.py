"""Plays a Python bot's first game in a mirror, and so finds out which files it uses."""

import glob
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from orchestrator.errors import ArenaError
from orchestrator.installed import arena_packages
from orchestrator.tournament.bots.mirror import Mirror
from orchestrator.tournament.bots.ownership import Ownership
from orchestrator.tournament.bots.seats.process import file_log
from orchestrator.tournament.bots.seats.process.interpreter import BotDied, BotRaised, Interpreter
from orchestrator.tournament.bots.seats.process.messages import Imports
from orchestrator.tournament.bots.seats.python_seat import Allowance, PythonSeat
from orchestrator.tournament.bots.versions.first_game import Checker, FirstGame
from orchestrator.tournament.bots.versions.full_copy import FullCopy
from orchestrator.tournament.bots.versions.project import Project
from orchestrator.tournament.bots.versions.python_sources import Source

T = TypeVar("T")


class Watched(NamedTuple):
    """Its paths are those of the originals."""

    first: FirstGame
    imported: Imports
    touched: dict[str, list[str]]  # in the mirror, by the kinds of `file_log`
    opened_outside: list[str]  # by absolute paths
    written_outside: list[str]
    read_in_copy: list[Path]  # of a full copy, by any code
    reloads: str
    seeds: list[str]


class _ReadsUnseen(Exception):
    pass


class Watch:
    """Each game has a new mirror. It starts empty, unless the bot can read files unseen."""

    def __init__(self, source: Source, checker: Checker) -> None:
        self.source, self._checker = source, checker
        kept = checker.host.surroundings.new_folder()
        self.originals = replace(source.originals, kept=str(kept))
        self.unseen = ""  # what the bot does that lets it read files unseen, once that is known
        self._top = ""  # of the latest mirror
        self._log: dict[str, list[str]] = {}  # of the latest game

    @cached_property
    def full_copy(self) -> FullCopy | None:
        scratch = self._checker.host.surroundings.folder
        return FullCopy.of(Project(self.source.home, self.originals), scratch)

    def play(self) -> Watched:
        answers: list[Imports] = []
        also = sorted(self.source.imports)

        def find_imports(interpreter: Interpreter) -> None:
            with suppress(BotRaised):
                seconds = self._checker.allowance.import_seconds
                answers.append(interpreter.request(seconds, "find_imports", also))

        def play(seat: PythonSeat) -> tuple[FirstGame, PythonSeat]:
            answers.clear()
            seat.before_end = find_imports
            return self._checker.play_python(seat), seat

        first, seat = self._in_mirror(self._checker.allowance, play)
        read = self.full_copy.read() if self.unseen and self.full_copy else []
        top, log = self._top, self._log
        inside = {kind: list(_originals_of(paths, top, kind)) for kind, paths in log.items()}
        opened, written = (
            [path for path in log.get(kind, ()) if not path.startswith(top)]
            for kind in (file_log.OPENED, file_log.WROTE)
        )
        imported = answers[0] if answers else self.ask("find_imports", also)
        imported = imported._replace(
            sources=[path.removeprefix(self._top) for path in imported.sources],
            modules={name: at.removeprefix(self._top) for name, at in imported.modules.items()},
            data=imported.data
            and [_relative(text, self._top, self.source) for text in imported.data],
        )
        return Watched(first, imported, inside, opened, written, read, seat.reloads, seat.seeds)

    def play_again(self, like: FirstGame) -> FirstGame:
        allowance = self._checker.lenient_allowance
        return self._in_mirror(allowance, lambda seat: self._checker.play_python(seat, like))

    def ask(self, method: str, argument: Sequence[str]) -> Any:
        """Import the bot, and make one request of its process."""
        allowance = self._checker.allowance

        def request(seat: PythonSeat) -> Any:
            seat.begin(0)
            assert seat.connection
            return seat.connection.interpreter.request(allowance.import_seconds, method, argument)

        try:
            return self._in_mirror(allowance, request)
        except (BotRaised, BotDied) as failure:
            raise ArenaError(f"The bot {self.source.name} cannot be loaded.\n{failure}") from None

    def _in_mirror(self, allowance: Allowance, use: Callable[[PythonSeat], T]) -> T:
        """If the bot turns out to read files unseen, it is stopped, and this starts again."""
        with suppress(_ReadsUnseen):
            return self._once(allowance, use)
        return self._once(allowance, use)

    def _once(self, allowance: Allowance, use: Callable[[PythonSeat], T]) -> T:
        """What the bot's process has noted overrides whatever else has come of the game."""
        source, around = self.source, self._checker.host.surroundings
        launch, folder = source.launch, around.new_folder()
        self._top = top = str(folder / "top")
        Path(top).mkdir()
        (log := folder / "file.log").touch()
        if self.unseen and self.full_copy:
            self.full_copy.add_to(top)
        Path(top + launch.cwd).mkdir(parents=True, exist_ok=True)
        mirror = Mirror(top, self.originals)
        mirror.provide(source.strings, source.data, {source.home, Path(launch.cwd)})
        launch = launch._replace(
            cwd=top + launch.cwd,
            main=launch.main and top + launch.main,
            ownership=Ownership(
                ((f"{top}/", True), *launch.ownership.folders), launch.ownership.system
            ),
            reloads=True,
            copy=top,
            file_log=str(log),
            originals=replace(self.originals),
            arena_packages=frozenset(arena_packages()),
            stops_if_unseen=not self.unseen,
        )
        try:
            with closing(PythonSeat(source.name, launch, allowance, around)) as seat:
                return use(seat)
        finally:
            self._log = file_log.read_file_log(log)
            shutil.rmtree(folder, ignore_errors=True)
            for message in self._log.pop(file_log.REFUSED, ()):
                raise ArenaError(f"The bot {source.name} cannot be frozen. {message}") from None
            if (deeds := self._log.pop(file_log.UNSEEN, ())) and not self.unseen:
                self.unseen = deeds[0]
                raise _ReadsUnseen from None


def _originals_of(paths: list[str], top: str, kind: str) -> Iterator[str]:
    top = glob.escape(top) if kind == file_log.LISTED else top
    return (path.removeprefix(top) for path in paths if path.startswith(f"{top}/"))


def _relative(text: str, top: str, source: Source) -> str:
    """A glob that the bot has made from `__file__` leads into the mirror."""
    return os.path.relpath(text.removeprefix(top), source.home) if text.startswith(top) else text
