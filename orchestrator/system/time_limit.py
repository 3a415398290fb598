"""The timeout that every wait for a bot or a game's process uses."""

import time

from orchestrator.system.activity import Activity

SLICE_SECONDS = 0.05


class TimeLimit:
    """Counts neither time spent waiting for a busy core nor time while the machine sleeps.

    macOS does not show that a process is waiting for a core, so there that time counts.
    """

    def __init__(self, activity: Activity, seconds: float) -> None:
        self._activity, self._left = activity, seconds
        self._checked = time.monotonic()
        self._cpu: float | None = None

    def is_spent(self) -> bool:
        """Call it at least every `SLICE_SECONDS`."""
        passed = time.monotonic() - self._checked
        if passed >= SLICE_SECONDS:
            before, self._cpu = self._cpu, self._activity.cpu_seconds()
            if self._activity.is_awake():
                passed = 0 if before is None else min(passed, max(self._cpu - before, 0))
            self._left -= min(passed, 4 * SLICE_SECONDS)
            self._checked = time.monotonic()
        return self._left <= 0
