"""The nodes of a Ray, and which of them may play which versions."""

import time
from collections import defaultdict
from collections.abc import Callable

from orchestrator.errors import ArenaError
from orchestrator.tournament.workers.messages import Refusal, Task

RECOUNT_SECONDS = 1.0
EVERY_VERSION = ""


class Nodes:
    def __init__(self, ask: Callable[[], dict[str, float]], notify: Callable[[str], None]) -> None:
        """`ask` gives the CPUs of each node that has any."""
        self._ask, self._notify = ask, notify
        self._cpus: dict[str, float] | None = None
        self._counted = float("-inf")
        # Both are by a version's digest, and hold the ids of nodes.
        self.passed: defaultdict[str, set[str]] = defaultdict(set)
        self.refused: dict[str, frozenset[str]] = {}

    def cpus(self) -> dict[str, float]:
        if self._cpus is None or time.monotonic() - self._counted > RECOUNT_SECONDS:
            before, self._cpus, self._counted = self._cpus, self._ask(), time.monotonic()
            if not self._cpus and before != {}:
                self._notify("The cluster has no CPUs. Waiting for a node that has some.")
        return self._cpus

    def barred(self, task: Task) -> frozenset[str]:
        keys = (EVERY_VERSION, *(side.code for side in task.sides))
        return frozenset().union(*(self.refused.get(key, ()) for key in keys))

    def check_any_is_left(self, task: Task) -> None:
        """An autoscaler would only add more nodes of the same kind, so nobody waits for one."""
        if (barred := self.barred(task)) and self.cpus() and self.cpus().keys() <= barred:
            a, b = task.sides
            raise ArenaError(f"No node of the cluster is fit to play {a.label} against {b.label}.")

    def refuse(self, node: str, name: str, refusal: Refusal) -> None:
        key = refusal.side.code if refusal.side else EVERY_VERSION
        if node not in (refused := self.refused.get(key, frozenset())):
            self.refused[key], self._counted = refused | {node}, float("-inf")
            what = f"gets no games of {refusal.side.label}" if refusal.side else "is refused"
            self._notify(f"The node {name} {what}: {refusal.cause}")
