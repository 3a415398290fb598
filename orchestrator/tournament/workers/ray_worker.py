"""What runs in a Ray worker: one `Runner`, kept from batch to batch."""

import os
import pickle
import tempfile
import threading
from collections.abc import Container, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import ray

from orchestrator.errors import ArenaError
from orchestrator.game import WATCH_CALLS
from orchestrator.installed import load_game
from orchestrator.system.guard import Guarded
from orchestrator.system.processes import forbid_core_dumps
from orchestrator.system.scratch import Scratch
from orchestrator.system.watchdog import ending_if_stuck
from orchestrator.tournament.bots.seats.process.spawner import ENVIRONMENT
from orchestrator.tournament.workers.messages import Batch, Job, Refusal, Reply, Task
from orchestrator.tournament.workers.node_check import Standard, find_fault
from orchestrator.tournament.workers.runner import Runner

IDLE_SECONDS = 5.0  # after this long without a batch, the bots' processes are ended
TEMPORARY = Path(tempfile.gettempdir()).resolve()  # a private Ray's folder, which goes with it


class _Worker:
    def __init__(self, job: Job) -> None:
        self.job, self.exits = job, ExitStack()
        self._standards: dict[str, Standard] = {}
        self._faults: dict[str, str | None] = {}  # of this node, for each version that is checked
        forbid_core_dumps()
        with suppress(OSError):
            os.chdir(job.cwd)
        self.exits.callback((scratch := Scratch(TEMPORARY)).close)
        if job.environment:
            os.environ.clear()
            os.environ.update(job.environment)
            tempfile.tempdir = None
        else:  # Ray kills a worker when its job ends, and this guard then removes the folder
            self.exits.callback(Guarded(["cat"], os.environ, folder=scratch.path).end)
        os.environ.update(ENVIRONMENT)
        self._runner = Runner(load_game(job.game), job.limits, within=scratch.path)
        self.exits.callback(self._runner.close)

    def play(
        self, batch: Batch, shipped: Mapping[str, Any], trusted: Container[str]
    ) -> Reply | Refusal:
        runner, sides = self._runner, {side.code: side for task in batch for side in task.sides}
        for key in sides.keys() - runner.versions.keys():
            runner.versions[key], self._standards[key] = pickle.loads(ray.get(shipped[key]))
        with ending_if_stuck(lambda: runner.host.watch[WATCH_CALLS], self.job.hang_seconds):
            for key, side in sides.items():
                if key not in self._faults and key not in trusted and self._standards[key]:
                    version = side.label, runner.versions[key], self._standards[key]
                    self._faults[key] = find_fault(*version, runner.host, self.job.limits)
                if fault := self._faults.get(key):
                    return Refusal(side, fault)
            return runner.play(batch)


_lock = threading.Lock()
_worker: _Worker | None = None
_idle_timer: threading.Timer | None = None


def play_batch(node: str, request: bytes, shipped: Mapping[str, Any]) -> bytes:
    """Both are pickled here and in the driver, so that `ray_host` only passes bytes on."""
    global _worker, _idle_timer
    job, columns, passed = pickle.loads(request)
    if _idle_timer:
        _idle_timer.cancel()
    if _worker and _worker.job.token != job.token:
        _close()
    with _lock:
        try:
            _worker = _worker or _Worker(job)
            trusted = {key for key, nodes in passed.items() if node in nodes}
            return pickle.dumps(_worker.play([*map(Task, *columns)], shipped, trusted))
        except ArenaError as error:
            return pickle.dumps(error)
        finally:
            _idle_timer = threading.Timer(IDLE_SECONDS, _close)
            _idle_timer.daemon = True
            _idle_timer.start()


def _close() -> None:
    global _worker
    with _lock:
        worker, _worker = _worker, None
        if worker:
            worker.exits.close()
