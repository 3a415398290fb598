"""Keeps the arena's processes from giving one port to two bots."""

import os
import socket
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout


def claim_port() -> socket.socket:
    """A UDP socket with the number of a free TCP port, which no other call gives while it is open.

    The TCP port itself must stay unbound for the bot, which may take seconds to listen on it.
    """
    claim = socket.socket(type=socket.SOCK_DGRAM)
    while True:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            with suppress(OSError):
                claim.bind(probe.getsockname())
                return claim


@contextmanager
def reserved(ports: Iterable[int], on_wait: Callable[[], None]) -> Iterator[None]:
    """Games of bots with ports of their own take turns."""
    with ExitStack() as locks:
        for port in sorted(set(ports)):  # in one order, so that no two games wait for each other
            lock = FileLock(Path(tempfile.gettempdir(), f"arena-{os.getuid()}-port-{port}.lock"))
            while not lock.is_locked:
                on_wait()
                with suppress(Timeout):
                    lock.acquire(timeout=0.02, poll_interval=0.01)
            locks.callback(lock.release)
        yield
