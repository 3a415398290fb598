"""A bot's standard streams: silent, or passed on to those of the engine's process.

They are passed on as messages, so that `print` and `breakpoint()` work in a notebook too.
"""

import _thread
import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from core_ext.pipe import Pipe
from orchestrator.tournament.bots.seats.process import messages

Send = Callable[[int, bytes], None]


class _Stream(io.RawIOBase):
    def __init__(self, descriptor: int, pipe: Pipe, send: Send) -> None:
        self._descriptor, self._pipe, self._send = descriptor, pipe, send
        self._unread = b""

    def fileno(self) -> int:
        return self._descriptor

    def readable(self) -> bool:
        return self._descriptor == 0

    def writable(self) -> bool:
        return self._descriptor != 0

    def write(self, data: Any) -> int:
        self._send(messages.STDOUT if self._descriptor == 1 else messages.STDERR, bytes(data))
        return len(data)

    def readinto(self, buffer: Any) -> int:
        if not self._unread:
            flush()
            self._send(messages.READING, b"")
            self._unread = self._pipe.receive() or b""
        line, self._unread = self._unread[: len(buffer)], self._unread[len(buffer) :]
        buffer[: len(line)] = line
        return len(line)


def connect(pipe: Pipe) -> Send:
    """Returns the way to send messages from now on, which a bot's threads may share."""
    lock = _thread.RLock()

    def send(kind: int, payload: bytes) -> None:
        with lock:
            pipe.send(kind, payload)

    sys.stdin = io.TextIOWrapper(io.BufferedReader(_Stream(0, pipe, send)), "utf-8")
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(
            io.BufferedWriter(_Stream(number, pipe, send)), "utf-8", "replace", line_buffering=True
        )
        for number in (1, 2)
    )
    return send


def silence(pipe: Pipe) -> Send:
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    os.close(nowhere)
    os.environ["PYTHONBREAKPOINT"] = "0"
    return pipe.send


def flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):  # the bot may have closed or replaced it
            stream.flush()
