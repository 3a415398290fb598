"""A recording's file: who played under which rules, and the messages, read as a stream."""

import gzip
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from core_ext.tinyhold.snaps import Snap
from orchestrator.errors import ArenaError
from orchestrator.tinyhold.recordings import FORMAT, SUFFIX
from orchestrator.tinyhold.wire import messages as wire
from orchestrator.tinyhold.wire.captures import observed_rules
from orchestrator.tinyhold.wire.lenient import read
from orchestrator.tinyhold.wire.terrain import our_slots

MAX_LINE_BYTES = 64 << 20
GZIP_MAGIC = b"\x1f\x8b"

T = TypeVar("T")
Paths = str | PathLike[str] | Iterable[str | PathLike[str]]


class Line(wire.Envelope):
    message: msgspec.Raw = msgspec.Raw()  # the bot's, in a line of the type "bot"


class _Header(Snap):
    format: int
    bot: str


class RecordingFile:
    """Slots and sides are the arena's: side 0 has the even slots."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self.name = self.path.name.removesuffix(".gz").removesuffix(".jsonl")
        lines = self.lines()
        try:
            header = self._first(lines, "recording", _Header)
            if header.format > FORMAT:
                raise ValueError("a later release wrote it")
            self.hello = self._first(lines, "hello", wire.Hello)
            self.started = self._first(lines, "gameStarted", wire.GameStarted)
            self.slots = our_slots(self.started)
            self.slot = self.slots[self.started.you.slot]  # that the bot had
            self.rules: dict[str, Any] = observed_rules(self.hello, self.started)
        except (ValueError, KeyError) as error:
            raise self.unusable(error) from None
        self.bot = header.bot
        names: tuple[list[str], list[str]] = [], []
        for seat in self.started.slots:
            name = f"{seat.difficulty} {seat.controller}".strip()
            slot = self.slots[seat.slot]
            names[slot % 2].append(header.bot if slot == self.slot else name)
        self.sides = " + ".join(names[0]), " + ".join(names[1])

    def lines(self) -> Iterator[tuple[Line, bytes]]:
        """Where a crash has cut the file off, they simply end."""
        try:
            with self.path.open("rb") as file, suppress(EOFError, zlib.error, gzip.BadGzipFile):
                stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == GZIP_MAGIC else file
                while (text := stream.readline(MAX_LINE_BYTES)).endswith(b"\n"):
                    with suppress(ValueError, RecursionError):
                        yield read(text, Line), text
        except OSError as error:
            raise self.unusable(error.strerror) from None

    def unusable(self, cause: object) -> ArenaError:
        return ArenaError(f"Cannot open the recording {self.path}: {cause}.")

    def _first(self, lines: Iterator[tuple[Line, bytes]], kind: str, shape: type[T]) -> T:
        line, text = next(lines, (None, b""))
        if line is None or line.type != kind:
            is_ours = kind != "recording"
            raise ValueError(f"it has no {kind}" if is_ours else "`serve` did not write this file")
        return read(text, shape)


def recordings_in(recordings: Paths) -> list[Path]:
    """Each file that is named, or that lies in a folder which is."""
    files: list[Path] = []
    for given in [recordings] if isinstance(recordings, str | PathLike) else recordings:
        path = Path(given).expanduser()
        if not path.exists():
            raise ArenaError(f"There is no recording {path}. `orchestrate serve` makes them.")
        files += sorted(path.glob(f"*{SUFFIX}")) if path.is_dir() else [path]
    if not files:
        raise ArenaError(
            f"There are no recordings (*{SUFFIX}) there. `orchestrate serve` makes them."
        )
    return list({file.resolve(): file for file in files}.values())
