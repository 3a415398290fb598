"""The `Pool` that plays batches as Ray tasks."""

import math
import os
import pickle
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from orchestrator.errors import ArenaError
from orchestrator.installed import arena_version
from orchestrator.system.processes import usable_cores
from orchestrator.tournament.bots.frozen import FrozenVersion
from orchestrator.tournament.options import REALTIME_GAMES_PER_CORE, Limits
from orchestrator.tournament.workers.messages import Reply
from orchestrator.tournament.workers.pools import Batch
from orchestrator.tournament.workers.ray_link import LINK

RECOUNT_SECONDS = 1.0  # how often the cluster is asked for its nodes


class RayPool:
    def __init__(
        self,
        game: str,
        limits: Limits,
        workers: int | None,
        address: str | None,
        notify: Callable[[str], None],
    ) -> None:
        self._game, self._limits, self._workers, self._notify = game, limits, workers, notify
        self._under_way: dict[Any, Batch] = {}
        self._realtime: set[Any] = set()  # those under way that keep the real clock
        self._shipped: dict[str, Any] = {}  # each bot's code in Ray's object store
        self._refused: set[str] = set()  # node ids
        self._cpus, self._counted = 0, float("-inf")
        self._task: Any = None
        self._placement: dict[str, Any] = {}
        address = address or os.environ.get("RAY_ADDRESS") or "local"
        self._wanted = None if address == "local" else address, workers or usable_cores()
        LINK.prepare(*self._wanted)

    def width(self) -> int:
        if time.monotonic() - self._counted > RECOUNT_SECONDS:
            self._count_cpus()
        self._realtime &= self._under_way.keys()
        idle = math.ceil(len(self._realtime) * (1 - 1 / REALTIME_GAMES_PER_CORE))
        if self._workers and self._workers < self._cpus:
            return self._workers + idle
        # A second batch for each core waits in Ray, so that none idles while the driver works.
        return 2 * max(self._cpus, 1) + idle

    def submit(self, batch: Batch, codes: Mapping[str, FrozenVersion]) -> None:
        if self._task is None:
            self._connect()
        import ray

        digests = {side.code for task in batch for side in task.sides}
        for digest in digests - self._shipped.keys():
            self._shipped[digest] = ray.put(codes[digest])
        shipped = {digest: self._shipped[digest] for digest in digests}
        payload = pickle.dumps((self._job, batch))
        realtime = batch[0].setup.conditions.realtime or any(
            codes[digest].realtime for digest in digests
        )
        task = self._task
        if realtime:
            task = self._anywhere.options(num_cpus=1 / REALTIME_GAMES_PER_CORE, **self._placement)
        reference = task.remote(self._game, self._version, payload, shipped)
        self._under_way[reference] = batch
        if realtime:
            self._realtime.add(reference)

    def collect(self) -> Iterator[tuple[Batch, Reply | str]]:
        import ray

        ready, _ = ray.wait(list(self._under_way), timeout=RECOUNT_SECONDS)
        for reference in ready:
            batch = self._under_way.pop(reference)
            try:
                node, host, answer = ray.get(reference)
            except ray.exceptions.RayError as error:
                yield batch, str(error)
                continue
            if isinstance(answer, ArenaError):
                answer.args = (f"On {host}: {answer}",)
                raise answer
            if isinstance(answer, str):
                self._refuse(node, f"The node {host} is refused: {answer}")
                answer = Reply([], 0.0, {})
            yield batch, answer

    def cancel(self) -> None:
        # ray.cancel can abort the driver if the task ends just then. A batch takes about a second
        # and is simply abandoned. A real-time batch lasts much longer, so it is ended by
        # disconnecting.
        lasting = not self._realtime.isdisjoint(self._under_way)
        self._under_way.clear()
        self._realtime.clear()
        if lasting:
            self._shipped.clear()
            self._task = None
            LINK.close()

    def close(self) -> None:
        self.cancel()
        self._shipped.clear()

    def _connect(self) -> None:
        LINK.prepare(*self._wanted)
        LINK.connect()
        import ray

        from orchestrator.tournament.workers.ray_worker import Job

        # A private Ray outlives a run, and its own variables may be out of date by now.
        environment = tuple(os.environ.items()) if LINK.is_private else ()
        self._job = Job(uuid.uuid4().hex, self._game, self._limits, str(Path.cwd()), environment)
        self._version = arena_version(self._game)
        self._anywhere = ray.remote(num_cpus=1, max_retries=0)(_portable_task())
        self._task = self._anywhere.options(**self._placement)

    def _count_cpus(self) -> None:
        import ray

        nodes = [node for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]
        usable = [node for node in nodes if node["NodeID"] not in self._refused]
        self._cpus = int(sum(node["Resources"].get("CPU", 0) for node in usable))
        self._counted = time.monotonic()
        if self._refused and not self._cpus:
            raise ArenaError(f"No node of the cluster has tinyhold-arena {self._version}.")

    def _refuse(self, node: str, message: str) -> None:
        if node not in self._refused:
            self._notify(message)
            self._refused.add(node)
            elsewhere = {"ray.io/node-id": f"!in({','.join(self._refused)})"}
            self._placement = {"label_selector": elsewhere}
            self._task = self._anywhere.options(**self._placement)
            self._count_cpus()


def _portable_task() -> Callable[..., tuple[str, str, object]]:
    """A nested function is pickled by value, so it runs even on a node without this package."""

    def play_games(game: str, version: str, payload: bytes, codes: Any) -> tuple[str, str, object]:
        import socket

        import ray

        node = ray.get_runtime_context().get_node_id()
        address = ray.util.get_node_ip_address()  # type: ignore[no-untyped-call]
        host = f"{socket.gethostname()} ({address})"
        try:
            from orchestrator.installed import arena_version
            from orchestrator.tournament.workers.ray_worker import play_batch

            found = arena_version(game)
        except Exception as error:
            return node, host, f"it cannot load tinyhold-arena {version}: {error}"
        if found != version:
            return node, host, f"it has tinyhold-arena {found}, not {version}."
        return node, host, play_batch(payload, codes)

    return play_games
