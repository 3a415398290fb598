"""Keeps the newest snapshot of a run that may still be growing."""

import threading
import time

from orchestrator.errors import ArenaError
from orchestrator.text import inert
from orchestrator.web.snapshot import Snapshot

LEAST_REST = 0.25  # seconds between two looks at the folder
REST_PER_SECOND = 3  # of reading, so that the games keep most of the core
PATIENCE = 0.1  # seconds that a request waits for the newer snapshot
EXPECTED = (ArenaError, OSError)


def message_of(error: Exception) -> str:
    if isinstance(error, EXPECTED):
        return inert(str(error))
    return "This is a fault of the arena's. Its traceback is in the server's terminal."


class Watcher:
    """It reads only while pages are asked for, and in a thread, so that no page waits for it."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.problem = ""  # why the snapshot is not the newest
        self._snapshot = snapshot
        self._due = 0.0
        self._reading = threading.Lock()

    def current(self) -> Snapshot:
        if time.monotonic() >= self._due and self._reading.acquire(blocking=False):
            reader = threading.Thread(target=self._read, daemon=True)
            reader.start()
            reader.join(PATIENCE)
        return self._snapshot

    def _read(self) -> None:
        start = time.monotonic()
        try:
            self._snapshot, self.problem = self._snapshot.refreshed(), ""
        except Exception as error:
            self.problem = message_of(error)
            if not isinstance(error, EXPECTED):
                raise
        finally:
            now = time.monotonic()
            self._due = now + max(LEAST_REST, REST_PER_SECOND * (now - start))
            self._reading.release()
