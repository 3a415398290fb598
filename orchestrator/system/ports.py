"""TCP ports and connections. It keeps the arena's processes from giving one port to two bots."""

import os
import socket
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

LOCKS = "/tmp"  # ports are machine-wide, whereas TMPDIR can differ from run to run
IDLE_SECONDS = 0.5  # a port that is idle for this long goes to a process that waits for it
SHARE_SECONDS = 30.0  # so does a port that has been held for this long


def acknowledge_at_once(connection: socket.socket) -> None:
    """Send the TCP acknowledgement now. Call it between a read and a wait for more.

    With Nagle's algorithm, a sender holds back a small message until its previous one is
    acknowledged, and a delayed acknowledgement takes up to 40 ms. Only Linux has TCP_QUICKACK;
    without it, turns are slower but still correct.
    """
    if hasattr(socket, "TCP_QUICKACK"):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)


def claim_port() -> socket.socket:
    """Reserve a free TCP port, by binding a UDP socket to the same number.

    No other call returns that number while the socket is open. The TCP port itself must stay
    unbound for the bot, which may take seconds to listen on it.
    """
    claim = socket.socket(type=socket.SOCK_DGRAM)
    while True:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            with suppress(OSError):
                claim.bind(probe.getsockname())
                return claim


class Lease:
    """A lock on a bot's fixed port. The holder keeps it between games, until another needs it.

    `vacate` must end the bot or the connection. After `lend`, it may be called from another thread.
    """

    def __init__(self, port: int, vacate: Callable[[], object] = lambda: None) -> None:
        # The two empty files stay: removing a lock's file lets two processes hold it at once.
        stem = Path(LOCKS, f"arena-{os.getuid()}-port-{port}")
        self._held = FileLock(f"{stem}.lock", thread_local=False)
        self._next = FileLock(f"{stem}.next", thread_local=False)  # held by whoever waits
        self._vacate = vacate
        self._since = 0.0
        self._recalled = threading.Event()
        self._watcher: threading.Thread | None = None

    def take(self, on_wait: Callable[[], None]) -> None:
        """Wait for the port. Take several ports in ascending order, to avoid a deadlock."""
        self.recall()
        if self._held.is_locked and time.monotonic() - self._since > SHARE_SECONDS:
            self._give_way()
        if not self._held.is_locked:
            with _acquired(self._next, on_wait):
                _acquired(self._held, on_wait)
            self._since = time.monotonic()

    def lend(self) -> None:
        """Until `take` or `recall`, the port goes to anybody who waits for it."""

        def watch() -> None:
            while self._held.is_locked and not self._recalled.wait(IDLE_SECONDS):
                self._give_way()

        self._recalled.clear()
        self._watcher = threading.Thread(target=watch, daemon=True)
        self._watcher.start()

    def recall(self) -> None:
        self._recalled.set()
        if self._watcher:
            self._watcher.join()

    def release(self) -> None:
        self._held.release()

    def _give_way(self) -> None:
        try:
            with self._next.acquire(blocking=False):
                pass
        except Timeout:
            self._vacate()
            self.release()


@contextmanager
def reserved(ports: Iterable[int], on_wait: Callable[[], None]) -> Iterator[None]:
    """Hold these ports for the duration of the block."""
    with ExitStack() as leases:
        for lease in map(Lease, sorted(set(ports))):
            lease.take(on_wait)
            leases.callback(lease.release)
        yield


def _acquired(lock: BaseFileLock, on_wait: Callable[[], None]) -> AbstractContextManager[object]:
    while True:
        on_wait()
        with suppress(Timeout):
            return lock.acquire(timeout=0.02, poll_interval=0.01)
