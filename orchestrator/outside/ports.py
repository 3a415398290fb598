"""Games of a bot with a port of its own take turns, across all of a user's processes."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def reserved(ports: Iterable[int], on_wait: Callable[[], None]) -> Iterator[None]:
    with ExitStack() as locks:
        for port in sorted(set(ports)):  # in one order, so that no two games wait for each other
            lock = FileLock(Path(tempfile.gettempdir(), f"arena-{os.getuid()}-port-{port}.lock"))
            while not lock.is_locked:
                on_wait()
                with suppress(Timeout):
                    lock.acquire(timeout=0.02, poll_interval=0.01)
            locks.callback(lock.release)
        yield
