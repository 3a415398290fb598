"""Choosing a moment at which no other program is reading the tables.

A read starts with a listing of the table's folder, and fails if the files in that listing are
merged before it has opened them. So a merge waits until the last listing is long ago.
"""

import threading
from collections.abc import Sequence
from pathlib import Path

from orchestrator.system.listing import seconds_since_listed

LONGEST = 30.0  # seconds without a listing
# The lull that is asked for halves every so many seconds. A program that reads at regular times
# thus gets the merge just before one of its reads, and even one that never rests only delays it.
HALVING = 60.0
SHORTEST = 0.03  # seconds; after that, any moment will do
HURRY = 200  # how much faster the patience runs out when the run is being closed


class Lull:
    def __init__(self, folders: Sequence[Path], closing: threading.Event) -> None:
        self._folders, self._closing = folders, closing
        self._wanted = LONGEST

    def has_come(self) -> bool:
        seconds = min(map(seconds_since_listed, self._folders))
        return seconds >= self._wanted or self._wanted < SHORTEST

    def wait_a_little(self, stop: threading.Event) -> None:
        stop.wait(seconds := min(self._wanted / 10, 0.1))
        self._wanted /= 2 ** (seconds * (HURRY if self._closing.is_set() else 1) / HALVING)
