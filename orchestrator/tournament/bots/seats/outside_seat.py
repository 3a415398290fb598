"""A program of bots.toml, loaded for one seat. It runs from game to game in its own copy."""

import shutil
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

import msgspec

from orchestrator.bot import BaseBot, Parameter
from orchestrator.errors import ArenaError, BotError
from orchestrator.game import Game, OpenGame
from orchestrator.program import Program
from orchestrator.store.versions import OutsideVersion
from orchestrator.tournament.bots.frozen import FrozenVersion, Settings
from orchestrator.tournament.bots.seats.seat import Aftermath
from orchestrator.tournament.bots.seats.working_copy import AddFiles, WorkingCopy
from orchestrator.tournament.options import Limits


class OutsideSeat:
    def __init__(
        self,
        name: str,
        frozen: FrozenVersion,
        game: Game,
        limits: Limits,
        folder: Path,
        add_files: AddFiles | None = None,
    ) -> None:
        if not isinstance(game, OpenGame):
            raise ArenaError(f"{game.name} is not played by outside programs.")
        assert isinstance(frozen.version, OutsideVersion)
        self._name, self._realtime = name, frozen.realtime
        self._entry = msgspec.structs.replace(frozen.version.entry, key=frozen.key)
        folder.mkdir(0o700, exist_ok=True)
        self._folder = Path(tempfile.mkdtemp(dir=folder))
        try:
            self.copy = WorkingCopy(frozen, self._folder, add_files)
        except ArenaError as error:
            raise BotError(f"The bot {name} cannot be loaded. {error}", name) from None
        self._written_at_start: dict[str, bytes] | None = None
        home = self.copy.locate(self._entry.cwd)
        home.mkdir(parents=True, exist_ok=True)
        timeouts = limits.turn_timeout, limits.import_timeout
        self.remarks: set[str] = set()
        program = Program(
            self._entry, home, *timeouts, self._settle, self._reset_files, self.remarks.add
        )
        self.outsider = game.outsider(program)

    def parameters(self) -> Mapping[str, Parameter]:
        return self._entry.declared()

    def begin(self, seed: int) -> None:
        pass

    def player(self, settings: Settings) -> BaseBot:
        return self.outsider.seat(settings, self._realtime)

    def finish(self) -> Aftermath:
        files = self._reset_files(self.outsider.close)
        if self._written_at_start:
            files, self._written_at_start = self._written_at_start | files, {}
        return Aftermath(files=files)

    def close(self) -> None:
        self.outsider.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _reset_files(self, end: Callable[[], object]) -> dict[str, bytes]:
        """A bot that has changed any file but a log is ended, since it may hold the file open."""
        try:
            if (files := self.copy.take_logs()) is None:
                end()
                files, _ = self.copy.reset()
        except ArenaError as error:
            raise BotError(f"The bot {self._name} cannot go on. {error}", self._name) from None
        return files

    def _settle(self) -> None:
        """Keep what the command wrote when it first started for all games."""
        if self._written_at_start is None:
            self._written_at_start = self.copy.settle()
