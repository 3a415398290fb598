"""Writes the messages of served games to files, on a thread that no answer waits for."""

import gzip
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from queue import Queue
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw

from orchestrator.tinyhold.recordings import FORMAT, SUFFIX
from orchestrator.tinyhold.recordings.deltas import Differ

MAX_WAITING = 256  # messages, or half a minute of a real game; then the caller waits for the disk
COMPRESSION = 6
IDENTITY = ("gameId", "seed", "mapId", "you")

Fields = dict[str, Raw]
_FIELDS = msgspec.json.Decoder(Fields)


class Unfinished(NamedTuple):
    path: Path
    tick: float


class _Timed(msgspec.Struct):
    tick: float = 0


@dataclass
class Recorder:
    """Lasts as long as the server, so that a game goes on in its file after a reconnection."""

    folder: Path
    bot: str  # its name, for the replay
    report: Callable[[str], None]
    unfinished: dict[bytes, Unfinished] = field(default_factory=dict)

    @contextmanager
    def connection(self) -> Iterator[Callable[[bool, bytes], None]]:
        """Gives a `Tap` for any thread to call. All that it got is in the files after the block."""
        waiting: Queue[tuple[bool, bytes] | None] = Queue(MAX_WAITING)
        writer = threading.Thread(target=_Writer(self).drain, args=[waiting], daemon=True)
        writer.start()
        try:
            yield lambda is_from_game, message: waiting.put((is_from_game, message))
        finally:
            waiting.put(None)
            writer.join()


class _Writer:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._hello: Fields = {}
        self._file: gzip.GzipFile | None = None
        self._identity, self._path = b"", Path()
        self._differ = Differ()

    def drain(self, waiting: Queue[tuple[bool, bytes] | None]) -> None:
        while item := waiting.get():
            try:
                with suppress(msgspec.DecodeError, ValueError, RecursionError):  # not a message
                    self._keep(item[0], _FIELDS.decode(item[1]))
                if self._file and waiting.empty():
                    self._file.flush()  # a crash now loses nothing
            except OSError as error:
                self._recorder.report(
                    f"Cannot record in {self._recorder.folder}: {error.strerror}."
                )
                self._close()
        self._close()

    def _keep(self, is_from_game: bool, message: Fields) -> None:
        message.pop("key", None)
        if not is_from_game:
            return self._write({"type": "bot", "message": message})
        match msgspec.json.decode(message.get("type", b"null")):
            case "hello":
                self._hello = message
            case "gameStarted":
                self._start(message)
            case "turn" if self._file:
                self._turn(message)
            case "gameEnded" if self._file:
                self._write(message)
                self._recorder.unfinished.pop(self._identity, None)
                self._close()
            case _:
                self._write(message)

    def _start(self, started: Fields) -> None:
        self._close()
        self._identity = msgspec.json.encode([started.get(name) for name in IDENTITY])
        snapshot = started.get("snapshot", Raw(b"{}"))
        tick = msgspec.json.decode(snapshot, type=_Timed).tick
        known = self._recorder.unfinished.pop(self._identity, None)
        goes_on = known is not None and tick >= max(known.tick, 1)
        self._path = known.path if known and goes_on else self._new_file(started)
        self._file = gzip.GzipFile(self._path, "ab", COMPRESSION)
        if not goes_on:
            bot = self._recorder.bot.encode(errors="replace").decode()  # a path can be any bytes
            self._write({"type": "recording", "format": FORMAT, "bot": bot})
            self._write(self._hello)
            self._recorder.report(f"Recording to {self._path}")
        self._write(started)
        self._differ.forget()
        self._differ.delta(snapshot)
        self._recorder.unfinished[self._identity] = Unfinished(self._path, tick)

    def _new_file(self, started: Fields) -> Path:
        map_id = bytes(started.get("mapId", b"map")).decode(errors="replace").strip('"')
        stem = time.strftime("%Y-%m-%d-%H%M%S-") + re.sub(r"[^A-Za-z0-9-]", "_", map_id)[:60]
        self._recorder.folder.mkdir(parents=True, exist_ok=True)
        for number in count(1):
            path = self._recorder.folder / f"{stem}{f'-{number}' if number > 1 else ''}{SUFFIX}"
            with suppress(FileExistsError):
                path.touch(exist_ok=False)
                break
        return path

    def _turn(self, turn: Fields) -> None:
        if "snapshot" not in turn:
            self._differ.forget()
            self._write(turn)
        elif delta := self._differ.delta(turn["snapshot"]):
            del turn["snapshot"]
            self._write({**turn, "delta": delta})
        else:
            self._write(turn)
        tick = msgspec.json.decode(turn.get("tick", b"0"), type=float)
        self._recorder.unfinished[self._identity] = Unfinished(self._path, tick)

    def _write(self, message: dict[str, Any]) -> None:
        if self._file:
            # JSON has line breaks only between its values.
            self._file.write(msgspec.json.encode(message).translate(None, b"\r\n") + b"\n")

    def _close(self) -> None:
        file, self._file = self._file, None
        if file:
            with suppress(OSError):  # `flush` has reported it
                file.close()
