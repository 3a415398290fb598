"""A user's Python or native bot, loaded for one seat in a process of its own."""

import os
import pickle
import shutil
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from orchestrator.bot import BaseBot, Observer, Parameter
from orchestrator.errors import ArenaError, BotError
from orchestrator.game import Game, SharesViews
from orchestrator.installed import arena_packages
from orchestrator.store.versions import OutsideVersion
from orchestrator.tournament.bots.frozen import FrozenVersion, Settings
from orchestrator.tournament.bots.ownership import ownership_of
from orchestrator.tournament.bots.seats import built_in
from orchestrator.tournament.bots.seats.library import Library
from orchestrator.tournament.bots.seats.process import file_log
from orchestrator.tournament.bots.seats.process.interpreter import (
    BotDied,
    BotRaised,
    BotTimedOut,
    Interpreter,
)
from orchestrator.tournament.bots.seats.process.messages import Launch, Loaded
from orchestrator.tournament.bots.seats.process.proxies import Connection, ViewProxy, call_proxy
from orchestrator.tournament.bots.seats.process.spawner import Spawner
from orchestrator.tournament.bots.seats.seat import Aftermath, tidy
from orchestrator.tournament.bots.seats.working_copy import AddFiles, WorkingCopy


class Allowance(NamedTuple):
    """None is no limit."""

    turn_seconds: float | None = None
    import_seconds: float | None = None
    gigabytes: float | None = None
    is_interactive: bool = False
    thread_seconds: float = 10.0  # for its threads to finish after a game
    observer: Observer | None = None


class Surroundings(NamedTuple):
    game: Game
    spawner: Spawner
    folder: Path  # for temporary files
    on_wait: Callable[[], None]

    def new_folder(self) -> Path:
        self.folder.mkdir(0o700, exist_ok=True)  # a guard removes it when it ends
        return Path(tempfile.mkdtemp(dir=self.folder))


