"""A bot that comes with a game. While its source is unchanged, it runs in the engine's process."""

import sys
from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from orchestrator.bot import BaseBot, Parameter, make_bot
from orchestrator.installed import built_in_packages
from orchestrator.store.versions import PythonVersion
from orchestrator.tournament.bots.frozen import FrozenVersion, Settings
from orchestrator.tournament.bots.seats.seat import Aftermath


class BuiltInBot:
    def __init__(self, bot_class: type[BaseBot]) -> None:
        self._class = bot_class

    def parameters(self) -> Mapping[str, Parameter]:
        return self._class.parameters()

    def begin(self, seed: int) -> None:
        pass

    def player(self, settings: Settings) -> BaseBot:
        return make_bot(self._class, settings)

    def finish(self) -> Aftermath:
        return Aftermath()

    def close(self) -> None:
        pass


def installed_class(frozen: FrozenVersion) -> type[BaseBot] | None:
    """The installed, perhaps compiled, class of a built-in bot; None if its source differs."""
    version = frozen.version
    if isinstance(version, PythonVersion) and version.is_built_in and is_unchanged(frozen, ""):
        bot: type[BaseBot] = getattr(import_module(version.module), version.class_name)
        return bot
    return None


def is_unchanged(frozen: FrozenVersion, prefix: str) -> bool:
    """Whether the archive's members under the prefix equal the installed files."""
    packages = built_in_packages()
    for name, member in frozen.members(n for n in frozen.names if n.startswith(prefix)).items():
        path = Path(name.removeprefix(prefix))
        if (package := path.parts[0].partition(".")[0]) not in packages:
            return False
        path = folder_above(package) / path
        if not path.is_file() or path.read_bytes() != member.content:
            return False
    return True


def folder_above(package: str) -> Path:
    spec = sys.modules[package].__spec__ if package in sys.modules else find_spec(package)
    assert spec
    return Path(next(iter(spec.submodule_search_locations or [spec.origin or ""]))).parent
