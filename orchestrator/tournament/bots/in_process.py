"""Makes a bot in this process, for a `Match`. Nothing is frozen, checked or kept apart."""

import atexit
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib.metadata import EntryPoint
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from orchestrator.bot import BaseBot, make_bot
from orchestrator.errors import ArenaError
from orchestrator.game import Game
from orchestrator.installed import load_game
from orchestrator.outside.config import read_entry
from orchestrator.store.versions import OutsideVersion
from orchestrator.system.scratch import Scratch
from orchestrator.text import digest
from orchestrator.tournament.bots.entrant import checked_settings
from orchestrator.tournament.bots.frozen import FrozenVersion
from orchestrator.tournament.bots.naming import BotName, PythonFile, TomlEntry, resolve
from orchestrator.tournament.bots.seats.library import Library
from orchestrator.tournament.bots.seats.process.loading import bot_class_in
from orchestrator.tournament.bots.seats.working_copy import WorkingCopy
from orchestrator.tournament.bots.versions.outside import freeze_unchecked


@dataclass(frozen=True)
class BotFile:
    """Unpickling it imports the file, under the name that the pickled classes refer to."""

    path: Path
    module: str

    def __reduce__(self) -> tuple[Callable[[Path, str], object], tuple[Path, str]]:
        return _reimported, (self.path, self.module)


_FILES: dict[str, BotFile] = {}  # by module
_LIBRARIES: dict[str, type[BaseBot]] = {}  # by version


def files_of(bots: Iterable[object]) -> list[BotFile]:
    return [_FILES[module] for bot in bots if (module := type(bot).__module__) in _FILES]


def new_bot(game_name: str, name: BotName) -> Any:
    """`name` is a class, or any name of a Python bot as it is today."""
    game = load_game(game_name)
    base, target, settings = resolve(game, name)
    if isinstance(target, type):
        bot_class: Any = target
    elif isinstance(target, EntryPoint):
        bot_class = target.load()
    elif isinstance(target, PythonFile):
        bot_class = bot_class_in(_imported(target.path.resolve()), game.bot_class)
    elif isinstance(target, TomlEntry) and (entry := read_entry(*target)).library:
        bot_class = _library_class(game, freeze_unchecked(target.name, entry, target.folder))
    else:
        raise ArenaError(
            f"{name} needs a process of its own, so a Match cannot play it. Use orchestrator.run."
        )
    return make_bot(bot_class, checked_settings(base, bot_class.parameters(), settings))


def _library_class(game: Game, frozen: FrozenVersion) -> type[BaseBot]:
    """A process loads a path only once, so each version is loaded from a copy of its own."""
    if frozen.digest not in _LIBRARIES:
        assert isinstance(frozen.version, OutsideVersion)
        atexit.register((scratch := Scratch()).close)
        home = WorkingCopy(frozen, scratch.path).cwd
        _LIBRARIES[frozen.digest] = Library(game, frozen.version.entry, home).load()
    return _LIBRARIES[frozen.digest]


def _imported(path: Path) -> ModuleType:
    """The file is executed again whenever it has been edited."""
    source = path.read_bytes()
    if (name := f"{path.stem}_{digest(str(path), source)}") not in sys.modules:
        spec = spec_from_file_location(name, path)
        assert spec
        module = sys.modules[name] = module_from_spec(spec)
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))
        try:
            exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
        _FILES[name] = BotFile(path, name)
    return sys.modules[name]


def _reimported(path: Path, module: str) -> BotFile:
    if module not in _FILES and (not path.is_file() or _imported(path).__name__ != module):
        raise ArenaError(f"{path} has been changed or removed since this Match was pickled.")
    return _FILES[module]