class PythonSeat:
    """Plays a frozen version from a copy, or a `Launch` as it is. It starts when first needed."""

    def __init__(
        self,
        name: str,
        bot: FrozenVersion | Launch,
        allowance: Allowance,
        surroundings: Surroundings,
        add_files: AddFiles | None = None,
    ) -> None:
        self.name, self._bot, self._allowance, self._around = name, bot, allowance, surroundings
        self.before_turn: Callable[[], None] | None = None
        self.connection: Connection | None = None  # during a game
        self.before_end: Callable[[Interpreter], None] | None = None
        self._add_files = add_files
        self.seconds_per_tick = float("inf")  # in its last game
        self.reloads = ""  # why the bot cannot be forked, once that has been found
        self._interpreter: Interpreter | None = None
        self._copy: WorkingCopy | None = None
        self._loaded: Loaded | None = None
        self._folder: Path | None = None
        self._written_at_import: dict[str, bytes] = {}

    def parameters(self) -> Mapping[str, Parameter]:
        if self._loaded is None:
            self.begin(0)
            self.finish()
        assert self._loaded
        return self._loaded.parameters

    @property
    def seeds(self) -> list[str]:
        """The seeds that the bot's last import gave to random generators."""
        return self._loaded.seeds if self._loaded else []

    def begin(self, seed: int) -> None:
        try:
            try:
                interpreter = self._begin(seed)
            except BotDied as death:
                if not death.maybe_external:
                    raise
                self.close()
                interpreter = self._begin(seed)
        except (BotRaised, BotDied, ArenaError) as failure:
            cause = self._tidy(str(failure))
            self.close()
            space = "\n" if cause.startswith("Traceback") else " "
            message = f"The bot {self.name} cannot be loaded.{space}{cause}"
            raise BotError(message, self.name) from None
        self.connection = Connection(interpreter, self._allowance.turn_seconds)
        self.connection.before_turn = self.before_turn

    def player(self, settings: Settings) -> BaseBot:
        game = self._around.game
        assert self.connection
        assert self._loaded
        self.connection.request("make", dict(settings), self._allowance.observer)
        if isinstance(game, SharesViews):
            return ViewProxy(self.connection, game)
        return call_proxy(self.connection, game.bot_class, self._loaded.methods)

    def finish(self) -> Aftermath:
        connection, self.connection = self.connection, None
        assert connection
        if connection.mistake:
            self.close()
            raise connection.mistake
        after = Aftermath()
        with suppress(BotDied):
            if self.before_end:
                self.before_end(connection.interpreter)
            logs, cpu_seconds = connection.interpreter.end(self._allowance.thread_seconds)
            after = Aftermath(logs=logs, cpu_seconds=cpu_seconds)
        if isinstance(failure := connection.failure, BotDied):
            after = after._replace(
                error=self._tidy(str(failure)),
                is_fatal=True,
                has_timed_out=isinstance(failure, BotTimedOut),
                maybe_external=failure.maybe_external,
            )
        elif failure:
            after = after._replace(error=self._tidy(str(failure)))
        is_reusable = not connection.interpreter.is_closed
        if self._copy and self._loaded:
            try:
                files, replaced = self._copy.reset()
            except ArenaError as error:
                raise BotError(f"The bot {self.name} cannot go on. {error}", self.name) from None
            after = self._with_files_used(
                self._copy, after._replace(files=self._written_at_import | files)
            )
            self._written_at_import = {}
            is_reusable &= replaced.isdisjoint(self._loaded.open_files)
        if not is_reusable:
            self.close()
        return after

    def close(self) -> None:
        if self._interpreter:
            self._interpreter.close()
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
        self.connection = self._interpreter = self._copy = self._folder = None

    def _begin(self, seed: int) -> Interpreter:
        interpreter = self._interpreter or self._launch()
        self._loaded = interpreter.begin(seed, self._allowance.import_seconds) or self._loaded
        if self._loaded and self._loaded.reloads:
            self.reloads = self._loaded.reloads
        return interpreter

    def _launch(self) -> Interpreter:
        allowance, around = self._allowance, self._around
        launch = self._unpack(self._bot) if isinstance(self._bot, FrozenVersion) else self._bot
        launch = launch._replace(
            reloads=launch.reloads or bool(self.reloads),
            memory_limit=allowance.gigabytes,
            is_interactive=allowance.is_interactive,
        )
        self._interpreter = Interpreter(around.spawner, around.on_wait)
        self._loaded = self._interpreter.launch(launch, allowance.import_seconds)
        if self._loaded and self._loaded.reloads:
            self.reloads = self._loaded.reloads
            self.close()
            return self._launch()
        if self._copy:
            self._written_at_import = self._copy.settle()
        return self._interpreter

    def _unpack(self, frozen: FrozenVersion) -> Launch:
        version = frozen.version
        self._folder = folder = self._around.new_folder()
        self._copy = copy = WorkingCopy(frozen, folder, self._add_files)
        (log := folder / "file.log").touch()
        own = [str(copy.cwd), copy.top, frozen.started_in, str(copy.cwd).removeprefix(copy.top)]
        ownership = ownership_of(own, arena_packages())
        launch = Launch(str(copy.cwd), ownership, copy=copy.top, file_log=str(log))
        if isinstance(version, OutsideVersion):
            library = Library(self._around.game, version.entry, copy.cwd)
            return launch._replace(pickled=pickle.dumps(library))
        prefix = "" if version.is_built_in else f"{version.built_in}/"
        has_changed = version.built_in and not built_in.is_unchanged(frozen, prefix)
        return launch._replace(
            main=version.main and str(copy.locate(version.main)),
            module=version.module,
            class_name=version.class_name,
            pickled=copy.locate(version.pickle).read_bytes() if version.pickle else b"",
            overrides=copy.locate(version.overrides).read_bytes() if version.overrides else b"",
            modules={name: str(copy.locate(place)) for name, place in version.modules.items()},
            built_in=str(copy.locate(version.built_in)) if has_changed else "",
            preload=version.preload,
            reloads=bool(version.reloads),
        )

    def _with_files_used(self, copy: WorkingCopy, after: Aftermath) -> Aftermath:
        assert self._folder
        log = file_log.read_file_log(self._folder / "file.log")
        opened = set(map(os.path.realpath, log[file_log.OPENED]))
        unfrozen = {path for path in opened if not path.startswith(f"{self._folder}/")}
        unfrozen |= {path.removeprefix(copy.top) for path in opened & copy.placeholders}
        return after._replace(opened=frozenset(unfrozen), sought=file_log.sought_in(log, copy.top))

    def _tidy(self, error: str) -> str:
        """Remove the temporary folders from an error, since they differ from worker to worker."""
        if self._copy:
            error = error.replace(f"{self._copy.cwd}/", "").replace(self._copy.top, "")
            error = error.replace(f"{self._folder}/", "")
        elif isinstance(self._bot, Launch):
            error = error.replace(f"{self._bot.cwd}/", "").replace(self._bot.copy, "")
        return tidy(error)
