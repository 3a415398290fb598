"""The real clock."""

import time
from collections.abc import Iterator

from orchestrator.tuxanci.rules import TICK_SECONDS


def tick_times() -> Iterator[float]:
    """When each tick is due. After a stall the clock slips, so that players lose no time."""
    due = time.monotonic()
    while True:
        due = max(due, time.monotonic() - TICK_SECONDS) + TICK_SECONDS
        yield due
