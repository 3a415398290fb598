"""A bot's frozen code, and what each kind of bot must provide."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, Protocol, cast

from orchestrator.bot import BaseBot, Parameter
from orchestrator.errors import ArenaError
from orchestrator.game import Game, Setup
from orchestrator.tournament.options import Limits

# The modules of this package that are a `Kind`. The first that knows a name has it.
KINDS = ("outside", "python")
MAX_BYTES = 256 << 20  # of one bot's files
MAX_FILES = 10_000

Settings = Mapping[str, int | float]


@dataclass(frozen=True)
class Code:
    """All that a worker needs to run a bot, whatever happens to the original files."""

    kind: str
    digest: str  # of whatever decides how the bot plays
    details: dict[str, Any]  # the kind's own notes; JSON, stored in the manifest
    archive: bytes = field(repr=False)  # from `pack`
    repeatable: bool = True
    # These are never stored in a run.
    key: str = field(default="", repr=False)
    realtime: bool = False  # its games must keep the real clock
    seconds_per_tick: float = 0.0  # as timed for an outside bot

    @property
    def port(self) -> int | None:
        """Of a bot that has its own, and so can fill one seat at a time."""
        return self.details.get("port")

    def unpack(self, folder: Path) -> None:
        with zipfile.ZipFile(io.BytesIO(self.archive)) as archive:
            check_size(folder.name, [member.file_size for member in archive.infolist()])
            folder.mkdir(exist_ok=True)
            archive.extractall(folder)


class Listing(NamedTuple):
    name: str
    summary: str
    parameters: Mapping[str, object]  # and their defaults


class Opened(Protocol):
    """A bot that is ready to play in this process."""

    def parameters(self) -> dict[str, Parameter]: ...

    def seat(self, settings: Settings) -> BaseBot:
        """A new player, which shares no state with any other."""


class Kind(Protocol):
    def listings(self, game: Game) -> Iterator[Listing]:
        """The bots that have a short name here. Quick, and runs none of the user's code."""

    def freeze(self, name: str, game: Game) -> Code | None:
        """None if no bot of this kind has the name."""

    def try_out(
        self,
        name: str,
        code: Code,
        game: Game,
        limits: Limits,
        setup: Setup,
        notify: Callable[[str], None],
    ) -> Code:
        """Called once before any game; returns the code with what was learnt about it."""

    def open_code(
        self, code: Code, folder: Path, game: Game, limits: Limits
    ) -> AbstractContextManager[Opened]:
        """Entered once in each process that plays the bot, with its files unpacked in `folder`."""


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        raise ArenaError(f"Bots of the kind {name!r} need a newer tinyhold-arena.")
    return cast(Kind, import_module(f"{__package__}.{name}"))


def listings(game: Game) -> list[Listing]:
    return [listing for kind in KINDS for listing in kind_named(kind).listings(game)]


def pack(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def check_size(name: str, sizes: list[int]) -> None:
    if len(sizes) > MAX_FILES or sum(sizes) > MAX_BYTES:
        raise ArenaError(
            f"The files of the bot {name} are more than the {MAX_FILES:,} files "
            f"or {MAX_BYTES >> 20} MB that a bot may have."
        )
