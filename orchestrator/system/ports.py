"""TCP ports and connections. It keeps the arena's processes from giving one port to two bots."""

import os
import socket
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

LOCKS = "/tmp"  # not TMPDIR, which differs from run to run, whereas a port is the machine's
IDLE_SECONDS = 0.5  # without a game, after which a port goes to whoever waits for it
SHARE_SECONDS = 30.0  # of games in a row, likewise


def acknowledge_at_once(connection: socket.socket) -> None:
    """Call it after each read. It only saves time, and only Linux has it.

    A sender that has not set TCP_NODELAY holds back a small message until its last one has been
    acknowledged, and the system would wait up to 40 ms to do that.
    """
    if hasattr(socket, "TCP_QUICKACK"):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)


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


class Lease:
    """A bot's own port. Its holder keeps it between games, until another needs it.

    `vacate` ends the bot or the connection. While the port is lent, another thread calls it.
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
        """Of several ports, take the lowest first, so that no two games wait for each other."""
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
    """Have these ports for the length of the block."""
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
