"""What runs in a Ray worker: one supervisor, kept from batch to batch."""

import os
import pickle
import threading
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

import ray

from orchestrator.errors import ArenaError
from orchestrator.tournament.options import Limits
from orchestrator.tournament.workers.messages import Reply
from orchestrator.tournament.workers.supervisor import Supervisor

IDLE_SECONDS = 5.0  # after this long without a batch, the game's process is closed

_lock = threading.Lock()
_supervisors: dict["Job", Supervisor] = {}
_idle_timer: threading.Timer | None = None


class Job(NamedTuple):
    token: str  # new for each run
    game: str
    limits: Limits
    cwd: str
    environment: tuple[tuple[str, str], ...]  # the driver's, for workers on its own machine


def play_batch(payload: bytes, codes: Mapping[str, Any]) -> Reply | ArenaError:
    global _idle_timer
    started = time.process_time()
    job, tasks = pickle.loads(payload)
    if _idle_timer:
        _idle_timer.cancel()
    if job not in _supervisors:
        _close()
    with _lock:
        if job not in _supervisors:
            environment = dict(job.environment) or os.environ
            _supervisors[job] = Supervisor(job.game, job.limits, job.cwd, environment)
        supervisor = _supervisors[job]
        try:
            reply = supervisor.play(tasks, lambda code: ray.get(codes[code]))
        except ArenaError as error:
            return error
        finally:
            _idle_timer = threading.Timer(IDLE_SECONDS, _close)
            _idle_timer.daemon = True
            _idle_timer.start()
    share = (time.process_time() - started) / len(reply.results)
    for index, result in enumerate(reply.results):
        if not isinstance(result, str):
            row = result.row._replace(cpu_seconds=result.row.cpu_seconds + share)
            reply.results[index] = result._replace(row=row)
    return reply


def _close() -> None:
    with _lock:
        while _supervisors:
            _supervisors.popitem()[1].close()
