"""Makes a bot in this process, for a `Match`. Nothing is frozen, checked or kept apart."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib.metadata import EntryPoint
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from orchestrator.bot import make_bot
from orchestrator.errors import ArenaError
from orchestrator.installed import load_game
from orchestrator.text import digest
from orchestrator.tournament.bots.entrant import checked_settings
from orchestrator.tournament.bots.naming import BotName, PythonFile, resolve
from orchestrator.tournament.bots.seats.process.loading import bot_class_in


@dataclass(frozen=True)
class BotFile:
    """Unpickling it imports the file, under the name that the pickled classes refer to."""

    path: Path
    module: str

    def __reduce__(self) -> tuple[Callable[[Path, str], object], tuple[Path, str]]:
        return _reimported, (self.path, self.module)


_FILES: dict[str, BotFile] = {}  # by module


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
    else:
        raise ArenaError(
            f"{name} needs a process of its own, so a Match cannot play it. Use orchestrator.run."
        )
    return make_bot(bot_class, checked_settings(base, bot_class.parameters(), settings))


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
