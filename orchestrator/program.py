"""The records that describe an outside bot (a separate program) to a game."""

import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Protocol, runtime_checkable

import msgspec

from orchestrator.bot import Parameter

PLACEHOLDER = re.compile(r"(?<!\$)\{([A-Za-z_]\w*)\}")

Number = int | float


class Range(msgspec.Struct, forbid_unknown_fields=True):
    default: Number
    low: Number
    high: Number
    doc: str = ""


class Entry(msgspec.Struct, omit_defaults=True):
    """One table of bots.toml. Once it is checked, an entry with a `url` has that `port` too."""

    command: str = ""
    library: str = ""  # a native bot, in place of `command`
    cwd: str = ""
    files: list[str] | None = None  # None, unlike an empty list, stands for the whole folder
    build: str | None = None  # an empty one says that the program needs none
    env: dict[str, str] = {}
    port: Annotated[int, msgspec.Meta(ge=1, le=65535)] | None = None
    url: str = ""
    key: str = ""
    version: str = ""
    parameters: dict[str, Range] = {}
    preload: bool = True  # a frozen version keeps it only if the bot passes the preload's trial

    def words(self) -> list[str]:
        """Those of its command. A library is a command of one word, which is always a path."""
        if self.library:
            return [self.library if "/" in self.library else f"./{self.library}"]
        return shlex.split(self.command)

    def placeholders(self) -> set[str]:
        return set(PLACEHOLDER.findall(" ".join([self.command, *self.env.values()])))

    def declared(self) -> dict[str, Parameter]:
        return {
            name: Parameter(*msgspec.structs.astuple(bounds))
            for name, bounds in self.parameters.items()
        }


@dataclass(frozen=True)
class Program:
    """An entry of bots.toml, ready to run in this process."""

    entry: Entry
    folder: Path  # its frozen working directory
    turn_timeout: float
    start_timeout: float
    on_ready: Callable[[], None] = lambda: None  # for a game to call once the bot has started
    # A game's pace check calls this between openings, passing a function that ends the bot.
    reset_files: Callable[[Callable[[], object]], object] = lambda end: None
    # For a game to call, any number of times, with advice for the user that follows the bot's name.
    on_remark: Callable[[str], None] = lambda remark: None


class Trial(msgspec.Struct):
    """Whether a bot gets its game's preload."""

    preload: bool
    remark: str = ""  # for the user; it follows the bot's name


@runtime_checkable
class HasPreload(Protocol):
    """Optional for an `Outsider`. It uses the preload unless `Entry.preload` is false."""

    def try_preload(self, realtime: bool, repeatable: bool) -> Trial:
        """The arguments are the verdict of the pace check."""
