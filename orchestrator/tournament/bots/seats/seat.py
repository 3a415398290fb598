"""A bot that is loaded for one seat, and what it leaves behind after a game."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from orchestrator.bot import BaseBot, Parameter
from orchestrator.tournament.bots.frozen import Settings

OUR_FRAMES = ("orchestrator/", "core_ext/", "<frozen")


class Aftermath(NamedTuple):
    error: str | None = None
    is_fatal: bool = False  # its process hung or died, which counts towards its withdrawal
    has_timed_out: bool = False
    maybe_external: bool = False  # killed by a signal, perhaps not through its own fault
    cpu_seconds: float = 0.0
    logs: Sequence[tuple[int, int, str, float | str]] = ()
    files: Mapping[str, bytes] = {}  # that it created or changed, by name
    opened: frozenset[str] = frozenset()  # see `unfrozen_files.check_opened`
    sought: frozenset[str] = frozenset()  # see `unfrozen_files.check_sought`


class LoadedBot(Protocol):
    """It plays one game after another: `begin`, `player`, `finish`. Each starts afresh."""

    def parameters(self) -> Mapping[str, Parameter]: ...

    def begin(self, seed: int) -> None:
        """Raises ArenaError if the bot cannot be loaded."""

    def player(self, settings: Settings) -> BaseBot: ...

    def finish(self) -> Aftermath: ...

    def close(self) -> None: ...


def tidy(error: str) -> str:
    """A traceback without the arena's frames."""
    lines, hidden = [], False
    for line in error.rstrip().split("\n"):
        if not line.startswith("    "):
            hidden = line.startswith('  File "') and any(part in line for part in OUR_FRAMES)
        if not hidden:
            lines.append(line)
    return "\n".join(lines).removesuffix("\nStack (most recent call first):")  # in compiled code
